package io.giveway.spark.files;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Writes a hidden file on local disk, truncates it to recover, and renames it to commit. */
final class LocalWriter extends BaseWriter {
  private static final String COPY = ".copy";

  LocalWriter(FileSystem fs, Path folder) {
    super(fs, folder);
  }

  @Override
  FileState create(FileState empty) throws IOException {
    java.nio.file.Path file = local(empty.hidden());
    Files.createDirectories(file.getParent());
    Files.createFile(file);
    sync(file.getParent());
    return empty;
  }

  @Override
  RecoverableStream.Target resume(FileState state) throws IOException {
    verify(state.hidden(), state);
    FileChannel channel = FileChannel.open(local(state.hidden()), StandardOpenOption.WRITE);
    try {
      channel.truncate(state.length()).position(state.length());
    } catch (IOException e) {
      channel.close();
      throw e;
    }
    OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
    return new RecoverableStream.Target() {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
      }

      @Override
      public FileState persist(FileState next) throws IOException {
        out.flush();
        channel.force(true);
        return next;
      }

      @Override
      public void close() throws IOException {
        channel.close();
      }
    };
  }

  @Override
  void publish(FileState state, Others others) throws IOException {
    verify(state.hidden(), state);
    java.nio.file.Path whole = local(state.hidden());
    // A stream that still has the file open could write to it after a rename, so publish a copy.
    if (others == Others.MAYBE || Files.size(whole) != state.length()) { // guard: stray-writer
      whole = copy(state);
    }
    java.nio.file.Path file = local(state.path());
    Files.createDirectories(file.getParent());
    Files.move(whole, file);
    sync(file.getParent());
  }

  @Override
  void deleteHiddenData(FileState state) throws IOException {
    for (Path entry : list(state.hidden().getParent())) {
      if (entry.getName().startsWith(state.hidden().getName())) {
        Files.deleteIfExists(local(entry));
      }
    }
  }

  private static java.nio.file.Path copy(FileState state) throws IOException {
    java.nio.file.Path copy = local(state.hidden().suffix(COPY + System.nanoTime()));
    try (InputStream in = Files.newInputStream(local(state.hidden()));
        FileOutputStream out = new FileOutputStream(copy.toFile())) {
      if (IOUtils.copyLarge(in, out, 0, state.length(), new byte[1 << 16]) != state.length()) {
        throw mismatch(state, state.hidden());
      }
      out.getFD().sync();
    }
    return copy;
  }

  private static void sync(java.nio.file.@Nullable Path directory) throws IOException {
    try (FileChannel entries = FileChannel.open(Objects.requireNonNull(directory))) {
      entries.force(true);
    }
  }

  private static java.nio.file.Path local(Path path) {
    return java.nio.file.Path.of(path.toUri().getPath());
  }
}
