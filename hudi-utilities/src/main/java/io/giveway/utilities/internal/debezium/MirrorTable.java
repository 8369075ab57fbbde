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
 * @param rows its rows; empty while it has none
 * @param columns its columns
 * @param deletes whether a delete event removes a row there, rather than marks it
 * @param direct whether its columns are the events', with no transformer between
 */
public record MirrorTable(
    Settings settings,
    Optional<Supplier<Dataset<Row>>> rows,
    StructType columns,
    List<String> key,
    List<String> partitionFields,
    boolean deletes,
    boolean direct) {
  /**
   * Whether it is to equal the database's table. One that keeps each event, or marks deletes, is
   * not.
   */
  boolean isMirror() {
    return deletes
        && settings.is("hoodie.datasource.write.operation", "upsert")
        && key.stream().noneMatch(Connector::isOfEvent);
  }

  /**
   * Whether the transformers pass a column of the events on, in a type from which it can be read
   * back.
   */
  boolean holds(StructField column, Lineage lineage) {
    String name = lineage.passed().get(column.name());
    if (name == null) {
      return false;
    } else if (columns.getFieldIndex(name).isEmpty()) {
      return !Connector.isOfEvent(column.name()); // It is new, so the stored rows have null.
    }
    DataType stored = columns.apply(name).dataType();
    return direct
        || stored.catalogString().equals(column.dataType().catalogString())
        || (stored instanceof IntegralType && column.dataType() instanceof IntegralType);
  }

  /** Its rows, with Hudi's keys and those of the given columns of the events that it has. */
  Optional<Dataset<Row>> read(List<StructField> wanted, Lineage lineage) {
    List<Column> selected =
        new ArrayList<>(
            List.of(
                functions.col(HoodieRecord.RECORD_KEY_METADATA_FIELD),
                functions.col(HoodieRecord.PARTITION_PATH_METADATA_FIELD)));
    for (StructField column : wanted) {
      String name = lineage.passed().getOrDefault(column.name(), "");
      Column value =
          holds(column, lineage) && columns.getFieldIndex(name).isDefined()
              ? StoredRows.column(name)
              : functions.lit(null);
      selected.add(value.cast(column.dataType()).as(column.name()));
    }
    return rows.map(table -> table.get().select(selected.toArray(Column[]::new)));
  }
}
