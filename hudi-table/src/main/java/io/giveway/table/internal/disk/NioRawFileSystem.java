package io.giveway.table.internal.disk;

import io.giveway.table.internal.runtime.Registry;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's raw local file system, with system calls where Hadoop starts a {@code chmod}, {@code ls}
 * or {@code readlink} process. A call that fails falls back to Hadoop's code, so both results and
 * errors match Hadoop's.
 */
public final class NioRawFileSystem extends RawLocalFileSystem {
  private static final String MODE = "unix:mode";
  private static final String STATUS =
      "unix:mode,uid,gid,size,isDirectory,lastModifiedTime,lastAccessTime";
  private static final int PERMISSION_BITS = 01777;
  private static final int SET_ID_BITS = 06000;
  private static final int DIRECTORY_BIT = 040000;

  private record Owner(String user, String group) {}

  /** Names by user and group id. Looking one up reads a file or asks a directory service. */
  private final Map<List<Object>, Owner> owners =
      Registry.shared(NioRawFileSystem.class, ConcurrentHashMap::new);

  /** Returns false on Windows. */
  public static boolean isSupported() {
    return FileSystems.getDefault().supportedFileAttributeViews().contains("unix");
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    try {
      java.nio.file.Path file = pathToFile(path).toPath();
      int mode = (Integer) Files.getAttribute(file, MODE);
      // Like chmod, keep a folder's set-id bits, by which new files inherit its group.
      int kept = (mode & DIRECTORY_BIT) == 0 ? 0 : mode & SET_ID_BITS;
      int wanted = kept | (permission.toShort() & PERMISSION_BITS);
      if (wanted != (mode & (SET_ID_BITS | PERMISSION_BITS))) {
        Files.setAttribute(file, MODE, wanted);
      }
    } catch (IOException | InvalidPathException e) {
      super.setPermission(path, permission);
    }
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    File file = pathToFile(path);
    if (!file.exists()) {
      return super.getFileStatus(path);
    }
    try {
      Map<String, Object> found = Files.readAttributes(file.toPath(), STATUS);
      Owner owner = owner(file, List.of(get(found, "uid"), get(found, "gid")));
      return new FileStatus(
          (Long) get(found, "size"),
          (Boolean) get(found, "isDirectory"),
          1,
          getDefaultBlockSize(path),
          ((FileTime) get(found, "lastModifiedTime")).toMillis(),
          ((FileTime) get(found, "lastAccessTime")).toMillis(),
          new FsPermission((short) ((Integer) get(found, "mode") & PERMISSION_BITS)),
          owner.user(),
          owner.group(),
          new Path(file.getPath()).makeQualified(getUri(), getWorkingDirectory()));
    } catch (IOException | InvalidPathException e) {
      return super.getFileStatus(path);
    }
  }

  @Override
  public FileStatus getFileLinkStatus(Path path) throws IOException {
    return Files.isSymbolicLink(pathToFile(path).toPath())
        ? super.getFileLinkStatus(path)
        : getFileStatus(path);
  }

  private static Object get(Map<String, Object> attributes, String name) {
    return Objects.requireNonNull(attributes.get(name));
  }

  private Owner owner(File file, List<Object> ids) throws IOException {
    Owner owner = owners.get(ids);
    if (owner == null) {
      PosixFileAttributes named = Files.readAttributes(file.toPath(), PosixFileAttributes.class);
      owner = new Owner(named.owner().getName(), named.group().getName());
      owners.put(ids, owner);
    }
    return owner;
  }
}
