package io.giveway.spark.internal.stream;

import io.giveway.clustering.internal.Scala;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.session.Sessions;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.HoodieStreamingSink;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.connector.read.streaming.ReportsSinkMetrics;
import org.apache.spark.sql.execution.streaming.Sink;
import org.jspecify.annotations.Nullable;

/** The sink that stands in for Hudi's when a stream uses Giveway. */
public final class GivewaySink implements Sink, ReportsSinkMetrics {
  /** What lives from the first batch to the end of the query. */
  private record Running(
      QueryRun query,
      BatchWriter writer,
      ClusteringService clustering,
      CompactionService compaction) {}

  private final SparkSession spark;
  private final TableSetup setup;
  private final Map<String, String> options;
  private final WriteToStream stream;
  private final Counters counters = new Counters();
  private @Nullable Running running;

  private GivewaySink(
      SparkSession spark, TableSetup setup, Map<String, String> options, WriteToStream stream) {
    this.spark = spark;
    this.setup = setup;
    this.options = options;
    this.stream = stream;
  }

  /** The plan with this sink in place of Hudi's; empty if the stream is not Giveway's. */
  public static Optional<LogicalPlan> replace(SparkSession spark, WriteToStream stream) {
    if (!(stream.sink() instanceof HoodieStreamingSink stock)) {
      return Optional.empty();
    }
    Map<String, String> options = Scala.map(stock.org$apache$hudi$HoodieStreamingSink$$options);
    String path = stock.org$apache$hudi$HoodieStreamingSink$$options.apply("path");
    return TableSetup.ofWrite(
            path,
            Sessions.hadoop(spark),
            options,
            Sessions.options(spark, Scala.optional(stream.catalogTable())))
        .map(
            setup ->
                stream.copy(
                    stream.name(),
                    stream.resolvedCheckpointLocation(),
                    new GivewaySink(spark, setup, options, stream),
                    stream.outputMode(),
                    stream.deleteCheckpointOnStop(),
                    stream.inputQuery(),
                    stream.catalogAndIdent(),
                    stream.catalogTable()));
  }

  @Override
  public void addBatch(long batch, Dataset<Row> rows) {
    if (running == null) {
      running = start();
    }
    try {
      running.writer().write(batch, rows);
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      if (running.query().isAborted()) {
        // Hudi wraps the interrupt of stop(), and Spark would report that as a failure.
        throw new UncheckedIOException(new InterruptedIOException("The query was stopped"));
      }
      throw e;
    }
    running.compaction().afterBatch();
    running.clustering().afterBatch();
  }

  /** Spark asks at the end of each trigger: the last moment at which a run is still active. */
  @Override
  public Map<String, String> metrics() {
    if (running != null && running.query().isOutOfInput()) {
      running.compaction().finish();
      running.clustering().finish();
    }
    return counters.asMap();
  }

  @Override
  public String toString() {
    return "GivewaySink[" + setup.path() + "]";
  }

  private Running start() {
    QueryRun query = QueryRun.current(spark);
    ClusteringService clustering = new ClusteringService(spark, setup, query, counters);
    CompactionService compaction = new CompactionService(spark, setup, query, counters);
    query.atEnd(
        () -> {
          compaction.close();
          clustering.close();
        });
    return new Running(
        query,
        new BatchWriter(spark, setup, options, stream, query, counters),
        clustering,
        compaction);
  }
}
