package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.planning.Round;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.clustering.internal.protocol.Reaper;
import io.giveway.clustering.internal.strategy.RoundResult;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.clustering.internal.strategy.Strategy;
import io.giveway.clustering.internal.strategy.giveway.GiveWay;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sorts a group with no plan on the timeline, and catches the sorted files up with the writes. It
 * makes a plan only when the files are ready, so there is none to schedule for a later job.
 */
public final class CatchUp implements Strategy {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);

  @Override
  public boolean takesTurns() {
    return true;
  }

  @Override
  public Strategy on(GuardedTable table) {
    Optional<String> obstacle = GroupSort.obstacle(table, table.timeline());
    if (obstacle.isPresent() && table.runtime().flags().add("warned that it cannot catch up")) {
      Setback.PLAN_THAT_GIVES_WAY.report(obstacle.get());
      LOG.warn(
          "Clustering of {} cannot catch up with the writes, because of {}. Its plans give way to them instead.",
          table.config().getBasePath(),
          obstacle.get());
    }
    return obstacle.isEmpty() ? this : new GiveWay();
  }

  @Override
  public boolean schedulesAhead() {
    return false;
  }

  /** Only the first round counts from the last plan, as plans come some batches into a round. */
  @Override
  public boolean isDue(GuardedTable table, Timeline now, int commits, boolean isFirstRound) {
    return !isFirstRound || Strategy.super.isDue(table, now, commits, isFirstRound);
  }

  @Override
  public Round schedule(GuardedTable table, Timeline now, PlanningBudget budget) {
    return Round.EMPTY;
  }

  @Override
  public RoundResult execute(RoundRunner rounds, Function<Timeline, ConflictRisk> heat) {
    return new Reaper(rounds.table()).againIfFileGone(first -> new CatchUpRound(rounds).run(heat));
  }

  @Override
  public boolean hasWorkLeft(GuardedTable table) {
    return !table.prepared().all().isEmpty();
  }
}
