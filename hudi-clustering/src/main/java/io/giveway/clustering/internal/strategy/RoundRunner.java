package io.giveway.clustering.internal.strategy;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.plans.FailedPlans;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the plans of a round, for streams, inline writes, SQL, partition commit and the offline job.
 *
 * @param stopped once true, pending plans are left alone, since they may be another job's
 */
public record RoundRunner(
    GuardedTable table,
    Function<String, PlanOutcome> runPlan,
    BooleanSupplier stopped,
    RoundObserver observer) {
  private static final Logger LOG = LoggerFactory.getLogger(RoundRunner.class);

  /** Runs the clustering that a batch write's options ask for. It never fails the write. */
  public static void afterBatchWrite(HoodieEngineContext context, TableSetup setup) {
    ClusteringMode mode = ClusteringMode.of(setup.settings());
    if (mode != ClusteringMode.INLINE && mode != ClusteringMode.SCHEDULE) {
      return;
    }
    GuardedTable table = null;
    try {
      table = GuardedTable.open(context, setup);
      new RoundRunner(
              table, PlanRunner.inWriter(table)::run, () -> false, RoundObserver.inWriter(table))
          .inline(setup.settings());
    } catch (Throwable e) { // An Error too, such as for a class that is missing.
      if (table == null) {
        LOG.error(
            "The write to {} has committed, but the table cannot be opened for clustering",
            setup.path(),
            e);
      } else {
        FailedPlans.record(table, List.of(), e);
      }
    }
  }

  /** Runs a round if one is due, or only schedules it if the options leave plans to a job. */
  public void inline(Settings settings) {
    ClusteringMode mode = ClusteringMode.of(settings);
    Strategy strategy = Strategy.of(table);
    List<Plan> pending = table.timeline().plans();
    if (mode == ClusteringMode.INLINE) {
      runPending(pending);
    }
    Timeline now = table.timeline();
    if (!new Planner(table).isDue(now, mode.commits(settings))) {
      return;
    }
    if (mode == ClusteringMode.INLINE) {
      run(strategy.schedule(table, now, PlanningBudget.clear()).plans());
      strategy.execute(this, drafted -> ConflictRisk.NONE);
    } else if (pending.isEmpty()) {
      strategy.schedule(table, now, PlanningBudget.beside(ConflictRisk.of(table, now)));
    }
  }

  /** Runs pending plans. Call it before scheduling, so that rejected plans release their files. */
  public List<PlanOutcome> runPending(List<Plan> pending) {
    return pending.stream()
        .takeWhile(plan -> !stopped.getAsBoolean())
        .map(Plan::id)
        .map(runPlan)
        .toList();
  }

  /** Runs plans that the caller has scheduled. */
  public List<PlanOutcome> run(List<String> plans) {
    return plans.stream().map(runPlan).toList();
  }
}
