package io.giveway.table.internal.adapter;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.util.InternalSchemaCache;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.internal.schema.io.FileBasedInternalSchemaStorageManager;
import org.apache.hudi.internal.schema.utils.SerDeHelper;
import org.apache.hudi.table.action.compact.CompactionTriggerStrategy;

/** Reads table settings whose Java types are internal to Hudi. */
public final class StoredSettings {
  private StoredSettings() {}

  /** Returns the schema with column ids, as JSON, if the table has a schema history. */
  public static Optional<String> internalSchema(TableSchemaResolver schemas) {
    return schemas
        .getTableInternalSchemaFromCommitMetadata()
        .toJavaOptional()
        .map(SerDeHelper::toJson);
  }

  public static boolean compactsMetadataByCommits(HoodieWriteConfig config) {
    return config
        .getMetadataCompactionTriggerStrategy()
        .equals(CompactionTriggerStrategy.NUM_COMMITS.name());
  }

  /** Returns the names that more than one column has had, because of a rename or a drop. */
  public static Set<String> reusedColumnNames(HoodieTableMetaClient table) {
    String history = new FileBasedInternalSchemaStorageManager(table).getHistorySchemaStr();
    Map<String, Integer> ids = new HashMap<>();
    Set<String> reused = new HashSet<>();
    if (!history.isEmpty()) {
      SerDeHelper.parseSchemas(history).values().stream()
          .flatMap(schema -> schema.columns().stream())
          .filter(
              column ->
                  ids.computeIfAbsent(column.name(), name -> column.fieldId()) != column.fieldId())
          .forEach(column -> reused.add(column.name()));
    }
    return reused;
  }

  /** Returns the schema with column ids that a compaction at the given instant sees. */
  public static Optional<String> internalSchemaBefore(HoodieTableMetaClient table, String instant) {
    return InternalSchemaCache.getInternalSchemaAndAvroSchemaForClusteringAndCompaction(
            table, instant)
        .getLeft()
        .toJavaOptional();
  }

  /** Returns the instant's schema with column ids, plus columns only {@code written} has. */
  public static Optional<String> internalSchemaAt(
      HoodieTableMetaClient table, String instant, HoodieSchema written) {
    return new FileBasedInternalSchemaStorageManager(table)
        .getSchemaByKey(instant)
        .toJavaOptional()
        .filter(schema -> !schema.isEmptySchema())
        // A writer without schema on read adds columns that the history lacks.
        .map(
            schema ->
                HudiRelease.current()
                    .reconcile(HoodieSchemaUtils.addMetadataFields(written), schema))
        .map(SerDeHelper::toJson);
  }
}
