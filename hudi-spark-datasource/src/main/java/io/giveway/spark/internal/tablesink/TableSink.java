package io.giveway.spark.internal.tablesink;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.SortColumns;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.ingest.TableOutput;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.spark.internal.partition.PartitionCommit;
import io.giveway.spark.internal.query.QuerySink;
import io.giveway.spark.internal.query.SinkOptions;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.spark.internal.support.SaveModes;
import io.giveway.spark.internal.write.TableWriter;
import io.giveway.table.internal.adapter.batch.HudiDatasource;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.streaming.OutputMode;

/** Puts Giveway's sink in place of Hudi's when a stream uses Giveway. */
public final class TableSink {
  private TableSink() {}

  /** Returns the plan with the sink replaced, or empty if the stream does not use Giveway. */
  public static Optional<LogicalPlan> replace(SparkSession spark, WriteToStream stream) {
    Optional<scala.collection.immutable.Map<String, String>> given =
        HudiDatasource.sinkOptions(stream.sink());
    if (given.isEmpty()) {
      return Optional.empty();
    }
    Map<String, String> options =
        SinkOptions.resolve(ScalaCollections.map(given.get()), stream.inputQuery());
    Map<String, String> ambient =
        Sessions.options(spark, ScalaCollections.optional(stream.catalogTable()));
    SaveMode mode =
        stream.outputMode().equals(OutputMode.Complete()) ? SaveMode.Overwrite : SaveMode.Append;
    return TableSetup.ofWrite(given.get().apply("path"), Sessions.hadoop(spark), options, ambient)
        .map(
            setup -> {
              TableWriter.Destination to = new TableWriter.Destination(setup, options, mode, true);
              check(spark, to, stream);
              Sessions.hideHeaders(spark, setup.settings());
              EarlyRestore.install(spark);
              return Catalyst.withSink(
                  stream,
                  new QuerySink(
                      spark,
                      "GivewaySink[" + setup.path() + "]",
                      (query, counters) -> new TableRun(spark, to, query, counters)));
            });
  }

  /** Refuses the settings that exactly-once and partition commit cannot work with. */
  private static void check(SparkSession spark, TableWriter.Destination to, WriteToStream stream) {
    Settings settings = to.setup().settings();
    PartitionCommit.check(spark, settings, new TableOutput(spark, to.setup(), ""));
    EventTimes.check(spark.createDataFrame(List.<Row>of(), stream.inputQuery().schema()), settings);
    SortColumns.check(settings, stream.inputQuery().schema());
    boolean wipes = SaveModes.wipes(to.setup(), to.mode());
    if (wipes && PartitionCommit.isOn(settings)) {
      throw wiping("Partition commit");
    }
    if (!settings.get(StreamOptions.SEMANTICS).equals(StreamOptions.EXACTLY_ONCE)) {
      return;
    }
    if (wipes) {
      throw wiping("EXACTLY_ONCE");
    }
    // Under the session's default location, a query without a name gets a new folder at each start.
    boolean named =
        stream.name() != null
            || to.options().keySet().stream().anyMatch("checkpointLocation"::equalsIgnoreCase);
    if (stream.deleteCheckpointOnStop() || !named) {
      throw new GivewayException(
          "Option %s is EXACTLY_ONCE, but the query's checkpoint is a temporary one, which a restart would not find. Set checkpointLocation to a durable folder."
              .formatted(StreamOptions.SEMANTICS.key()));
    }
    if (settings.get(StreamOptions.IGNORE_FAILED_BATCH)) {
      throw new GivewayException(
          "Option %s drops batches, which EXACTLY_ONCE never does. Remove one of the two."
              .formatted(StreamOptions.IGNORE_FAILED_BATCH.key()));
    }
  }

  private static GivewayException wiping(String feature) {
    return new GivewayException(
        "%s does not work in output mode complete, in which Hudi deletes the table before each batch. Set hoodie.datasource.write.operation=insert_overwrite_table, or use another mode."
            .formatted(feature));
  }
}
