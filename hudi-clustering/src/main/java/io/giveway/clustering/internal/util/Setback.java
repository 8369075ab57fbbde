package io.giveway.clustering.internal.util;

import java.util.function.BiConsumer;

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

  private static volatile BiConsumer<Setback, String> observer = (setback, reason) -> {};

  public static void observe(BiConsumer<Setback, String> next) {
    observer = next;
  }

  public void report(String reason) {
    observer.accept(this, reason);
  }
}
