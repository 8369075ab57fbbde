package io.giveway.clustering.internal.plan;

import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import java.util.List;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The clustering that a write does after its commit. None of it ever fails the write. */
public final class Rounds {
  private static final Logger LOG = LoggerFactory.getLogger(Rounds.class);

  private Rounds() {}

  /** For a batch write: schedules and runs what its options ask for. Async needs a stream. */
  public static void afterBatchWrite(HoodieEngineContext context, TableSetup setup) {
    Mode mode = Mode.of(setup.settings());
    if (mode != Mode.INLINE && mode != Mode.SCHEDULE) {
      return;
    }
    try {
      GuardedTable table = GuardedTable.open(context, setup);
      PlanRunner runner = PlanRunner.inWriter(table);
      if (mode == Mode.INLINE) {
        table.timeline().plans().forEach(plan -> runner.run(plan.id()));
      }
      List<String> plans = schedule(table, setup.settings());
      if (mode == Mode.INLINE) {
        plans.forEach(runner::run);
      }
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      LOG.warn("The write to {} has committed, but clustering after it failed", setup.path(), e);
    }
  }

  /** Schedules a round if one is due. Plans for a job to run are not piled on one another. */
  public static List<String> schedule(GuardedTable table, Settings settings) {
    Mode mode = Mode.of(settings);
    if (mode == Mode.SCHEDULE && !table.timeline().plans().isEmpty()) {
      return List.of();
    }
    Planner planner = new Planner(table);
    int commits = mode.commits(settings);
    return mode == Mode.SCHEDULE
        ? planner.scheduleAroundHeat(commits).plans()
        : planner.scheduleAfter(commits);
  }
}
