package io.giveway.spark.internal.ingest;

import io.giveway.clustering.internal.Json;
import io.giveway.clustering.internal.Scala;
import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.Refusals;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plan.PlanRunner;
import io.giveway.clustering.internal.plan.Planner;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Outcome;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.spark.PartitionCommitPolicy;
import io.giveway.spark.internal.partition.Output;
import io.giveway.spark.internal.session.Sessions;
import io.giveway.spark.internal.write.HudiCall;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.hudi.DataSourceWriteOptions;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Hudi table, as partition commit sees it. */
public record TableOutput(SparkSession spark, TableSetup setup, String writer) implements Output {
  /** The note in a writer's log that holds the latest event that has gone out. */
  public static final String DELIVERED = "delivered";

  private static final Logger LOG = LoggerFactory.getLogger(TableOutput.class);

  /** Late rows can make a plan give way again and again, and bring an event of their own. */
  private static final int MOST_REJECTIONS = 3;

  @Override
  public String path() {
    return setup.path();
  }

  @Override
  public List<String> partitionColumns() {
    Settings settings =
        setup
            .settings()
            .with(
                Scala.map(
                    DataSourceWriteOptions.mayBeDerivePartitionPath(
                        Scala.immutable(setup.settings().asMap()))));
    if (settings
        .text("hoodie.datasource.write.keygenerator.class")
        .filter(name -> name.contains("Nonpartitioned"))
        .isPresent()) {
      return List.of();
    }
    String columns =
        settings
            .text("hoodie.datasource.write.partitionpath.field")
            .or(() -> settings.text("hoodie.table.partition.fields"))
            .orElse("");
    return Settings.split(columns).stream().map(column -> column.replaceFirst(":.*", "")).toList();
  }

  @Override
  public PartitionCommitPolicy metastore() {
    return event -> HudiCall.sync(spark, open(AnnouncedSync.adding(event.partition())).config());
  }

  @Override
  public PartitionCommitPolicy cluster(BooleanSupplier stopped) {
    Refusals.checkClusterable(setup.settings());
    return event -> {
      GuardedTable table =
          open(Map.of(HoodieClusteringConfig.PARTITION_SELECTED.key(), event.partition()));
      int rejections = 0;
      while (rejections < MOST_REJECTIONS) {
        // A plan that somebody else has scheduled holds files of the partition, and ends first.
        List<String> plans =
            table.timeline().plans().stream()
                .filter(plan -> plan.partitions().contains(event.partition()))
                .map(Plan::id)
                .toList();
        boolean ours = plans.isEmpty();
        Set<Outcome.Kind> ends = EnumSet.noneOf(Outcome.Kind.class);
        for (String plan : ours ? new Planner(table).scheduleAfter(0) : plans) {
          ends.add(PlanRunner.inWriter(table).run(plan, stopped).kind());
        }
        if (ends.contains(Outcome.Kind.FAILED) || stopped.getAsBoolean()) {
          throw new HoodieException("a plan has failed, or was stopped");
        }
        if (ours && EnumSet.of(Outcome.Kind.COMMITTED).containsAll(ends)) {
          return;
        }
        rejections += ends.contains(Outcome.Kind.GAVE_WAY) ? 1 : 0;
        Step.PLAN_WAITING.pause("");
      }
      LOG.warn(
          "Partition '{}' is announced unclustered, since writes keep touching it",
          event.partition());
    };
  }

  @Override
  public String delivered() {
    return GuardedTable.find(Sessions.context(spark), setup)
        .map(table -> table.writerLog(writer).note(DELIVERED).path("id").asText())
        .orElse("");
  }

  @Override
  public void saveDelivered(String id) {
    open(Map.of()).writerLog(writer).note(DELIVERED, Json.versioned().put("id", id));
  }

  private GuardedTable open(Map<String, String> more) {
    return GuardedTable.open(Sessions.context(spark), setup.with(more));
  }
}
