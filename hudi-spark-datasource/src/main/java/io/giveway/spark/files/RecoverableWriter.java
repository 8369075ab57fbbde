package io.giveway.spark.files;

import java.io.IOException;
import java.util.Collection;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Writes files that survive a crash while they are open, and that are invisible until committed.
 *
 * <p>Store the result of {@link RecoverableStream#persist} with your checkpoint. After a crash,
 * pass it to {@link #recover} to continue writing, or to {@link #recoverForCommit} to publish.
 *
 * <p>Only one stream may write a file at a time: stop the old one before you recover. Publishing
 * from a state is safe even while a stream is still writing. A writer is thread-safe; a stream is
 * not. If unpublished data has been deleted, for example by an S3 lifecycle rule, a {@link
 * java.io.FileNotFoundException} names the file.
 */
public interface RecoverableWriter {
  /**
   * Returns a writer for files anywhere under a folder on local disk, HDFS or {@code s3a://}. It
   * keeps unpublished data in the subfolder {@code .giveway-open}.
   */
  static RecoverableWriter of(Path folder, Configuration hadoop) throws IOException {
    return BaseWriter.of(folder, hadoop);
  }

  /** Starts a file. The path must be under the writer's folder, and not yet exist. */
  RecoverableStream open(Path path) throws IOException;

  /** Resumes writing from a state. Later bytes are discarded, and later states become invalid. */
  RecoverableStream recover(FileState state) throws IOException;

  /** Returns a committer that publishes exactly the bytes that the state covers. */
  Committer recoverForCommit(FileState state) throws IOException;

  /**
   * Deletes the data that only this state needs. Call it when you drop the state. A commit does
   * this for all states of its file.
   */
  void release(FileState state) throws IOException;

  /**
   * Deletes the unpublished files that none of the retained states refers to. Call it only while
   * none of your streams is open.
   *
   * @param namePrefix the prefix of your file names, and of no other writer's; other files are kept
   */
  void discardUnknown(String namePrefix, Collection<FileState> retained) throws IOException;
}
