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
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.exception.HoodieClusteringException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.hudi.command.procedures.RunClusteringProcedure;

/**
 * Runs {@code CALL run_clustering} with Giveway's planner and runner. It takes Hudi's arguments and
 * returns Hudi's columns, with one row per plan. A plan that gave way has state {@code GAVE_WAY}.
 */
record RunClustering(SparkSession spark, ProcedureCall call, TableSetup setup) {
  List<Row> run() {
    HoodieEngineContext context = Sessions.context(spark, setup.path());
    HoodieTableMetaClient metaClient = GuardedTable.open(context, setup).timeline().metaClient();
    RunClusteringProcedure hudi = (RunClusteringProcedure) call.command().procedure();
    Optional<String> partitions =
        call.argument("predicate")
            .map(filter -> hudi.prunePartition(metaClient, filter))
            .or(() -> call.argument("selected_partitions"));
    if (partitions.filter(String::isEmpty).isPresent()) {
      return List.of();
    }

    Map<String, String> options = new HashMap<>(setup.settings().asMap());
    options.putAll(planOptions(partitions));
    options.putAll(call.options());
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
      if (call.argument("instants").isEmpty()) {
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
    boolean show = call.argument("show_involved_partition").filter("true"::equals).isPresent();
    return RowFactory.create(
        plan.id(),
        plan.content().getInputGroups().size(),
        state,
        show ? String.join(",", plan.partitions()) : "*");
  }

  private String operation() {
    boolean named = call.argument("instants").isPresent();
    String operation =
        call.argument("op")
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

  /** Chooses as Hudi does: the plans just scheduled, else the named plans, else all pending. */
  private List<Plan> choose(Timeline now, List<String> scheduled) {
    if (!scheduled.isEmpty()) {
      return scheduled.stream().flatMap(id -> now.plan(id).stream()).toList();
    }
    Optional<String> named = call.argument("instants");
    if (named.isEmpty()) {
      return now.plans().stream()
          .limit(call.argument("limit").map(Long::parseLong).orElse(Long.MAX_VALUE))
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
    if (partitions.isPresent()) {
      options.put(
          HoodieClusteringConfig.PLAN_PARTITION_FILTER_MODE_NAME.key(), "SELECTED_PARTITIONS");
      options.put(HoodieClusteringConfig.PARTITION_SELECTED.key(), partitions.get());
    } else {
      copyArgument(
          "partition_regex_pattern", HoodieClusteringConfig.PARTITION_REGEX_PATTERN, options);
    }
    copyArgument("order", HoodieClusteringConfig.PLAN_STRATEGY_SORT_COLUMNS, options);
    copyArgument("order_strategy", HoodieClusteringConfig.LAYOUT_OPTIMIZE_STRATEGY, options);
    return options;
  }

  private void copyArgument(String name, ConfigProperty<?> option, Map<String, String> options) {
    call.argument(name).ifPresent(value -> options.put(option.key(), value));
  }
}
