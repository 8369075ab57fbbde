package io.giveway.utilities.internal.debezium;

import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.shim.Lineage;
import io.giveway.utilities.internal.table.StoredRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The table that a mirror writes.
 *
 * @param rows reads the stored rows; empty while there are none
 * @param deletes whether a delete event removes the row, instead of only marking it
 * @param direct whether events are written with no transformer in between
 */
public record MirrorTable(
    Settings settings,
    Optional<Supplier<Dataset<Row>>> rows,
    StructType columns,
    List<String> key,
    List<String> partitionFields,
    boolean deletes,
    boolean direct) {
  /** Whether it must equal the database's table. False if it keeps every event or marks deletes. */
  boolean isMirror() {
    return deletes
        && settings.is("hoodie.datasource.write.operation", "upsert")
        && key.stream().noneMatch(Connector::isOfEvent);
  }

  /** Whether an event's column reaches the table unchanged, in a type that can be read back. */
  boolean canSupply(StructField column, Lineage lineage) {
    String name = lineage.passed().get(column.name());
    if (name == null) {
      return false;
    } else if (columns.getFieldIndex(name).isEmpty()) {
      return !Connector.isOfEvent(column.name()); // A new column is null in the stored rows.
    }
    DataType stored = columns.apply(name).dataType();
    return direct
        || stored.catalogString().equals(column.dataType().catalogString())
        || (stored instanceof IntegralType && column.dataType() instanceof IntegralType);
  }

  /** Reads Hudi's keys and the wanted columns. A column that the table cannot supply is null. */
  Optional<Dataset<Row>> read(List<StructField> wanted, Lineage lineage) {
    List<Column> selected =
        new ArrayList<>(
            List.of(
                functions.col(HoodieRecord.RECORD_KEY_METADATA_FIELD),
                functions.col(HoodieRecord.PARTITION_PATH_METADATA_FIELD)));
    for (StructField column : wanted) {
      String name = lineage.passed().getOrDefault(column.name(), "");
      Column value =
          canSupply(column, lineage) && columns.getFieldIndex(name).isDefined()
              ? StoredRows.column(name)
              : functions.lit(null);
      selected.add(value.cast(column.dataType()).as(column.name()));
    }
    return rows.map(table -> table.get().select(selected.toArray(Column[]::new)));
  }
}
