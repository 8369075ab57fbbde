package io.giveway.spark.internal.shim;

import io.giveway.table.internal.disk.NioRawFileSystem;
import io.giveway.table.internal.shim.ScalaCollections;
import java.io.IOException;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.local.LocalFs;
import org.apache.spark.sql.execution.streaming.FileContextBasedCheckpointFileManager;
import org.apache.spark.sql.execution.streaming.FileStreamSource;
import org.apache.spark.sql.execution.streaming.HDFSMetadataLog;
import org.apache.spark.sql.execution.streaming.StreamExecution;
import org.slf4j.LoggerFactory;

/**
 * Spares a query's checkpoint on local disk the ten processes that Hadoop starts for each file.
 * Each of Spark's logs has file system objects of its own. Only the lowest is exchanged, so names,
 * checksums, renames and permissions stay as they are, and no other query is touched.
 */
final class LocalCheckpoint {
  private LocalCheckpoint() {}

  /**
   * To be called on the query's thread. A file manager or file system of the user's is left alone.
   */
  static void avoidProcesses(StreamExecution query) {
    if (!NioRawFileSystem.isSupported()) {
      return;
    }
    try {
      exchange(query.offsetLog());
      exchange(query.commitLog());
      for (Object source : ScalaCollections.map(query.uniqueSources()).keySet()) {
        if (source instanceof FileStreamSource
            && FieldUtils.readField(source, "metadataLog", true)
                instanceof HDFSMetadataLog<?> log) {
          exchange(log);
        }
      }
    } catch (IOException | IllegalAccessException | IllegalArgumentException e) {
      LoggerFactory.getLogger(LocalCheckpoint.class).debug("The checkpoint stays as it is", e);
    }
  }

  private static void exchange(HDFSMetadataLog<?> log) throws IOException, IllegalAccessException {
    if (log.fileManager() instanceof FileContextBasedCheckpointFileManager manager
        && FieldUtils.readField(manager, "fc", true) instanceof FileContext context
        && context.getDefaultFileSystem() instanceof LocalFs local
        && FieldUtils.readField(local.getRawFs(), "fsImpl", true)
            instanceof RawLocalFileSystem stock
        && stock.getClass() == RawLocalFileSystem.class) {
      NioRawFileSystem nio = new NioRawFileSystem();
      nio.initialize(stock.getUri(), stock.getConf());
      FieldUtils.writeField(local.getRawFs(), "fsImpl", nio, true);
    }
  }
}
