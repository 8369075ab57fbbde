package io.giveway.table.internal.adapter.batch;

import io.giveway.table.internal.config.Settings;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.hive.HiveSyncConfig;
import org.apache.hudi.hive.HiveSyncConfigHolder;
import org.apache.hudi.hive.HiveSyncTool;
import org.apache.hudi.hive.HoodieHiveSyncClient;
import org.apache.hudi.sync.common.model.Partition;
import org.apache.hudi.sync.common.model.PartitionEvent;

/** Hudi's Hive sync, except that a partition is added when it is complete, and not before. */
public final class AnnouncedSync extends HiveSyncTool {
  /** The option that holds the partition to add. */
  public static final String PARTITION = "hoodie.internal.giveway.announced.partition";

  private static final String TOOLS = "hoodie.meta.sync.client.tool.class";

  public AnnouncedSync(
      Properties options, Configuration hadoop, Option<HoodieTableMetaClient> metaClient) {
    super(options, hadoop, metaClient);
  }

  /** Returns the option that replaces Hudi's Hive sync with this class. Other tools stay. */
  public static Map<String, String> instead(Settings settings) {
    String stock = HiveSyncTool.class.getName();
    return Map.of(
        TOOLS, settings.text(TOOLS).orElse(stock).replace(stock, AnnouncedSync.class.getName()));
  }

  public static Map<String, String> adding(String partition) {
    return Map.of(
        TOOLS,
        AnnouncedSync.class.getName(),
        PARTITION,
        partition,
        "hoodie.datasource.hive_sync.enable",
        "true",
        "hoodie.datasource.hive_sync.ignore_exceptions",
        "false");
  }

  @Override
  protected void initSyncClient(HiveSyncConfig sync, HoodieTableMetaClient metaClient) {
    syncClient =
        new HoodieHiveSyncClient(sync, metaClient) {
          @Override
          public List<PartitionEvent> getPartitionEvents(
              List<Partition> known, List<String> stored) {
            return withoutNew(super.getPartitionEvents(known, stored));
          }

          @Override
          public List<PartitionEvent> getPartitionEvents(
              List<Partition> known, List<String> written, Set<String> dropped) {
            return withoutNew(super.getPartitionEvents(known, written, dropped));
          }
        };
  }

  @Override
  protected void syncHoodieTable(String table, boolean realtime, boolean readOptimized) {
    super.syncHoodieTable(table, realtime, readOptimized);
    String partition = config.getString(PARTITION);
    if (partition != null) {
      // In all other modes Hudi puts the path into an SQL string literal without escaping it.
      boolean sql =
          !"hms".equalsIgnoreCase(config.getString(HiveSyncConfigHolder.HIVE_SYNC_MODE))
              && !"glue".equalsIgnoreCase(config.getString(HiveSyncConfigHolder.HIVE_SYNC_MODE));
      syncClient.addPartitionsToTable(
          table, List.of(sql ? partition.replaceAll("['\\\\]", "\\\\$0") : partition));
    }
  }

  private static List<PartitionEvent> withoutNew(List<PartitionEvent> events) {
    return events.stream()
        .filter(event -> !event.eventType.name().equals("ADD"))
        .collect(Collectors.toList());
  }
}
