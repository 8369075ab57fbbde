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

/** The S3 calls that Hadoop's file API lacks: conditional writes, and listing an upload's parts. */
public interface S3Objects {
  /** An object's content, and the ETag that names this version of it. */
  @SuppressWarnings("ArrayRecordComponent")
  record Version(byte[] content, String etag) {}

  /** Whether the path's file system is Hadoop's S3A. If it is not, no S3A class is loaded. */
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

  /** Returns the ETags of a multipart upload's parts; empty if it has ended or access is denied. */
  Optional<List<String>> parts(Path object, String upload) throws IOException;

  /** Deletes the object without creating a directory marker, which S3A would create. */
  void delete(Path object) throws IOException;
}
