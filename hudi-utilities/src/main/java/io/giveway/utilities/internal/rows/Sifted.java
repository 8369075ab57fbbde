package io.giveway.utilities.internal.rows;

import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.CollectionAccumulator;
import scala.Tuple2;

/**
 * The rows and the rejects of a round, computed once and kept in Spark's memory and on its disks.
 */
public final class Sifted implements AutoCloseable {
  private final SparkSession spark;
  private final StructType type;
  private final JavaRDD<InternalRow> all;
  private final long rowCount;
  private final long rejectCount;
  private final Set<String> ignored;

  Sifted(
      SparkSession spark,
      StructType type,
      JavaRDD<InternalRow> sifted,
      CollectionAccumulator<String> ignored) {
    this.spark = spark;
    this.type = type;
    this.all = sifted.persist(StorageLevel.MEMORY_AND_DISK_SER());
    Tuple2<Long, Long> counts =
        all.aggregate(
            new Tuple2<>(0L, 0L),
            (sum, row) ->
                row.isNullAt(0)
                    ? new Tuple2<>(sum._1(), sum._2() + 1)
                    : new Tuple2<>(sum._1() + 1, sum._2()),
            (a, b) -> new Tuple2<>(a._1() + b._1(), a._2() + b._2()));
    this.rowCount = counts._1();
    this.rejectCount = counts._2();
    this.ignored = new TreeSet<>(ignored.value());
  }

  static StructType layout(StructType type) {
    return new StructType()
        .add("row", type)
        .add("reject", DataTypes.StringType)
        .add(Sieve.SOURCE, DataTypes.StringType)
        .add("copy", DataTypes.StringType);
  }

  public long rowCount() {
    return rowCount;
  }

  public long rejectCount() {
    return rejectCount;
  }

  /** Some of the input's fields that the schema does not have. */
  public Set<String> ignored() {
    return ignored;
  }

  public Dataset<Row> rows() {
    int width = type.size();
    return spark.internalCreateDataFrame(
        all.filter(row -> !row.isNullAt(0)).map(row -> row.getStruct(0, width)).rdd(), type, false);
  }

  public Dataset<Row> withSources() {
    return frame().where("row IS NOT NULL").select("row.*", Sieve.SOURCE);
  }

  /** One column of JSON lines. */
  public Dataset<Row> rejects() {
    return frame().select("reject").na().drop();
  }

  /** One column of JSON lines: the input that became rows. */
  public Dataset<Row> copies() {
    return frame().select("copy").na().drop();
  }

  @Override
  public void close() {
    all.unpersist(false);
  }

  private Dataset<Row> frame() {
    return spark.internalCreateDataFrame(all.rdd(), layout(type), false);
  }
}
