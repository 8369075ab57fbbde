package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.clustering.internal.strategy.Strategy;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.exception.HoodieClusteringException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.hudi.command.CallProcedureHoodieCommand;
import org.apache.spark.sql.hudi.command.procedures.RunClusteringProcedure;

/**
 * {@code CALL run_clustering} with Giveway's planner and runner. It takes Hudi's arguments and
 * returns its columns: a row per plan, whose state is {@code GAVE_WAY} if the plan did.
 */
final class RunClustering {
  private final SparkSession spark;
  private final RunClusteringProcedure hudi;
  private final ProcedureArguments arguments;
  private final TableSetup setup;

  RunClustering(SparkSession spark, CallProcedureHoodieCommand call, TableSetup setup) {
    this.spark = spark;
    this.hudi = (RunClusteringProcedure) call.procedure();
    this.arguments = new ProcedureArguments(call);
    this.setup = setup;
  }

  List<Row> run() {
    HoodieEngineContext context = Sessions.context(spark, setup.path());
    HoodieTableMetaClient metaClient = GuardedTable.open(context, setup).timeline().metaClient();
    Optional<String> partitions =
        arguments
            .text("predicate")
            .map(filter -> hudi.prunePartition(metaClient, filter))
            .or(() -> arguments.text("selected_partitions"));
    if (partitions.filter(String::isEmpty).isPresent()) {
      return List.of();
    }

    Map<String, String> options = new HashMap<>(setup.settings().asMap());
    options.putAll(planOptions(partitions));
    options.putAll(arguments.options());
    GuardedTable table =
        GuardedTable.open(context, TableSetup.ofJob(setup.path(), Sessions.hadoop(spark), options));

    String operation = operation();
    Map<String, Plan> chosen = new LinkedHashMap<>();
    RoundRunner rounds =
        new RoundRunner(
            table,
            id -> {
              table.timeline().plan(id).ifPresent(plan -> chosen.putIfAbsent(id, plan));
              return new PlanRunner(table).run(id);
            },
            () -> false,
            new RoundObserver() {
              @Override
              public void ended(Optional<Plan> started, PlanOutcome outcome) {
                started.ifPresent(plan -> chosen.put(plan.id(), plan));
              }
            });
    Strategy strategy = Strategy.of(table);
    List<String> scheduled =
        operation.equals("execute")
            ? List.of()
            : strategy.schedule(table, table.timeline(), PlanningBudget.clear()).plans();
    choose(table.timeline(), scheduled).forEach(plan -> chosen.put(plan.id(), plan));
    List<PlanOutcome> outcomes = new ArrayList<>();
    if (!operation.equals("schedule")) {
      outcomes.addAll(rounds.run(List.copyOf(chosen.keySet())));
      if (arguments.text("instants").isEmpty()) {
        outcomes.addAll(strategy.execute(rounds, now -> ConflictRisk.NONE).outcomes());
      }
    }
    List<String> failures =
        outcomes.stream()
            .filter(outcome -> outcome.kind() == PlanOutcome.Kind.FAILED)
            .map(PlanOutcome::line)
            .toList();
    if (!failures.isEmpty()) {
      throw new HoodieClusteringException(String.join("; ", failures));
    }
    List<Row> rows = new ArrayList<>();
    chosen.values().forEach(plan -> rows.add(0, row(plan, outcomes)));
    return rows;
  }

  private Row row(Plan plan, List<PlanOutcome> outcomes) {
    String state =
        outcomes.stream()
            .filter(outcome -> outcome.plan().equals(plan.id()))
            .map(PlanOutcome::kind)
            .map(kind -> kind == PlanOutcome.Kind.COMMITTED ? "COMPLETED" : kind.name())
            .findFirst()
            .orElse(plan.instant().getState().name());
    boolean show = arguments.text("show_involved_partition").filter("true"::equals).isPresent();
    return RowFactory.create(
        plan.id(),
        plan.content().getInputGroups().size(),
        state,
        show ? String.join(",", plan.partitions()) : "*");
  }

  private String operation() {
    boolean named = arguments.text("instants").isPresent();
    String operation =
        arguments
            .text("op")
            .orElse(named ? "execute" : "scheduleandexecute")
            .toLowerCase(Locale.ROOT);
    if (!(named ? Set.of("execute") : Set.of("schedule", "execute", "scheduleandexecute"))
        .contains(operation)) {
      throw new GivewayException(
          "Argument op of run_clustering is '%s'. Use schedule, execute or scheduleAndExecute; with instants, only execute."
              .formatted(operation));
    }
    return operation;
  }

  /** As in Hudi: the plans just scheduled, or else the named ones, or else the pending ones. */
  private List<Plan> choose(Timeline now, List<String> scheduled) {
    if (!scheduled.isEmpty()) {
      return scheduled.stream().flatMap(id -> now.plan(id).stream()).toList();
    }
    Optional<String> named = arguments.text("instants");
    if (named.isEmpty()) {
      return now.plans().stream()
          .limit(arguments.text("limit").map(Long::parseLong).orElse(Long.MAX_VALUE))
          .toList();
    }
    return Settings.split(named.get()).stream()
        .sorted()
        .map(
            id ->
                now.plan(id)
                    .orElseThrow(
                        () ->
                            new GivewayException(
                                "Instant %s is no pending plan of %s. CALL show_clustering lists the plans."
                                    .formatted(id, setup.path()))))
        .toList();
  }

  private Map<String, String> planOptions(Optional<String> partitions) {
    Map<String, String> options = new HashMap<>();
    partitions.ifPresentOrElse(
        selected -> {
          options.put(
              HoodieClusteringConfig.PLAN_PARTITION_FILTER_MODE_NAME.key(), "SELECTED_PARTITIONS");
          options.put(HoodieClusteringConfig.PARTITION_SELECTED.key(), selected);
        },
        () ->
            arguments
                .text("partition_regex_pattern")
                .ifPresent(
                    pattern ->
                        options.put(
                            HoodieClusteringConfig.PARTITION_REGEX_PATTERN.key(), pattern)));
    arguments
        .text("order")
        .ifPresent(
            columns ->
                options.put(HoodieClusteringConfig.PLAN_STRATEGY_SORT_COLUMNS.key(), columns));
    arguments
        .text("order_strategy")
        .ifPresent(
            layout -> options.put(HoodieClusteringConfig.LAYOUT_OPTIMIZE_STRATEGY.key(), layout));
    return options;
  }
}
