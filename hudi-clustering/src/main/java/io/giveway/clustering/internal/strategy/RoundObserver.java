package io.giveway.clustering.internal.strategy;

import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Plan;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Receives the events of a catch-up round, on the round's thread. */
public interface RoundObserver {
  /** Returns the observer for a writer, which reaps a dead write that the round waits for. */
  static RoundObserver inWriter(GuardedTable table) {
    return new RoundObserver() {
      @Override
      public void awaiting(String write) {
        PlanRunner.reapIfDead(table, write);
      }
    };
  }

  /** Reports how many groups the round holds, and how many changed rows their files lack. */
  default void holding(int groups, long rowsBehind) {}

  /** A group gets a plan that gives way to writes, for an expected reason. */
  default void fellBack() {}

  /** A group of that size was sorted in vain. */
  default void wasted(long bytes) {}

  /** A catch-up plan has ended. {@code started} is empty if it wrote nothing. */
  default void ended(Optional<Plan> started, PlanOutcome outcome) {}

  /** Tells the user about work that was skipped or dropped. */
  default void note(GuardedTable table, String line) {
    LoggerFactory.getLogger(RoundObserver.class).warn("{}: {}", table.config().getBasePath(), line);
  }

  /** A turn or a plan waits for that write. */
  default void awaiting(String write) {}
}
