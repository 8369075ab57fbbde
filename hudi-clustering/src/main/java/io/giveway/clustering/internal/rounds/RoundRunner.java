package io.giveway.clustering.internal.rounds;

import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.planning.Round;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.timeline.Plan;
import io.giveway.clustering.internal.timeline.Timeline;
import io.giveway.clustering.internal.util.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a round of clustering: the plans that are pending, and those that it schedules. Streams,
 * inline writes, SQL, partition commit and the offline job all come here.
 */
public final class RoundRunner {
  private static final Logger LOG = LoggerFactory.getLogger(RoundRunner.class);

  private final GuardedTable table;
  private final Function<String, PlanOutcome> runPlan;
  private final BooleanSupplier stopped;

  /** Once {@code stopped}, pending plans are left as they are, since they may be another job's. */
  public RoundRunner(
      GuardedTable table, Function<String, PlanOutcome> runPlan, BooleanSupplier stopped) {
    this.table = table;
    this.runPlan = runPlan;
    this.stopped = stopped;
  }

  /** The clustering that a batch write's options ask for. It never fails the write. */
  public static void afterBatchWrite(HoodieEngineContext context, TableSetup setup) {
    ClusteringMode mode = ClusteringMode.of(setup.settings());
    if (mode != ClusteringMode.INLINE && mode != ClusteringMode.SCHEDULE) {
      return;
    }
    GuardedTable table = null;
    try {
      table = GuardedTable.open(context, setup);
      new RoundRunner(table, PlanRunner.inWriter(table)::run, () -> false)
          .inline(setup.settings(), CatchUpObserver.inWriter(table));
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
  public void inline(Settings settings, CatchUpObserver observer) {
    ClusteringMode mode = ClusteringMode.of(settings);
    List<Plan> pending = table.timeline().plans();
    if (CatchUpRound.appliesTo(table)) {
      // Such a plan is made only when its files are ready, so there is none to leave to a job.
      if (mode == ClusteringMode.INLINE) {
        run(pending, planner -> List.of());
        if (new Planner(table).isDue(table.timeline(), mode.commits(settings))) {
          catchUp(now -> ConflictRisk.NONE, observer);
        }
      }
    } else if (mode == ClusteringMode.INLINE) {
      run(pending, planner -> planner.scheduleAfter(mode.commits(settings)));
    } else if (pending.isEmpty()) {
      new Planner(table).scheduleAroundHeat(mode.commits(settings));
    }
  }

  /** Pending plans go first, so that the new ones can use the files of those that give way. */
  public List<PlanOutcome> run(List<Plan> pending, Function<Planner, List<String>> schedule) {
    List<PlanOutcome> outcomes = new ArrayList<>();
    for (Plan plan : pending) {
      if (!stopped.getAsBoolean()) {
        outcomes.add(runPlan.apply(plan.id()));
      }
    }
    schedule.apply(new Planner(table)).forEach(plan -> outcomes.add(runPlan.apply(plan)));
    return outcomes;
  }

  /**
   * Runs the new plans that must end before the next batch, then the pending plans, then the rest.
   */
  public void runUrgentFirst(
      List<Plan> pending, Function<Planner, Round> schedule, Runnable afterUrgent) {
    Round round = schedule.apply(new Planner(table));
    run(List.of(), planner -> round.plans().subList(0, round.urgent()));
    afterUrgent.run();
    run(pending, planner -> round.plans().subList(round.urgent(), round.plans().size()));
  }

  /**
   * Runs a round of catch-up, which {@link CatchUpRound#appliesTo} the table. {@code heat} says
   * whether writes go on.
   */
  public CatchUpRound.Result catchUp(
      Function<Timeline, ConflictRisk> heat, CatchUpObserver observer) {
    return Failures.againIfFileGone(
        first -> new CatchUpRound(table, runPlan, stopped, observer).run(heat));
  }
}
