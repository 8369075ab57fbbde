package io.giveway.spark.internal.stream;

import io.giveway.clustering.internal.Scala;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.session.Sessions;
import io.giveway.spark.internal.write.TableWriter;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.HoodieStreamingSink;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.streaming.OutputMode;

/** The sink that stands in for Hudi's when a stream uses Giveway. */
public final class GivewaySink extends QuerySink {
  private final SparkSession spark;
  private final TableWriter.Destination to;

  private GivewaySink(SparkSession spark, TableWriter.Destination to) {
    super(spark);
    this.spark = spark;
    this.to = to;
  }

  /** The plan with this sink in place of Hudi's; empty if the stream is not Giveway's. */
  public static Optional<LogicalPlan> replace(SparkSession spark, WriteToStream stream) {
    if (!(stream.sink() instanceof HoodieStreamingSink stock)) {
      return Optional.empty();
    }
    Map<String, String> options =
        SinkOptions.resolve(
            Scala.map(stock.org$apache$hudi$HoodieStreamingSink$$options), stream.inputQuery());
    String path = stock.org$apache$hudi$HoodieStreamingSink$$options.apply("path");
    SaveMode mode =
        stream.outputMode().equals(OutputMode.Complete()) ? SaveMode.Overwrite : SaveMode.Append;
    return TableSetup.ofWrite(
            path,
            Sessions.hadoop(spark),
            options,
            Sessions.options(spark, Scala.optional(stream.catalogTable())))
        .map(
            setup -> {
              TableWriter.Destination to = new TableWriter.Destination(setup, options, mode);
              SinkOptions.check(spark, to, stream);
              EarlyRestore.install(spark);
              return stream.copy(
                  stream.name(),
                  stream.resolvedCheckpointLocation(),
                  new GivewaySink(spark, to),
                  stream.outputMode(),
                  stream.deleteCheckpointOnStop(),
                  stream.inputQuery(),
                  stream.catalogAndIdent(),
                  stream.catalogTable());
            });
  }

  @Override
  Run start(QueryRun query, Counters counters) {
    return new TableRun(spark, to, query, counters);
  }

  @Override
  public String toString() {
    return "GivewaySink[" + to.setup().path() + "]";
  }
}
