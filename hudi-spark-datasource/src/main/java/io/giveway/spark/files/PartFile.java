package io.giveway.spark.files;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;

/**
 * The local buffer file of one S3 part. The stream and the upload each hold a reference. The
 * operating system deletes the file when the last reference is released or the process is killed.
 */
final class PartFile {
  private final FileChannel channel;
  private final OutputStream out;
  private final CRC32C crc = new CRC32C();
  private final AtomicInteger references = new AtomicInteger(1);
  private long length;

  PartFile(java.nio.file.Path directory) throws IOException {
    Files.createDirectories(directory);
    this.channel =
        FileChannel.open(
            directory.resolve("giveway-part-" + UUID.randomUUID()),
            Set.of(
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    this.out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
  }

  void write(byte[] bytes, int offset, int count) throws IOException {
    out.write(bytes, offset, count);
    crc.update(bytes, offset, count);
    length += count;
  }

  long length() {
    return length;
  }

  long crc() {
    return crc.getValue();
  }

  /** Returns a stream of the bytes written so far. */
  InputStream read() throws IOException {
    out.flush();
    return new Content(channel);
  }

  void retain() {
    references.incrementAndGet();
  }

  void release() throws IOException {
    if (references.decrementAndGet() == 0) {
      channel.close();
    }
  }

  /** Rewinds on {@code mark}: S3A retries with the same stream, and marks it for each request. */
  private static final class Content extends InputStream {
    private final FileChannel channel;
    private long position;

    Content(FileChannel channel) {
      this.channel = channel;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public synchronized int read(byte[] bytes, int offset, int count) throws IOException {
      int read = channel.read(ByteBuffer.wrap(bytes, offset, count), position);
      position += Math.max(0, read);
      return read;
    }

    @Override
    public boolean markSupported() {
      return true;
    }

    @Override
    public synchronized void mark(int limit) {
      reset();
    }

    @Override
    public synchronized void reset() {
      position = 0;
    }
  }
}
