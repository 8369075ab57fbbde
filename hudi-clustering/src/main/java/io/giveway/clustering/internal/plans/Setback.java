package io.giveway.clustering.internal.plans;

import io.giveway.table.internal.runtime.Observer;

/**
 * The cases in which clustering falls short although no write conflicts with it. All but a failure
 * have an expected reason. A test fails on a setback that it does not expect; in production nothing
 * observes them.
 */
public enum Setback {
  /** Files that catch-up cannot prepare get a plan that gives way to writes. */
  PLAN_THAT_GIVES_WAY,
  /** Catch-up tried to sort a group by column, and had to use Spark instead. */
  SORTED_BY_SPARK,
  /** A group's sorted files are dropped, and a later round sorts it again. */
  SORTED_IN_VAIN,
  /** A plan, or the work that leads to one, has failed. */
  FAILED_PLAN;

  public void report(String reason) {
    Observer.get().setBack(this, reason);
  }
}
