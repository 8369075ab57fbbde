package io.giveway.utilities.internal.shim;

import io.giveway.table.internal.shim.SparkLine;
import java.util.Map;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/** Rows that are computed once, and cached in Spark's memory and on disk until closed. */
public final class RowCache implements AutoCloseable {
  private final SparkSession spark;
  private final StructType type;
  private final JavaRDD<InternalRow> rows;

  public RowCache(SparkSession spark, JavaRDD<TypedRow> given, StructType type) {
    this.spark = spark;
    this.type = type;
    JavaRDD<InternalRow> compact =
        given.mapPartitions(
            part -> {
              UnsafeProjection pack = UnsafeProjection.create(type);
              return IteratorUtils.transformedIterator(part, row -> pack.apply(row.row()).copy());
            });
    this.rows = compact.persist(StorageLevel.MEMORY_AND_DISK_SER());
  }

  public static RowCache of(Dataset<Row> rows) {
    return new RowCache(rows.sparkSession(), TypedRow.read(rows), rows.schema());
  }

  /** Counts the rows, which also fills the cache. */
  public long count() {
    return rows.count();
  }

  /** Counts the rows in which a column is non-null (true) and null (false), in one Spark job. */
  public Map<Boolean, Long> countByPresence(int column) {
    if (rows.getNumPartitions() == 0) {
      return Map.of(); // Spark cannot reduce an RDD without partitions.
    }
    return rows.mapToPair(row -> new Tuple2<>(!row.isNullAt(column), 1L))
        .reduceByKeyLocally(Long::sum);
  }

  public Dataset<Row> frame() {
    return SparkLine.frame(spark, rows.rdd(), type);
  }

  /**
   * Returns the non-null structs of a column as rows. Unlike a select, this keeps their fields'
   * nullability. Column {@code file} supplies the result of {@code input_file_name()}.
   */
  public Dataset<Row> structs(int column, int file) {
    StructType struct = (StructType) type.fields()[column].dataType();
    JavaRDD<InternalRow> present =
        rows.filter(row -> !row.isNullAt(column))
            .map(
                row -> {
                  InputFileBlockHolder.set(row.getString(file), 0, -1);
                  return row.getStruct(column, struct.size());
                });
    return SparkLine.frame(spark, present.rdd(), struct);
  }

  @Override
  public void close() {
    rows.unpersist(false);
  }
}
