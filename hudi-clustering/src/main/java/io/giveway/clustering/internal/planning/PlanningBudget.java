package io.giveway.clustering.internal.planning;

import java.time.Duration;

/**
 * What a round of planning assumes about the writers.
 *
 * @param gap the time from now in which no write will start
 * @param turn how much longer than the gap a write would wait for starved files
 * @param maxPlans how many plans to schedule now
 */
public record PlanningBudget(
    ConflictRisk heat, RewriteTimeEstimator pace, Duration gap, Duration turn, int maxPlans) {
  /** Returns a budget that ignores writes: none is running, or a user asked for all files. */
  public static PlanningBudget clear() {
    return beside(ConflictRisk.NONE);
  }

  /** Returns the budget of a job that knows the concurrent writers only from the timeline. */
  public static PlanningBudget beside(ConflictRisk heat) {
    return new PlanningBudget(
        heat, new RewriteTimeEstimator(), Duration.ZERO, Duration.ZERO, Integer.MAX_VALUE);
  }
}
