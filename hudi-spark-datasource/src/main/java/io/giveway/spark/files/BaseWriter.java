package io.giveway.spark.files;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.util.Failures;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StreamCorruptedException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Implements the steps of writing, recovering and committing that all file systems share. */
abstract class BaseWriter implements RecoverableWriter {
  static final String HIDDEN = ".giveway-open";

  /** Whether another stream may still be writing the file that is being published. */
  enum Others {
    NONE,
    MAYBE
  }

  final FileSystem fs;
  final Path folder;

  BaseWriter(FileSystem fs, Path folder) {
    this.fs = fs;
    this.folder = fs.makeQualified(folder);
  }

  static BaseWriter of(Path folder, Configuration hadoop) throws IOException {
    String scheme =
        Objects.requireNonNullElseGet(
            folder.toUri().getScheme(), () -> FileSystem.getDefaultUri(hadoop).getScheme());
    try {
      if (Set.of("file", "hdfs", "s3a", "s3").contains(scheme)) {
        FileSystem fs = folder.getFileSystem(hadoop);
        return switch (scheme) {
          case "file" -> new LocalWriter(fs, folder);
          case "hdfs" -> new HdfsWriter(fs, folder);
          default -> S3Writer.on(fs, folder, hadoop);
        };
      }
    } catch (NoClassDefFoundError | RuntimeException e) {
      if (Failures.find(e, ClassNotFoundException.class).isEmpty()) {
        throw e;
      }
      throw new GivewayException(
          "%s needs Hadoop's S3A. Add --packages org.apache.hadoop:hadoop-aws:3.3.4, or put its jars on the class path with Giveway's."
              .formatted(folder));
    }
    throw new GivewayException(
        "%s is on a file system where Giveway cannot keep a file open across checkpoints. Use local disk, hdfs:// or s3a://."
            .formatted(folder));
  }

  /** Starts a file, and returns its first state. */
  abstract FileState create(FileState empty) throws IOException;

  /** Reopens the file, and discards the bytes that were written after the state was taken. */
  abstract RecoverableStream.Target resume(FileState state) throws IOException;

  /** Makes the file visible at its final path. The caller has checked that the path is free. */
  abstract void publish(FileState state, Others others) throws IOException;

  /** Deletes the hidden data of a file that has been published. */
  abstract void deleteHiddenData(FileState state) throws IOException;

  @Override
  public final RecoverableStream open(Path path) throws IOException {
    Path file = fs.makeQualified(path);
    if (!file.toString().startsWith(folder.toString().replaceFirst("/?$", "/"))) {
      throw new IllegalArgumentException(
          "%s is not under the writer's folder, %s".formatted(file, folder));
    }
    if (fs.exists(file)) {
      throw new org.apache.hadoop.fs.FileAlreadyExistsException(
          file + " exists, and is never replaced. Choose another name.");
    }
    FileState state =
        create(
            FileState.empty(
                file, child(child(folder, HIDDEN), file.getName() + "." + UUID.randomUUID())));
    return new RecoverableStream(this, state, resume(state));
  }

  @Override
  public final RecoverableStream recover(FileState state) throws IOException {
    if (fs.exists(state.path())) {
      throw new IOException(
          "%s is already committed, and cannot be resumed. Open a new file."
              .formatted(state.path()));
    }
    return new RecoverableStream(this, state, resume(state));
  }

  @Override
  public final Committer recoverForCommit(FileState state) {
    return committer(state, Others.MAYBE);
  }

  @Override
  public void release(FileState state) throws IOException {}

  @Override
  public void discardUnknown(String namePrefix, Collection<FileState> retained) throws IOException {
    if (namePrefix.isEmpty()) {
      throw new IllegalArgumentException(
          "The prefix is empty, and would match other writers' files");
    }
    List<String> known = retained.stream().map(state -> state.hidden().getName()).toList();
    for (Path entry : list(child(folder, HIDDEN))) {
      if (entry.getName().startsWith(namePrefix)
          && known.stream().noneMatch(entry.getName()::startsWith)) {
        fs.delete(entry, true);
      }
    }
  }

  final Committer committer(FileState state, Others others) {
    return new Committer() {
      @Override
      public void commit() throws IOException {
        if (fs.exists(state.path())) {
          throw new IOException(
              "%s already exists. After a crash, use commitAfterRecovery.".formatted(state.path()));
        }
        commitAfterRecovery();
      }

      @Override
      public void commitAfterRecovery() throws IOException {
        if (!isPublished(state)) {
          try {
            publish(state, others);
          } catch (IOException e) {
            // The request may have succeeded, and only its response been lost.
            if (!isPublished(state)) {
              throw e;
            }
          }
        }
        deleteHiddenData(state);
      }

      @Override
      public FileState state() {
        return state;
      }
    };
  }

  /** Throws unless the file's bytes match the state's checksum. */
  final void verify(Path file, FileState state) throws IOException {
    CRC32C crc = new CRC32C();
    long left = state.length() - state.check().from();
    try (FSDataInputStream in = fs.open(file)) {
      if (left > 0) {
        in.seek(state.check().from());
      }
      long read =
          IOUtils.copyLarge(
              in, new CheckedOutputStream(OutputStream.nullOutputStream(), crc), 0, left);
      if (read != left || crc.getValue() != state.check().crc()) { // guard: state-matches
        throw mismatch(state, file);
      }
    } catch (EOFException shorter) {
      throw mismatch(state, file);
    } catch (FileNotFoundException e) {
      throw gone(state, "its hidden file " + file + " was deleted");
    }
  }

  final List<Path> list(Path directory) throws IOException {
    try {
      return Stream.of(fs.listStatus(directory)).map(FileStatus::getPath).toList();
    } catch (FileNotFoundException absent) {
      return List.of();
    }
  }

  /** Appends a name literally. Hadoop would parse a colon in it as the end of a URI scheme. */
  static Path child(Path directory, String name) {
    return new Path(directory, new Path(null, null, "./" + name));
  }

  static IOException mismatch(FileState state, Object data) {
    return new StreamCorruptedException(
        "The state of %s does not match the data in %s, which was modified, or resumed from an older state. Use the latest state, or write the file again."
            .formatted(state, data));
  }

  static IOException gone(FileState state, String how) {
    return new FileNotFoundException(
        "The unpublished data of %s is gone: %s. Its rows have to be written again from their source."
            .formatted(state.path(), how));
  }

  private boolean isPublished(FileState state) throws IOException {
    long length;
    try {
      length = fs.getFileStatus(state.path()).getLen();
    } catch (FileNotFoundException absent) {
      return false;
    }
    if (length != state.length()) {
      throw mismatch(state, "the published file");
    }
    verify(state.path(), state);
    return true;
  }
}
