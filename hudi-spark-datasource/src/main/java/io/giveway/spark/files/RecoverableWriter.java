package io.giveway.spark.files;

import java.io.IOException;
import java.util.Collection;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Writes files that survive a crash while they are open, and that nobody sees before their commit.
 *
 * <p>Store what {@link RecoverableStream#persist} returns with your checkpoint. After a crash, give
 * it to {@link #recover} to write on, or to {@link #recoverForCommit} to publish it as it is.
 *
 * <p>Only one stream may write a file at a time: stop the old one before you recover. Publishing
 * from a state is safe even beside a stream that still writes. A writer may be shared between
 * threads; a stream may not. Unpublished data that has been removed, as by a lifecycle rule, gives
 * a {@link java.io.FileNotFoundException} that names the file.
 */
public interface RecoverableWriter {
  /**
   * The writer for files anywhere under a folder on local disk, HDFS or {@code s3a://}. It keeps
   * what is unpublished in the folder's {@code .giveway-open}.
   */
  static RecoverableWriter of(Path folder, Configuration hadoop) throws IOException {
    return BaseWriter.of(folder, hadoop);
  }

  /** Starts a file. The path must be under the writer's folder, and not yet exist. */
  RecoverableStream open(Path path) throws IOException;

  /** Writes on from a state. Later bytes are discarded, and later states are void. */
  RecoverableStream recover(FileState state) throws IOException;

  /** The committer of exactly the bytes that a state covers. */
  Committer recoverForCommit(FileState state) throws IOException;

  /**
   * Frees what only this state needs, once you no longer retain it. A commit frees all of a file's.
   */
  void release(FileState state) throws IOException;

  /**
   * Removes the unpublished files that no retained state knows of. Call it while none of your
   * streams is open.
   *
   * @param namePrefix how the names of your files begin, and nobody else's; no others are touched
   */
  void discardUnknown(String namePrefix, Collection<FileState> retained) throws IOException;
}
