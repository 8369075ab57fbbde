package io.giveway.spark.internal.read;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.support.ColumnTypes;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.hudi.HoodieSqlCommonUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.FractionalType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Compares a table's catalog entry with the schema of its commits. A write by path widens and adds
 * columns without updating the entry. Hudi then reads values in the entry's old types, and writes
 * rows with only the entry's columns.
 */
public final class CatalogSchema {
  private final CatalogTable entry;

  /** The schema of the commits, without meta fields and partition columns. */
  private final StructType stored;

  public CatalogSchema(CatalogTable entry, HoodieTableMetaClient table) {
    this.entry = entry;
    List<String> partitions = ScalaCollections.list(entry.partitionColumnNames());
    this.stored =
        new StructType(
            ScalaCollections.optional(HoodieSqlCommonUtils.getTableSqlSchema(table, false)).stream()
                .flatMap(schema -> Stream.of(schema.fields()))
                .filter(field -> partitions.stream().noneMatch(field.name()::equalsIgnoreCase))
                .toArray(StructField[]::new));
  }

  /** Refuses a scan that takes an outdated type from the catalog entry. */
  public void requireTypes(StructType scanned) {
    List<String> widened = outdated(stored, scanned, false);
    if (!widened.isEmpty() && isOutdated()) { // guard: catalog-types
      throw refusal(widened);
    }
  }

  /** Refuses a statement that would write whole rows in an outdated schema. */
  public void requireColumns(StructType target) {
    List<String> changed = outdated(stored, target, true);
    if (!changed.isEmpty()) { // guard: catalog-columns
      throw refusal(changed);
    }
  }

  public boolean isOutdated() {
    return !outdated(stored, entry.schema(), true).isEmpty();
  }

  /** Returns the data columns that the catalog entry should have. Column comments are kept. */
  public StructType current() {
    Map<String, StructField> known = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Stream.of(entry.schema().fields()).forEach(field -> known.put(field.name(), field));
    return new StructType(
        Stream.concat(
                Stream.of(entry.schema().fields())
                    .filter(field -> HoodieRecord.HOODIE_META_COLUMNS.contains(field.name())),
                Stream.of(stored.fields())
                    .map(field -> current(field, known.getOrDefault(field.name(), field))))
            .toArray(StructField[]::new));
  }

  private static StructField current(StructField stored, StructField known) {
    return outdated(new StructType().add(stored), new StructType().add(known), true).isEmpty()
        ? known
        : new StructField(known.name(), stored.dataType(), true, known.metadata());
  }

  private static List<String> outdated(StructType stored, StructType known, boolean ifMissing) {
    Map<String, DataType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    types.putAll(ColumnTypes.of(known));
    return ColumnTypes.of(stored).entrySet().stream()
        .filter(
            column -> {
              DataType type = types.get(column.getKey());
              return type == null ? ifMissing : isWidened(type, column.getValue());
            })
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Not every difference is a widening: Hudi stores a tinyint as an int. */
  private static boolean isWidened(DataType known, DataType stored) {
    return known instanceof NumericType
        && !known.equals(stored)
        && (stored instanceof LongType
            || stored instanceof FractionalType
            || stored instanceof StringType);
  }

  private GivewayException refusal(List<String> columns) {
    return new GivewayException(
        "The columns %1$s of %2$s were widened or added by a write that did not tell the catalog, so this statement would change or drop their values. Nothing was written. Run REFRESH TABLE %2$s, which updates the catalog."
            .formatted(columns, entry.qualifiedName()));
  }
}
