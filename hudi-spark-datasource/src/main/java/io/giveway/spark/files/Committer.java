package io.giveway.spark.files;

import java.io.IOException;

/** Publishes a file: all of it at once, or nothing. It never replaces an existing file. */
public interface Committer {
  /** Publishes the file. Fails if that was done before. */
  void commit() throws IOException;

  /** Publishes the file unless that was done before. It may be called any number of times. */
  void commitAfterRecovery() throws IOException;

  /** The state from which {@link RecoverableWriter#recoverForCommit} makes this committer again. */
  FileState state();
}
