package io.giveway.clustering.internal.strategy;

import io.giveway.clustering.internal.config.Strategies;
import io.giveway.clustering.internal.config.StrategyTraits;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.planning.Round;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.turn.TurnBudget;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.timeline.Timeline;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Clusters a table concurrently with its writes. Every caller runs both steps of a round: {@link
 * #schedule} requests plans, which the caller or another job then runs, and {@link #execute} does
 * the clustering that needs no plan beforehand. A strategy object keeps no state.
 */
public interface Strategy extends StrategyTraits {
  static Strategy of(Settings settings) {
    return (Strategy) Strategies.of(settings);
  }

  /** Returns the configured strategy, or its fallback if it does not support this table. */
  static Strategy of(GuardedTable table) {
    return of(table.settings()).on(table);
  }

  /**
   * The time between two batches of a stream.
   *
   * @param length how long it is until the next batch is due
   * @param shortestPlan the least that a plan takes
   */
  record Gap(
      Timeline now, Duration length, boolean roundIsDue, Duration shortestPlan, TurnBudget turns) {}

  /** Returns another strategy if this one cannot work on the table. */
  default Strategy on(GuardedTable table) {
    return this;
  }

  /** Whether {@link #schedule} makes plans, which a later job can run. */
  default boolean schedulesAhead() {
    return true;
  }

  /** Whether a stream should start a round, {@code commits} batches after its last round. */
  default boolean isDue(GuardedTable table, Timeline now, int commits, boolean isFirstRound) {
    return new Planner(table).isDue(now, commits);
  }

  default Round schedule(GuardedTable table, Timeline now, PlanningBudget budget) {
    return new Planner(table).schedule(now, budget);
  }

  /** Clusters what needs no plan beforehand. {@code heat} tells whether writes continue. */
  default RoundResult execute(RoundRunner rounds, Function<Timeline, ConflictRisk> heat) {
    return RoundResult.NOTHING;
  }

  /** Whether an earlier round has left work for {@link #execute}, even if no round is due. */
  default boolean hasWorkLeft(GuardedTable table) {
    return false;
  }

  /**
   * Decides whether a stream uses a gap for clustering.
   *
   * @param work schedules a round, and runs the plans that must end before the next batch. Its
   *     argument is the time by which it may overrun the gap.
   */
  default void useGap(GuardedTable table, Gap gap, Consumer<Duration> work) {
    if (gap.roundIsDue()) {
      work.accept(Duration.ZERO);
    }
  }
}
