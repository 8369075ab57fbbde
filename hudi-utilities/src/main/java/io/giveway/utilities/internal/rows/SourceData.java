package io.giveway.utilities.internal.rows;

import io.giveway.utilities.internal.shim.TypedRow;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** The input of one batch. Every read returns the same records, without holding all in memory. */
@FunctionalInterface
public interface SourceData {
  JavaRDD<SourceRecord> records(KnownColumns columns);

  /** Returns the type of {@link SourceRecord#notes}. */
  default StructType notes() {
    return SourceRecord.NONE;
  }

  /**
   * Input that has a schema. Values stay in Spark's internal form unless the table's type differs.
   *
   * @param origin the text that identifies a bad row in messages
   */
  record Typed(Dataset<Row> rows, Column origin) implements SourceData {
    @Override
    public JavaRDD<SourceRecord> records(KnownColumns columns) {
      return TypedRow.read(rows, origin)
          .map(row -> SourceRecord.of(new Origin(row._1(), -1), row._2()));
    }
  }
}
