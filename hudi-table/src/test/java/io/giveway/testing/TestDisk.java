package io.giveway.testing;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsPermission;

/** The real local disk, with a listener that can watch or fail each operation. */
public final class TestDisk extends LocalFileSystem {
  /** Called before each operation: create, open, list, rename (with the new name) or delete. */
  public interface Listener {
    Listener NONE = (operation, path) -> {};

    void before(String operation, String path) throws IOException;

    /** Called before a recursive listing reads each of its folders. */
    default void beforeWalking(String folder) throws IOException {}

    /** Called while a folder is listed: Hadoop has read the names, and looks up this file next. */
    default void beforeEntry(String file) {}
  }

  /** Without the processes that Hadoop starts for permissions when it lacks its native library. */
  private static final class Plain extends RawLocalFileSystem {
    private final ThreadLocal<Path> listed = new ThreadLocal<>();

    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
      listed.set(folder);
      try {
        return super.listStatus(folder);
      } finally {
        listed.remove();
      }
    }

    @Override
    public void setPermission(Path path, FsPermission permission) {}

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      if (listed.get() != null && listed.get().equals(path.getParent())) {
        listener.beforeEntry(path.toString());
      }
      FileStatus file = super.getFileStatus(path);
      return new FileStatus(
          file.getLen(),
          file.isDirectory(),
          1,
          file.getBlockSize(),
          file.getModificationTime(),
          file.getPath());
    }
  }

  /** Hudi asks for 16 MB for each log file that it opens. */
  private static final int MAX_BUFFER = 64 * 1024;

  private static volatile Listener listener = Listener.NONE;

  public TestDisk() {
    super(new Plain());
  }

  public static void listen(Listener next) {
    listener = next;
  }

  /** Fails the operation on matching paths, that many times. Returns how many failures are left. */
  public static AtomicInteger fail(String operation, String pathPattern, int times) {
    AtomicInteger left = new AtomicInteger(times);
    listen(
        (seen, path) -> {
          if (seen.equals(operation)
              && path.matches(pathPattern)
              && left.getAndUpdate(n -> Math.max(0, n - 1)) > 0) {
            throw new IOException("injected: cannot " + operation + " " + path);
          }
        });
    return left;
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int buffer,
      short replication,
      long block,
      org.apache.hadoop.util.Progressable progress)
      throws IOException {
    listener.before("create", path.toString());
    return super.create(path, permission, overwrite, buffer, replication, block, progress);
  }

  @Override
  public FSDataInputStream open(Path path, int buffer) throws IOException {
    listener.before("open", path.toString());
    return super.open(path, Math.min(buffer, MAX_BUFFER));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    listener.before("list", path.toString());
    return super.listStatus(path);
  }

  @Override
  public RemoteIterator<LocatedFileStatus> listLocatedStatus(Path path) throws IOException {
    listener.beforeWalking(path.toString());
    return super.listLocatedStatus(path);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    listener.before("rename", to.toString());
    return super.rename(from, to);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    listener.before("delete", path.toString());
    return super.delete(path, recursive);
  }
}
