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
 * Speeds up a checkpoint on local disk, where Hadoop starts ten processes for each file. Each of
 * Spark's logs has its own stack of file system objects. Only the raw one at the bottom is
 * replaced, so names, checksums, renames and permissions do not change, and no other query is
 * affected.
 */
final class LocalCheckpoint {
  private LocalCheckpoint() {}

  /** Call this on the query's thread. A custom file manager or file system is left alone. */
  static void avoidProcesses(StreamExecution query) {
    if (!NioRawFileSystem.isSupported()) {
      return;
    }
    try {
      replaceFileSystem(query.offsetLog());
      replaceFileSystem(query.commitLog());
      for (Object source : ScalaCollections.map(query.uniqueSources()).keySet()) {
        if (source instanceof FileStreamSource
            && FieldUtils.readField(source, "metadataLog", true)
                instanceof HDFSMetadataLog<?> log) {
          replaceFileSystem(log);
        }
      }
    } catch (IOException | IllegalAccessException | IllegalArgumentException e) {
      LoggerFactory.getLogger(LocalCheckpoint.class).debug("Cannot speed up the checkpoint", e);
    }
  }

  private static void replaceFileSystem(HDFSMetadataLog<?> log)
      throws IOException, IllegalAccessException {
    if (log.fileManager() instanceof FileContextBasedCheckpointFileManager manager
        && FieldUtils.readField(manager, "fc", true) instanceof FileContext context
        && context.getDefaultFileSystem() instanceof LocalFs local
        && FieldUtils.readField(local.getRawFs(), "fsImpl", true) instanceof RawLocalFileSystem raw
        && raw.getClass() == RawLocalFileSystem.class) {
      NioRawFileSystem nio = new NioRawFileSystem();
      nio.initialize(raw.getUri(), raw.getConf());
      FieldUtils.writeField(local.getRawFs(), "fsImpl", nio, true);
    }
  }
}
