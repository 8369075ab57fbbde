package io.giveway.spark.internal.support;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.adapter.StoredSettings;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.AvroLeaves;
import java.util.HashMap;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.StoragePath;
import org.apache.spark.sql.SparkSession;

/**
 * Stops a table from getting column ids while a base file has a column in an earlier type. With
 * ids, Hudi assumes that all older files have the table's types, and cannot read that file.
 */
public record NarrowFiles(SparkSession spark, TableSetup setup) {
  /** Throws if there is such a file. Call it before a statement or write that adds column ids. */
  public void requireNone() {
    GuardedTable.find(Sessions.context(spark, setup.path()), setup).ifPresent(this::check);
  }

  private void check(GuardedTable table) {
    Timeline now = table.timeline();
    if (now.completed().isEmpty()
        || StoredSettings.internalSchema(new TableSchemaResolver(now.metaClient())).isPresent()) {
      return;
    }
    HashMap<String, Schema.Type> wanted = types(HoodieSchema.parse(table.config().getSchema()));
    StorageConfiguration<?> storage = table.context().getStorageConf();
    List<String> files =
        table.slices(now, table.partitions(now)).values().stream()
            .flatMap(slice -> slice.getBaseFile().toJavaOptional().stream())
            .map(HoodieBaseFile::getPath)
            .filter(file -> file.endsWith(HoodieFileFormat.PARQUET.getFileExtension()))
            .toList();
    List<String> narrow =
        table
            .context()
            .flatMap(
                files,
                file -> {
                  HoodieSchema stored =
                      new ParquetUtils()
                          .readSchema(
                              HoodieStorageUtils.getStorage(file, storage), new StoragePath(file));
                  return types(stored).entrySet().stream()
                      .filter(
                          column ->
                              wanted.getOrDefault(column.getKey(), column.getValue())
                                  != column.getValue())
                      .map(
                          column ->
                              "%s has column %s".formatted(file, column.getKey().substring(1)))
                      .limit(1);
                },
                files.size());
    if (!narrow.isEmpty()) { // guard: narrow-files
      throw new GivewayException(
          "Table %s cannot use schema on read yet: %s in an earlier type, and would become unreadable. Nothing was changed. Rewrite such files, %d in all, by clustering or by an update, and try again."
              .formatted(setup.path(), narrow.get(0), narrow.size()));
    }
  }

  /** Returns the leaf types, except decimals and times, which have several storage formats. */
  private static HashMap<String, Schema.Type> types(HoodieSchema schema) {
    HashMap<String, Schema.Type> types = new HashMap<>();
    AvroLeaves.of(schema.toAvroSchema())
        .forEach(
            (path, leaf) -> {
              if (leaf.getLogicalType() == null) {
                // Parquet wraps the elements of a list.
                types.put(path.replace(".element", ""), leaf.getType());
              }
            });
    return types;
  }
}
