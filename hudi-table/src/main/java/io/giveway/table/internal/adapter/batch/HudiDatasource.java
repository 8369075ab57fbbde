package io.giveway.table.internal.adapter.batch;

import static scala.Option.empty;

import io.giveway.table.internal.shim.ScalaCollections;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.HoodieSparkSqlWriter;
import org.apache.hudi.HoodieSparkSqlWriterInternal;
import org.apache.hudi.HoodieStreamingSink;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The parts of Hudi's datasource writer and streaming sink that Hudi does not expose. */
public final class HudiDatasource {
  private HudiDatasource() {}

  /** Writes like Hudi's sink (no inline compaction by default), but without async services. */
  public static void startStreamingWrite(
      SparkSession spark, Dataset<Row> rows, SaveMode mode, Map<String, String> options) {
    HoodieSparkSqlWriter.StreamingWriteParams streaming =
        new HoodieSparkSqlWriter.StreamingWriteParams(empty(), empty(), empty(), empty());
    HoodieSparkSqlWriter.write(
        spark.sqlContext(),
        mode,
        ScalaCollections.immutable(options),
        rows,
        scala.Option.apply(streaming),
        empty(),
        empty());
  }

  /** Syncs the metastores that the options name, as Hudi's writer does after its commit. */
  public static void sync(SparkSession spark, HoodieWriteConfig config) {
    Object[] arguments = {spark, config, new Path(config.getBasePath()), new StructType()};
    try {
      MethodUtils.invokeMethod(new HoodieSparkSqlWriterInternal(), true, "metaSync", arguments);
    } catch (InvocationTargetException e) {
      throw new HoodieException("Metastore sync has failed", e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Unsupported Hudi build: cannot call metaSync", e);
    }
  }

  /** Returns the case-insensitive options of stock Hudi's sink, or empty for any other sink. */
  public static Optional<scala.collection.immutable.Map<String, String>> sinkOptions(Object sink) {
    return sink instanceof HoodieStreamingSink stock
        ? Optional.of(stock.org$apache$hudi$HoodieStreamingSink$$options)
        : Optional.empty();
  }
}
