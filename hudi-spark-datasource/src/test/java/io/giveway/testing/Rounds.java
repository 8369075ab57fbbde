package io.giveway.testing;

import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.strategy.RoundResult;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.clustering.internal.strategy.catchup.CatchUp;
import io.giveway.clustering.internal.table.GuardedTable;
import java.util.List;

/** The two steps of a round, as a job takes them when no write is going on. */
public final class Rounds {
  private Rounds() {}

  /** Ordinary plans for all files, whatever the table's strategy. */
  public static List<String> schedule(GuardedTable table) {
    return new Planner(table).schedule(table.timeline(), PlanningBudget.clear()).plans();
  }

  public static RoundResult catchUp(GuardedTable table, RoundObserver observer) {
    return new CatchUp()
        .execute(
            new RoundRunner(table, new PlanRunner(table)::run, () -> false, observer),
            now -> ConflictRisk.NONE);
  }
}
