package io.giveway.utilities.internal.rows;

import io.giveway.utilities.internal.shim.TypedRow;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * The input of one batch. It is the same each time that it is read, and is never all held at once.
 */
@FunctionalInterface
public interface SourceData {
  JavaRDD<SourceRecord> records(KnownColumns columns);

  /** The type of its records' notes. */
  default StructType notes() {
    return SourceRecord.NONE;
  }

  /**
   * Input with one schema. Its values keep Spark's form, unless the table has another type for
   * them.
   *
   * @param origin the text that names a bad row
   */
  record Typed(Dataset<Row> rows, Column origin) implements SourceData {
    @Override
    public JavaRDD<SourceRecord> records(KnownColumns columns) {
      return TypedRow.read(rows, origin)
          .map(row -> SourceRecord.of(new Origin(row._1(), -1), row._2()));
    }
  }
}
