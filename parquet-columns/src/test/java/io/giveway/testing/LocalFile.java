package io.giveway.testing;

import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.StoredFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.SeekableInputStream;

/** A file on local disk. With {@code isLarge}, it counts as above every limit. */
public record LocalFile(Path path, boolean isLarge) implements StoredFile {
  public LocalFile(Path path) {
    this(path, false);
  }

  public ColumnFile columns() throws IOException {
    return new ColumnFile(this, Files.size(path));
  }

  @Override
  public SeekableInputStream open(int bufferBytes) throws IOException {
    SeekableByteChannel file = Files.newByteChannel(path);
    return new DelegatingSeekableInputStream(Channels.newInputStream(file)) {
      @Override
      public long getPos() throws IOException {
        return file.position();
      }

      @Override
      public void seek(long position) throws IOException {
        file.position(position);
      }
    };
  }

  @Override
  public OutputStream create() throws IOException {
    return Files.newOutputStream(path, StandardOpenOption.CREATE_NEW);
  }

  @Override
  public void delete() throws IOException {
    Files.delete(path);
  }

  @Override
  public boolean exceeds(Limit limit, long bytes) {
    return isLarge;
  }
}
