package io.giveway.spark.files;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;
import java.util.zip.CRC32C;

/**
 * Writes an unpublished file. After any failure the stream rejects all further use, so that a file
 * with missing bytes cannot be committed. To continue, recover from the last persisted state.
 */
public final class RecoverableStream extends OutputStream {
  /** Receives a stream's bytes on one file system. Closing it keeps all persisted bytes. */
  interface Target extends Closeable {
    void write(byte[] bytes, int offset, int length) throws IOException;

    /** Makes all bytes durable, and adds to the state what is needed to find them again. */
    FileState persist(FileState state) throws IOException;
  }

  private final BaseWriter writer;
  private final Target target;
  private final CRC32C crc = new CRC32C();
  private FileState state;
  private long position;
  private boolean closed;
  private boolean failed;

  RecoverableStream(BaseWriter writer, FileState state, Target target) {
    this.writer = writer;
    this.state = state;
    this.target = target;
    this.position = state.length();
  }

  /** Returns the length of the file so far. */
  public long position() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    begin();
    target.write(bytes, offset, length);
    crc.update(bytes, offset, length);
    position += length;
    failed = false;
  }

  /** Makes all bytes so far durable, and returns the state to recover them from. */
  public FileState persist() throws IOException {
    begin();
    state =
        target.persist(
            position == state.length()
                ? state
                : state.at(position, new FileState.Checksum(state.length(), crc.getValue())));
    crc.reset();
    failed = false;
    return state;
  }

  /** Persists and closes the stream. The file stays invisible until it is committed. */
  public Committer closeForCommit() throws IOException {
    try {
      return writer.committer(persist(), BaseWriter.Others.NONE);
    } finally {
      close();
    }
  }

  /** Frees local resources. Publishes nothing, and every persisted state stays valid. */
  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      try {
        target.close();
      } catch (IOException e) {
        // Wrapped since HDFS rethrows its last exception, and an exception cannot suppress itself.
        throw new IOException("Cannot close the stream of " + state.path(), e);
      }
    }
  }

  /** Marks the stream as failed. The caller clears the flag once its operation has succeeded. */
  private void begin() throws IOException {
    if (closed || failed) {
      throw new IOException(
          "The stream of %s %s. To continue writing, recover it from a persisted state."
              .formatted(state.path(), closed ? "is closed" : "has failed"));
    }
    failed = true;
  }
}
