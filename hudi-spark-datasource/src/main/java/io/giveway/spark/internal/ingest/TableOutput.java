package io.giveway.spark.internal.ingest;

import io.giveway.clustering.internal.config.OptionValidator;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.strategy.RoundResult;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.clustering.internal.strategy.Strategy;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.PartitionCommitPolicy;
import io.giveway.spark.internal.partition.PartitionedOutput;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.adapter.batch.AnnouncedSync;
import io.giveway.table.internal.adapter.batch.HudiDatasource;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.util.Json;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.hudi.DataSourceWriteOptions;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Hudi table, as partition commit sees it. */
public record TableOutput(SparkSession spark, TableSetup setup, String writer)
    implements PartitionedOutput {
  /** The entry in a writer's log that holds the id of the last delivered partition event. */
  public static final String DELIVERED = "delivered";

  private static final Logger LOG = LoggerFactory.getLogger(TableOutput.class);

  /** Late rows can make plans give way indefinitely, and they trigger a new event anyway. */
  private static final int MAX_REJECTIONS = 3;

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
                ScalaCollections.map(
                    DataSourceWriteOptions.mayBeDerivePartitionPath(
                        ScalaCollections.immutable(setup.settings().asMap()))));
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
  public String partitionValue(String written) {
    return setup.settings().is("hoodie.datasource.write.partitionpath.urlencode", "true")
        ? Catalyst.partitionValue(written)
        : written;
  }

  @Override
  public PartitionCommitPolicy metastore() {
    return event ->
        HudiDatasource.sync(spark, open(AnnouncedSync.adding(event.partition())).config());
  }

  @Override
  public PartitionCommitPolicy cluster(BooleanSupplier stopped) {
    OptionValidator.checkClusterable(setup.settings());
    return event -> {
      GuardedTable table = open(selecting(event.partition()));
      int rejections = 0;
      while (rejections < MAX_REJECTIONS) {
        // If another process has scheduled a plan for this partition, that plan must end first.
        List<Plan> pending =
            table.timeline().plans().stream()
                .filter(plan -> plan.partitions().contains(event.partition()))
                .toList();
        boolean nonePending = pending.isEmpty();
        RoundRunner rounds =
            new RoundRunner(
                table,
                plan -> PlanRunner.inWriter(table).run(plan, stopped),
                stopped,
                RoundObserver.inWriter(table));
        List<PlanOutcome> planned = rounds.runPending(pending);
        RoundResult executed = RoundResult.NOTHING;
        if (nonePending) {
          Strategy strategy = Strategy.of(table);
          planned =
              rounds.run(
                  strategy.schedule(table, table.timeline(), PlanningBudget.clear()).plans());
          executed = strategy.execute(rounds, now -> ConflictRisk.NONE);
        }
        List<PlanOutcome.Kind> ends = planned.stream().map(PlanOutcome::kind).toList();
        if (ends.contains(PlanOutcome.Kind.FAILED)
            || executed.outcomes().stream().anyMatch(end -> end.kind() == PlanOutcome.Kind.FAILED)
            || stopped.getAsBoolean()) {
          throw new HoodieException("a plan has failed, or was stopped");
        }
        if (nonePending
            && EnumSet.of(PlanOutcome.Kind.COMMITTED).containsAll(ends)
            && executed.waitingFiles() == 0) {
          return;
        }
        rejections +=
            executed.waitingFiles() > 0 || ends.contains(PlanOutcome.Kind.GAVE_WAY) ? 1 : 0;
        ProtocolStep.PLAN_WAITING.pause("");
      }
      LOG.warn(
          "{}: partition '{}' is announced without being clustered, because writes keep changing it",
          setup.path(),
          event.partition());
    };
  }

  @Override
  public String delivered() {
    return GuardedTable.find(Sessions.context(spark, setup.path()), setup)
        .map(table -> table.writerLog(writer).note(DELIVERED).path("id").asText())
        .orElse("");
  }

  @Override
  public void saveDelivered(String id) {
    open(Map.of()).writerLog(writer).note(DELIVERED, Json.versioned().put("id", id));
  }

  /** Selects one partition. Hudi splits the list at commas, but a regex lists all partitions. */
  private static Map<String, String> selecting(String partition) {
    String list = HoodieClusteringConfig.PARTITION_SELECTED.key();
    return partition.contains(",")
        ? Map.of(
            list,
            "",
            HoodieClusteringConfig.PARTITION_REGEX_PATTERN.key(),
            Pattern.quote(partition),
            HoodieWriteConfig.INCREMENTAL_TABLE_SERVICE_ENABLED.key(),
            "false")
        : Map.of(list, partition);
  }

  private GuardedTable open(Map<String, String> more) {
    return GuardedTable.open(Sessions.context(spark, setup.path()), setup.with(more));
  }
}
