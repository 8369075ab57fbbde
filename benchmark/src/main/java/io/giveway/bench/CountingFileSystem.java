package io.giveway.bench;

import io.giveway.table.internal.lock.TableLock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * The local file system, with a record of all threads' calls to it. Each call goes straight to the
 * raw file system, so there are no checksum files and no extra calls.
 */
public final class CountingFileSystem extends LocalFileSystem {
  private static final List<StorageCall> CALLS = new ArrayList<>();
  private static long locksSeen;

  /** Returns the calls so far to a table's folder. Each hold of the table lock counts as two. */
  static synchronized List<StorageCall> calls(String folder) {
    countLocks();
    return CALLS.stream()
        .filter(call -> call.kind().equals("lock") || call.path().startsWith(folder))
        .toList();
  }

  private static synchronized void count(String kind, Path path) {
    countLocks();
    add(kind, path.toUri().getPath());
  }

  /** Counts the table lock, which on local disk is an OS lock and bypasses this file system. */
  private static void countLocks() {
    for (; locksSeen < TableLock.timesTaken(); locksSeen++) {
      add("lock", "/" + TableLock.FOLDER + "/lock (take)");
      add("lock", "/" + TableLock.FOLDER + "/lock (release)");
    }
  }

  private static void add(String kind, String path) {
    CALLS.add(
        new StorageCall(System.currentTimeMillis(), kind, path, Thread.currentThread().getName()));
  }

  @Override
  public FSDataInputStream open(Path path, int buffer) throws IOException {
    count("open", path);
    return fs.open(path, buffer);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int buffer,
      short replication,
      long block,
      Progressable progress)
      throws IOException {
    count("create", path);
    return fs.create(path, permission, overwrite, buffer, replication, block, progress);
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int buffer,
      short replication,
      long block,
      Progressable progress)
      throws IOException {
    count("create", path);
    return fs.createNonRecursive(path, permission, overwrite, buffer, replication, block, progress);
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path path,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int buffer,
      short replication,
      long block,
      Progressable progress)
      throws IOException {
    count("create", path);
    return fs.createNonRecursive(path, permission, flags, buffer, replication, block, progress);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int buffer,
      short replication,
      long block,
      Progressable progress,
      Options.ChecksumOpt checksum)
      throws IOException {
    count("create", path);
    return fs.create(path, permission, flags, buffer, replication, block, progress, checksum);
  }

  @Override
  public FSDataOutputStream append(Path path, int buffer, Progressable progress)
      throws IOException {
    count("append", path);
    return fs.append(path, buffer, progress);
  }

  @Override
  public boolean rename(Path path, Path to) throws IOException {
    count("rename", path);
    return fs.rename(path, to);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    count("delete", path);
    return fs.delete(path, recursive);
  }

  @Override
  public boolean mkdirs(Path path) throws IOException {
    count("mkdirs", path);
    return fs.mkdirs(path);
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    count("mkdirs", path);
    return fs.mkdirs(path, permission);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    count("status", path);
    return fs.getFileStatus(path);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    count("list", path);
    return fs.listStatus(path);
  }

  @Override
  public RemoteIterator<FileStatus> listStatusIterator(Path path) throws IOException {
    count("list", path);
    return fs.listStatusIterator(path);
  }

  @Override
  public RemoteIterator<LocatedFileStatus> listLocatedStatus(Path path) throws IOException {
    count("list", path);
    return fs.listLocatedStatus(path);
  }

  @Override
  public void setTimes(Path path, long modified, long accessed) throws IOException {
    count("touch", path);
    fs.setTimes(path, modified, accessed);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    count("touch", path);
    fs.setPermission(path, permission);
  }
}
