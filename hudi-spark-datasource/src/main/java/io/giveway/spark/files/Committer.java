package io.giveway.spark.files;

import java.io.IOException;

/** Publishes a file atomically. It never replaces an existing file. */
public interface Committer {
  /** Publishes the file. Throws if the file is already published. */
  void commit() throws IOException;

  /** Publishes the file unless it is already published. May be called any number of times. */
  void commitAfterRecovery() throws IOException;

  /** Returns the state from which {@link RecoverableWriter#recoverForCommit} restores this. */
  FileState state();
}
