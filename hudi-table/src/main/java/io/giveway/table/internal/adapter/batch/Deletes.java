package io.giveway.table.internal.adapter.batch;

import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Keys that an upsert deletes in addition to writing its rows. A key that the batch also writes is
 * not deleted.
 *
 * @param rows rows with the table's columns, or with only Hudi's key and partition path meta fields
 * @param except more rows whose keys must not be deleted
 */
public record Deletes(Dataset<Row> rows, Optional<Dataset<Row>> except) {
  public static Deletes of(Dataset<Row> rows) {
    return new Deletes(rows, Optional.empty());
  }

  /** Applies the transformation of the batch's rows to the deletes too, except to bare keys. */
  public Deletes map(UnaryOperator<Dataset<Row>> change) {
    return new Deletes(areKeys() ? rows : change.apply(rows), except.map(change));
  }

  boolean areKeys() {
    return List.of(rows.columns())
        .equals(
            List.of(
                HoodieRecord.RECORD_KEY_METADATA_FIELD,
                HoodieRecord.PARTITION_PATH_METADATA_FIELD));
  }
}
