package io.giveway.spark.internal.filesink;

import io.giveway.table.internal.adapter.Platform;
import io.giveway.table.internal.shim.ScalaCollections;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.StreamSinkProvider;
import org.apache.spark.sql.streaming.OutputMode;
import scala.collection.Seq;

/**
 * Provides {@code format("giveway-files")}. Spark instantiates this class in every session, even if
 * Hudi is not on the class path.
 */
@SuppressWarnings("MissingOverride") // Scala 2.12 and 2.13 each have one of the two createSink.
public final class FileSinkProvider implements StreamSinkProvider, DataSourceRegister {
  @Override
  public String shortName() {
    return "giveway-files";
  }

  public Sink createSink(
      SQLContext sql,
      scala.collection.immutable.Map<String, String> options,
      scala.collection.immutable.Seq<String> partitionColumns,
      OutputMode mode) {
    return createSink(sql, options, (Seq<String>) partitionColumns, mode);
  }

  public Sink createSink(
      SQLContext sql,
      scala.collection.immutable.Map<String, String> options,
      Seq<String> partitionColumns,
      OutputMode mode) {
    Platform.prepare();
    return FileSink.of(
        sql.sparkSession(),
        ScalaCollections.map(options),
        ScalaCollections.list(partitionColumns),
        mode);
  }
}
