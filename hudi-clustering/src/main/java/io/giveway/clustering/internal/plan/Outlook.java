package io.giveway.clustering.internal.plan;

import java.time.Duration;

/**
 * What a round of planning expects of the writers.
 *
 * @param gap for how long from now no write will come
 * @param turn how much longer than that a write would wait for starved files
 * @param mostPlans how many plans to schedule now
 */
public record Outlook(Heat heat, Pace pace, Duration gap, Duration turn, int mostPlans) {
  /** For clustering that no write runs beside, or that a user has asked for in full. */
  public static Outlook clear() {
    return beside(Heat.NONE);
  }

  /** For a job beside writers that it knows only from the timeline. */
  public static Outlook beside(Heat heat) {
    return new Outlook(heat, new Pace(), Duration.ZERO, Duration.ZERO, Integer.MAX_VALUE);
  }
}
