package io.giveway.table.internal.disk;

import io.giveway.table.internal.shim.HadoopSettings;
import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** Hadoop's local file system, with its checksums, but without starting child processes. */
public class LocalDisk extends LocalFileSystem {
  private static final String IMPLEMENTATION = "fs.file.impl";

  /** Hudi asks for 16 MB for each log file that it opens, and Hadoop allocates that twice. */
  private static final int MAX_BUFFER = 64 * 1024;

  public LocalDisk() {
    super(new NioRawFileSystem());
  }

  /**
   * Sets this class as the {@code file:} implementation, unless the user has named another.
   * Bypasses Hadoop's file system cache, which all other work of the JVM shares.
   *
   * <p>This applies only to a table on local disk. S3A opens the local disk for its buffers with
   * its own class loader, which cannot see into {@code --jars}.
   *
   * @param hadoop a copy that only Giveway uses, for that table
   */
  public static void useIn(Configuration hadoop, String table) {
    String scheme =
        Objects.requireNonNullElseGet(
            new Path(table).toUri().getScheme(), () -> getDefaultUri(hadoop).getScheme());
    if (scheme.equals("file")
        && hadoop.get(IMPLEMENTATION) == null
        && NioRawFileSystem.isSupported()) {
      hadoop.set(IMPLEMENTATION, LocalDisk.class.getName());
      hadoop.setBoolean(IMPLEMENTATION + ".disable.cache", true);
    }
    HadoopSettings.forgetOrigins(hadoop);
  }

  @Override
  public FSDataInputStream open(Path path, int buffer) throws IOException {
    return super.open(path, Math.min(buffer, MAX_BUFFER));
  }

  /** Never replaces a file, like HDFS and like the local disk in Spark's distribution. */
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    return !pathToFile(to).isFile() && super.rename(from, to);
  }
}
