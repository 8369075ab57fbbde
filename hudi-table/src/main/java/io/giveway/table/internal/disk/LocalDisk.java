package io.giveway.table.internal.disk;

import io.giveway.table.internal.shim.HadoopSettings;
import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** The {@code file:} scheme for Giveway's work: Hadoop's, with its checksums, but no processes. */
public class LocalDisk extends LocalFileSystem {
  private static final String IMPLEMENTATION = "fs.file.impl";

  /** Hudi asks for 16 MB for each log file that it opens, and Hadoop allocates that twice. */
  private static final int MAX_BUFFER = 64 * 1024;

  public LocalDisk() {
    super(new NioRawFileSystem());
  }

  /**
   * Makes this the local disk of whoever uses the configuration or a copy of it, in any process,
   * unless the user has named another. Hadoop's cache is shared with all other work of the JVM, so
   * it is neither read nor filled.
   *
   * <p>Only a table on local disk gets it. S3A opens the local disk for its buffers with its own
   * class loader, which cannot see into {@code --jars}.
   *
   * @param hadoop a copy that serves only Giveway's work on that table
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

  /** Never replaces a file: so it is on HDFS, and on local disk in Spark's distribution. */
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    return !pathToFile(to).isFile() && super.rename(from, to);
  }
}
