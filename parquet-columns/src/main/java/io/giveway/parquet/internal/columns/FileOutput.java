package io.giveway.parquet.internal.columns;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** The output of Parquet's writer. It keeps the footer in memory, to avoid reading it back. */
final class FileOutput extends PositionOutputStream implements OutputFile {
  private static final int BUFFER_BYTES = 128 * 1024;

  private final OutputStream out;
  private final Bytes buffer = new Bytes();
  private long flushed;
  private boolean keeping;

  FileOutput(OutputStream out) {
    this.out = out;
  }

  /** Stops flushing until the file is closed, and returns the buffer with the remaining bytes. */
  Bytes keepRest() {
    keeping = true;
    return buffer;
  }

  /** Closes the file, and discards the buffered bytes. */
  void abandon() throws IOException {
    out.close();
  }

  @Override
  public long getPos() {
    return flushed + buffer.size();
  }

  @Override
  public void write(int value) {
    buffer.put(value);
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    if (!keeping && buffer.size() + (long) length > BUFFER_BYTES) {
      out.write(buffer.array(), 0, buffer.size());
      out.write(bytes, from, length);
      flushed = getPos() + length;
      buffer.clear();
    } else {
      buffer.put(bytes, from, length);
    }
  }

  @Override
  public void close() throws IOException {
    out.write(buffer.array(), 0, buffer.size());
    out.close();
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) {
    return this;
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    return this;
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
