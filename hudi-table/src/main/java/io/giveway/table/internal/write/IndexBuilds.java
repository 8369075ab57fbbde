package io.giveway.table.internal.write;

import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.table.HudiTable;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.metadata.HoodieTableMetadataWriter;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.hudi.metadata.SparkMetadataWriterFactory;

/**
 * Keeps commits in the metadata table of version 6 while one of its indexes is yet to be built.
 * Hudi cannot build one beside a pending instant. It then leaves the whole commit out of the
 * metadata table, and no reader sees it. So Hudi is told to build none, and a write builds them
 * beforehand if nothing is pending.
 */
public final class IndexBuilds {
  private static final String LATER = HoodieMetadataConfig.ASYNC_INDEX_ENABLE.key();

  /** Tells Giveway's value of that option from the user's. */
  private static final String OURS = "hoodie.internal.giveway.builds.indexes";

  private IndexBuilds() {}

  /** For a client that has not begun to write. Changes its options. */
  public static void takeOver(HoodieEngineContext context, HoodieWriteConfig config) {
    boolean maybeSix =
        config.getWriteVersion().lesserThan(HoodieTableVersion.EIGHT) || !config.autoUpgrade();
    if (!maybeSix
        || !config.isMetadataTableEnabled()
        || (config.isMetadataAsyncIndex() && !config.contains(OURS))) {
      return;
    }
    HoodieTableConfig stored = TableProperties.of(context, config).tableConfig();
    boolean needed =
        stored.isMetadataTableAvailable()
            && stored.getTableVersion().lesserThan(HoodieTableVersion.EIGHT);
    config.setValue(OURS, "true");
    config.setValue(LATER, String.valueOf(needed));
    if (needed && lacksAny(stored, config)) {
      HudiTable table = new HudiTable(context, config);
      if (isQuiet(table.timeline())) {
        table.locked(now -> build(table, now));
      }
    }
  }

  private static boolean lacksAny(HoodieTableConfig stored, HoodieWriteConfig config) {
    return Stream.of(
            MetadataPartitionType.COLUMN_STATS,
            MetadataPartitionType.BLOOM_FILTERS,
            MetadataPartitionType.RECORD_INDEX)
        .anyMatch(
            index ->
                index.isMetadataPartitionEnabled(config.getMetadataConfig(), stored)
                    && !stored.isMetadataPartitionAvailable(index));
  }

  private static boolean isQuiet(Timeline now) {
    return now.metaClient().getActiveTimeline().filterInflightsAndRequested().empty();
  }

  /** Hudi's writer builds what is missing as it opens, if it can. */
  private static boolean build(HudiTable table, Timeline now) {
    HoodieWriteConfig building =
        HoodieWriteConfig.newBuilder()
            .withProperties(table.config().getProps())
            .withProps(Map.of(LATER, "false"))
            .build();
    try (HoodieTableMetadataWriter<?, ?> writer =
        SparkMetadataWriterFactory.create(
            table.context().getStorageConf(),
            building,
            table.context(),
            now.metaClient().getTableConfig())) {
      return writer.isInitialized();
    } catch (Exception e) {
      throw new HoodieException("Cannot build the indexes of " + building.getBasePath(), e);
    }
  }
}
