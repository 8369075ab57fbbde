package io.giveway.clustering.internal.plans;

import io.giveway.table.internal.runtime.Observer;

/**
 * The ways in which clustering can fall short without a write in its way. Each has an expected
 * reason, except for a failure. A test fails on one that it has not asked for; in production
 * nothing observes them.
 */
public enum Setback {
  /** Files that catch-up cannot prepare get a plan that gives way to writes. */
  PLAN_THAT_GIVES_WAY,
  /** Spark sorts a group of catch-up, which was first tried by column. */
  SORTED_BY_SPARK,
  /** A group's sorted files are dropped, and a later round sorts it again. */
  SORTED_IN_VAIN,
  /** A plan, or the work that leads to one, has failed. */
  FAILED_PLAN;

  public void report(String reason) {
    Observer.get().setBack(this, reason);
  }
}
