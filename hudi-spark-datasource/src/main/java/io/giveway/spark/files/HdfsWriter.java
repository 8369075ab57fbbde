package io.giveway.spark.files;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** Writes a hidden file on HDFS, truncates it to recover, and renames it to commit. */
final class HdfsWriter extends BaseWriter {
  private static final String SEALED = ".sealed";
  private static final Duration RECOVERY_TIMEOUT = Duration.ofMinutes(2);

  private final DistributedFileSystem hdfs;

  HdfsWriter(FileSystem fs, Path folder) {
    super(fs, folder);
    this.hdfs = (DistributedFileSystem) fs;
  }

  @Override
  FileState create(FileState empty) throws IOException {
    // An erasure-coded file can be neither appended to nor truncated.
    hdfs.createFile(empty.hidden())
        .replicate()
        .replication(fs.getDefaultReplication(folder))
        .recursive()
        .build()
        .close();
    return empty;
  }

  @Override
  RecoverableStream.Target resume(FileState state) throws IOException {
    truncateToState(state.hidden(), state);
    FSDataOutputStream out = fs.append(state.hidden());
    return new RecoverableStream.Target() {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
      }

      @Override
      public FileState persist(FileState next) throws IOException {
        out.hsync();
        return next;
      }

      @Override
      public void close() throws IOException {
        out.close();
      }
    };
  }

  @Override
  void publish(FileState state, Others others) throws IOException {
    // Rename the file first, so that no other stream can reopen it.
    Path sealed = state.hidden().suffix(SEALED);
    if (!fs.exists(sealed)) {
      recoverLeaseAndVerify(state.hidden(), state);
      rename(state.hidden(), sealed);
    }
    truncateToState(sealed, state);
    fs.mkdirs(state.path().getParent());
    rename(sealed, state.path());
  }

  @Override
  void deleteHiddenData(FileState state) throws IOException {
    fs.delete(state.hidden(), false);
  }

  /** Revokes any other writer's lease, and truncates the file to the state's length. */
  private void truncateToState(Path file, FileState state) throws IOException {
    recoverLeaseAndVerify(file, state);
    if (!fs.truncate(file, state.length())) {
      awaitClosed(file);
    }
  }

  /** While a writer, even a dead one, holds the lease, HDFS may report less than was synced. */
  private void recoverLeaseAndVerify(Path file, FileState state) throws IOException {
    if (fs.exists(file) && !hdfs.recoverLease(file)) {
      awaitClosed(file);
    }
    verify(file, state);
  }

  private void awaitClosed(Path file) throws IOException {
    Instant deadline = Instant.now().plus(RECOVERY_TIMEOUT);
    try {
      while (!hdfs.isFileClosed(file)) {
        if (Instant.now().isAfter(deadline)) {
          throw new IOException(
              "HDFS has not recovered the last block of %s. Try again once its data nodes are up."
                  .formatted(file));
        }
        TimeUnit.MILLISECONDS.sleep(100);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for " + file);
    }
  }

  private void rename(Path from, Path to) throws IOException {
    hdfs.rename(from, to, org.apache.hadoop.fs.Options.Rename.NONE);
  }
}
