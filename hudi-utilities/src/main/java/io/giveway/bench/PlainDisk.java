package io.giveway.bench;

import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local disk, for every contender. Without its native library Hadoop starts a {@code chmod}
 * process for each file, which no production store does.
 */
public final class PlainDisk extends LocalFileSystem {
  public PlainDisk() {
    super(
        new RawLocalFileSystem() {
          @Override
          public void setPermission(org.apache.hadoop.fs.Path path, FsPermission permission) {}
        });
  }
}
