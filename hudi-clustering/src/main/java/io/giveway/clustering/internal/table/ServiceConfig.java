package io.giveway.clustering.internal.table;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.config.TimelineServer;
import io.giveway.table.internal.config.TimelineZone;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hudi.DataSourceUtils;
import org.apache.hudi.HoodieWriterUtils;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.config.HoodieArchivalConfig;
import org.apache.hudi.config.HoodieCleanConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.index.record.HoodieRecordIndex;
import org.apache.hudi.metadata.MetadataPartitionType;

/**
 * Builds Hudi's configuration for table services on an existing table. Whatever a job's options say
 * or leave out, a service neither upgrades the table nor adds or drops an index.
 */
final class ServiceConfig {
  private ServiceConfig() {}

  static HoodieWriteConfig build(HoodieEngineContext context, TableSetup setup) {
    HoodieTableMetaClient metaClient =
        TableProperties.open(
            HoodieTableMetaClient.builder()
                .setConf(context.getStorageConf())
                .setBasePath(setup.path()));
    HoodieTableConfig table = metaClient.getTableConfig();
    TimelineZone.apply();
    Map<String, String> given = setup.settings().asMap();
    Map<String, String> options =
        new HashMap<>(
            setup
                .settings()
                .with(table.getProps())
                .with(
                    ScalaCollections.map(
                        org.apache.hudi.DataSourceOptionsHelper
                            .fetchMissingWriteConfigsFromTableConfig(
                                table, ScalaCollections.immutable(given))))
                .with(setup.overrides())
                .asMap());
    options.put("hoodie.datasource.write.table.type", table.getTableType().name());
    options.put(
        HoodieWriteConfig.WRITE_TABLE_VERSION.key(),
        String.valueOf(table.getTableVersion().versionCode()));
    options.put(HoodieWriteConfig.AUTO_UPGRADE_VERSION.key(), "false");

    options.put(HoodieWriteConfig.MARKERS_TYPE.key(), "DIRECT");
    options.put(HoodieCleanConfig.ASYNC_CLEAN.key(), "false");
    options.put(HoodieArchivalConfig.ASYNC_ARCHIVE.key(), "false");
    // The hooks are for users' writes, and would refuse this work for lacking the extension.
    options.putAll(setup.withoutHooks());
    followMetadataTable(metaClient, options);
    String schema =
        new TableSchemaResolver(metaClient)
            .getTableSchemaIfPresent(false)
            .map(Object::toString)
            .orElse(null);
    return TimelineServer.quietly(
        options,
        all ->
            DataSourceUtils.createHoodieConfig(
                schema,
                setup.path(),
                table.getTableName(),
                ScalaCollections.map(
                    HoodieWriterUtils.parametersWithWriteDefaults(
                        ScalaCollections.immutable(all)))));
  }

  private static void followMetadataTable(
      HoodieTableMetaClient metaClient, Map<String, String> options) {
    HoodieTableConfig table = metaClient.getTableConfig();
    boolean records = table.isMetadataPartitionAvailable(MetadataPartitionType.RECORD_INDEX);
    boolean partitioned =
        records
            && metaClient
                .getIndexForMetadataPartition(MetadataPartitionType.RECORD_INDEX.getPartitionPath())
                .map(HoodieRecordIndex::isPartitioned)
                .orElse(false);
    // With both indexes, Hudi fails to update the statistics without the timeline server.
    boolean server =
        (partitioned && table.isMetadataPartitionAvailable(MetadataPartitionType.PARTITION_STATS))
            || TimelineServer.isNeeded(Settings.of(options));
    options.put(HoodieWriteConfig.EMBEDDED_TIMELINE_SERVER_ENABLE.key(), String.valueOf(server));
    Map.of(
            HoodieMetadataConfig.ENABLE,
            table.isMetadataTableAvailable(),
            HoodieMetadataConfig.AUTO_DELETE_PARTITIONS,
            false,
            // If an index is dropped meanwhile, Hudi's failure to build it would hide the commit.
            HoodieMetadataConfig.ASYNC_INDEX_ENABLE,
            table.getTableVersion().lesserThan(HoodieTableVersion.EIGHT),
            HoodieMetadataConfig.GLOBAL_RECORD_LEVEL_INDEX_ENABLE_PROP,
            records && !partitioned,
            HoodieMetadataConfig.RECORD_LEVEL_INDEX_ENABLE_PROP,
            partitioned,
            HoodieMetadataConfig.ENABLE_METADATA_INDEX_BLOOM_FILTER,
            table.isMetadataPartitionAvailable(MetadataPartitionType.BLOOM_FILTERS),
            HoodieMetadataConfig.ENABLE_METADATA_INDEX_COLUMN_STATS,
            table.isMetadataPartitionAvailable(MetadataPartitionType.COLUMN_STATS))
        .forEach((option, on) -> options.put(option.key(), on.toString()));
    metaClient
        .getIndexForMetadataPartition(MetadataPartitionType.COLUMN_STATS.getPartitionPath())
        .map(
            index ->
                index.getSourceFields().stream()
                    .filter(field -> !HoodieRecord.HOODIE_META_COLUMNS.contains(field))
                    .collect(Collectors.joining(",")))
        .ifPresent(
            columns ->
                options.put(HoodieMetadataConfig.COLUMN_STATS_INDEX_FOR_COLUMNS.key(), columns));
  }
}
