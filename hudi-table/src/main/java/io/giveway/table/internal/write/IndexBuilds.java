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
 * Prevents lost commits in a version 6 metadata table that lacks one of its indexes. Hudi cannot
 * build an index while an instant is pending. It then leaves the whole commit out of the metadata
 * table, and no reader sees the commit. So Giveway turns Hudi's index builds off, and builds the
 * indexes before a write if nothing is pending.
 */
public final class IndexBuilds {
  private static final String ASYNC_INDEX = HoodieMetadataConfig.ASYNC_INDEX_ENABLE.key();

  /** Present if Giveway, and not the user, has set {@link #ASYNC_INDEX}. */
  private static final String SET_BY_GIVEWAY = "hoodie.internal.giveway.builds.indexes";

  private IndexBuilds() {}

  /** Changes a client's options, and builds missing indexes. Call it before the client writes. */
  public static void takeOver(HoodieEngineContext context, HoodieWriteConfig config) {
    boolean maybeVersion6 =
        config.getWriteVersion().lesserThan(HoodieTableVersion.EIGHT) || !config.autoUpgrade();
    if (!maybeVersion6
        || !config.isMetadataTableEnabled()
        || (config.isMetadataAsyncIndex() && !config.contains(SET_BY_GIVEWAY))) {
      return;
    }
    HoodieTableConfig stored = TableProperties.of(context, config.getBasePath()).tableConfig();
    boolean needed =
        stored.isMetadataTableAvailable()
            && stored.getTableVersion().lesserThan(HoodieTableVersion.EIGHT);
    config.setValue(SET_BY_GIVEWAY, "true");
    config.setValue(ASYNC_INDEX, String.valueOf(needed));
    if (needed && lacksAny(stored, config)) {
      HudiTable table = new HudiTable(context, config);
      if (hasNothingPending(table.timeline())) {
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

  private static boolean hasNothingPending(Timeline now) {
    return now.metaClient().getActiveTimeline().filterInflightsAndRequested().empty();
  }

  /** Opens Hudi's metadata writer, which builds the missing indexes if it can. */
  private static boolean build(HudiTable table, Timeline now) {
    HoodieWriteConfig building =
        HoodieWriteConfig.newBuilder()
            .withProperties(table.config().getProps())
            .withProps(Map.of(ASYNC_INDEX, "false"))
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
