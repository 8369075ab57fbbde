package io.giveway.table.internal.disk;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Set;

/** Tells whether all writers of a table run on this machine, and so read one clock. */
public final class SharedClock {
  /** File systems that only one machine can mount. NFS and FUSE also use {@code file:}. */
  private static final Set<String> UNSHARED =
      Set.of(
          "apfs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "hfs", "overlay", "tmpfs", "xfs", "zfs");

  private SharedClock() {}

  /** Returns whether the table is on such a file system. The table need not exist yet. */
  public static boolean isCertain(URI table) {
    if (!"file".equals(table.getScheme())) {
      return false;
    }
    try {
      Path folder = Path.of(table.getPath()).toAbsolutePath();
      while (folder != null && !Files.exists(folder)) {
        folder = folder.getParent();
      }
      return folder != null && UNSHARED.contains(Files.getFileStore(folder).type());
    } catch (IOException | InvalidPathException unknown) {
      return false;
    }
  }
}
