package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.adapter.storage.TimelineStorage;
import java.io.IOException;
import java.util.List;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.TableWriteStats;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.table.HoodieTable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hudi's write client. Given a table that is ready to be written, it is warm: it opens the table
 * again only under the lock of its commit, takes its files from {@link WarmListing}, and leaves
 * cleaning, archiving and the metadata table's compaction to its caller.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public class WarmClient extends SparkRDDWriteClient<Object> {
  private static final long serialVersionUID = 1L;

  private static final Logger LOG = LoggerFactory.getLogger(WarmClient.class);

  private transient @Nullable HoodieTableMetaClient warm;
  private transient boolean wroteOnDriver;
  private transient @Nullable String committed;

  WarmClient(
      HoodieEngineContext context, HoodieWriteConfig config, @Nullable HoodieTableMetaClient warm) {
    super(context, config);
    this.warm = warm;
  }

  /** Whether Hudi has nothing to upgrade, build, drop or start before such a write. */
  public static boolean serves(HoodieWriteConfig config, HoodieTableConfig stored) {
    boolean metadataIsReady =
        config.isMetadataTableEnabled()
            ? DriverMetadata.serves(config, stored)
            : stored.getMetadataPartitions().isEmpty();
    return metadataIsReady
        && SmallBatchClient.limit(config) > 0
        && stored.getTableVersion() == config.getWriteVersion()
        && stored.getTableVersion().greaterThanOrEquals(HoodieTableVersion.EIGHT)
        && !config.isEmbeddedTimelineServerEnabled()
        && !config.isAsyncClean()
        && !config.isAsyncArchive()
        && config.getPreWriteCleanerPolicy().isNone();
  }

  public boolean isWarm() {
    return warm != null;
  }

  /** No task was tried twice, so there are no files of failed tries to look for. */
  void wroteOnDriver() {
    wroteOnDriver = true;
  }

  @Override
  protected HoodieTableMetaClient createMetaClient(boolean loadTimeline) {
    return warm == null ? super.createMetaClient(loadTimeline) : warm;
  }

  @Override
  protected HoodieTable createTable(HoodieWriteConfig config) {
    return warm == null ? super.createTable(config) : createTable(config, warm);
  }

  @Override
  protected HoodieTable createTable(HoodieWriteConfig config, HoodieTableMetaClient metaClient) {
    return warm == null
        ? super.createTable(config, metaClient)
        : createTableAndValidate(config, metaClient, WarmListing::table);
  }

  @Override
  protected void doInitTable(
      WriteOperationType operation, HoodieTableMetaClient metaClient, Option<String> instant) {
    if (warm == null) {
      super.doInitTable(operation, metaClient, instant);
    } else {
      metaClient.reloadActiveTimeline(); // The write's view is no older than its instant.
    }
  }

  @Override
  protected void preCommit(HoodieCommitMetadata metadata) {
    if (warm != null) { // guard: warm-check
      warm = TimelineStorage.open(warm.getStorageConf(), config);
    }
    super.preCommit(metadata);
  }

  @Override
  protected void commit(
      HoodieTable beforeLock,
      String action,
      String instant,
      HoodieCommitMetadata metadata,
      TableWriteStats stats,
      boolean skipStreamingWrites)
      throws IOException {
    super.commit(
        warm == null ? beforeLock : createTable(config),
        action,
        instant,
        metadata,
        stats,
        skipStreamingWrites);
    committed = instant;
  }

  @Override
  protected void finalizeWrite(HoodieTable table, String instant, List<HoodieWriteStat> stats) {
    if (!wroteOnDriver) {
      super.finalizeWrite(table, instant, stats);
    }
  }

  @Override
  protected void updateColumnsToIndexWithColStats(
      HoodieTableMetaClient table, List<String> columns) {
    boolean same =
        table
            .getIndexForMetadataPartition(MetadataPartitionType.COLUMN_STATS.getPartitionPath())
            .map(index -> index.getSourceFields().equals(columns))
            .orElse(false);
    if (warm == null || !same) {
      super.updateColumnsToIndexWithColStats(table, columns);
    }
  }

  /**
   * Hudi calls this after it has released the lock, and then deletes the write markers folder by
   * folder. Deleting them here, all at once, is quicker for the few markers of a small write.
   */
  @Override
  public void releaseResources(String instant) {
    super.releaseResources(instant);
    if (wroteOnDriver && instant.equals(committed)) {
      try {
        storage.deleteDirectory(
            new StoragePath(
                config.getBasePath(), HoodieTableMetaClient.TEMPFOLDER_NAME + "/" + instant));
      } catch (IOException e) {
        LOG.debug("Hudi is left to delete the write markers of {}", instant, e);
      }
    }
  }

  @Override
  protected void mayBeCleanAndArchive(HoodieTable table) {
    if (warm == null) {
      super.mayBeCleanAndArchive(table);
    }
  }
}
