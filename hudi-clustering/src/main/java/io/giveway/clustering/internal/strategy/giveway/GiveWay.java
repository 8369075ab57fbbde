package io.giveway.clustering.internal.strategy.giveway;

import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.planning.Round;
import io.giveway.clustering.internal.strategy.Strategy;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;

/** Schedules ordinary plans around the files that writes will probably touch. No write waits. */
public final class GiveWay implements Strategy {
  @Override
  public boolean takesTurns() {
    return false;
  }

  @Override
  public boolean schedulesAhead() {
    return true;
  }

  @Override
  public Round schedule(GuardedTable table, Timeline now, PlanningBudget budget) {
    return new Planner(table).schedule(now, budget);
  }
}
