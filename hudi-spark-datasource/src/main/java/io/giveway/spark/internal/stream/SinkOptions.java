package io.giveway.spark.internal.stream;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Scala;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.PartitionOptions;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.internal.ingest.TableOutput;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.spark.internal.partition.PartitionCommit;
import io.giveway.spark.internal.session.SaveModes;
import io.giveway.spark.internal.write.TableWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.EventTimeWatermark;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.types.TimestampType;

/** A sink's options, with those that the query implies. */
final class SinkOptions {
  private static final String ALIAS = "semantics";

  private SinkOptions() {}

  /** Resolves the alias of the semantics, and takes event time from {@code withWatermark}. */
  static Map<String, String> resolve(Map<String, String> given, LogicalPlan query) {
    Map<String, String> options = new HashMap<>(given);
    String semantics = Options.SEMANTICS.key();
    given.forEach(
        (key, value) -> {
          if (key.equalsIgnoreCase(ALIAS)
              && !options.computeIfAbsent(semantics, absent -> value).equalsIgnoreCase(value)) {
            throw new GivewayException(
                "Options %s and %s are the same option, with different values. Keep one."
                    .formatted(ALIAS, semantics));
          }
        });
    if (PartitionCommit.isOn(Settings.of(options))) {
      Scala.optional(query.find(node -> node instanceof EventTimeWatermark))
          .map(EventTimeWatermark.class::cast)
          .filter(mark -> List.of(query.schema().fieldNames()).contains(mark.eventTime().name()))
          .filter(mark -> mark.eventTime().dataType() instanceof TimestampType)
          .ifPresent(
              mark -> {
                options.putIfAbsent(
                    PartitionOptions.EVENT_TIME_FIELD.key(), mark.eventTime().name());
                options.putIfAbsent(
                    PartitionOptions.LATENESS.key(),
                    EventTimeWatermark.getDelayMs(mark.delay()) + " ms");
              });
    }
    return options;
  }

  /** Refuses what exactly-once and partition commit cannot work with. */
  static void check(SparkSession spark, TableWriter.Destination to, WriteToStream stream) {
    Settings settings = to.setup().settings();
    PartitionCommit.check(spark, settings, new TableOutput(spark, to.setup(), ""));
    EventTimes.check(spark.createDataFrame(List.<Row>of(), stream.inputQuery().schema()), settings);
    boolean wipes = SaveModes.wipes(to.setup(), to.mode());
    if (wipes && PartitionCommit.isOn(settings)) {
      throw wiping("Partition commit");
    }
    if (!settings.get(Options.SEMANTICS).equals(Options.EXACTLY_ONCE)) {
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
              .formatted(Options.SEMANTICS.key()));
    }
    if (settings.get(Options.IGNORE_FAILED_BATCH)) {
      throw new GivewayException(
          "Option %s drops batches, which EXACTLY_ONCE never does. Remove one of the two."
              .formatted(Options.IGNORE_FAILED_BATCH.key()));
    }
  }

  private static GivewayException wiping(String feature) {
    return new GivewayException(
        "%s cannot be had in output mode complete, in which Hudi deletes the table before each batch. Set hoodie.datasource.write.operation=insert_overwrite_table, or use another mode."
            .formatted(feature));
  }
}
