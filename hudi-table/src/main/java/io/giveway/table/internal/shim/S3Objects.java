package io.giveway.table.internal.shim;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * What Hadoop's file API cannot do on S3: write small objects with conditions, and list an upload's
 * parts.
 */
public interface S3Objects {
  /** An object's content, and the ETag that names this version of it. */
  @SuppressWarnings("ArrayRecordComponent")
  record Version(byte[] content, String etag) {}

  /** Whether Hadoop's S3A serves the path. It loads no class of S3A if not. */
  static boolean serves(URI path, Configuration hadoop) {
    try {
      return Stream.<Class<?>>iterate(
              FileSystem.getFileSystemClass(path.getScheme(), hadoop),
              Objects::nonNull,
              Class::getSuperclass)
          .anyMatch(type -> type.getName().equals("org.apache.hadoop.fs.s3a.S3AFileSystem"));
    } catch (IOException | RuntimeException notInstalled) {
      return false;
    }
  }

  /** Uses the client, credentials and encryption of a file system of S3A. */
  static S3Objects of(FileSystem s3a) {
    return new S3aObjects(s3a);
  }

  Optional<Version> get(Path object) throws IOException;

  /**
   * Writes the object only if it has the ETag or, given none, if it does not exist.
   *
   * @return the new ETag. Empty if the store has answered 412, 409 or 404; the object may hold the
   *     content all the same, since the client repeats a request whose reply was lost.
   */
  Optional<String> putIf(Path object, Optional<String> etag, byte[] content) throws IOException;

  /**
   * The ETags of a multipart upload's parts. Empty if it has ended, or the caller may not list
   * them.
   */
  Optional<List<String>> parts(Path object, String upload) throws IOException;

  /** Leaves no marker of the folder behind, as S3A would. */
  void delete(Path object) throws IOException;
}
