package io.giveway.clustering.internal.strategy;

import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Plan;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Is told how a round of catch-up goes, on the round's thread. */
public interface RoundObserver {
  /** For a writer, which removes a dead write that it waits for. */
  static RoundObserver inWriter(GuardedTable table) {
    return new RoundObserver() {
      @Override
      public void awaiting(String write) {
        PlanRunner.reapIfDead(table, write);
      }
    };
  }

  /** The groups that the round holds, and the changed rows that their files lack. */
  default void holding(int groups, long rowsBehind) {}

  /** A group gets a plan that gives way to writes, for an expected reason. */
  default void fellBack() {}

  /** A group of that size was sorted in vain. */
  default void wasted(long bytes) {}

  /** A catch-up plan has ended. {@code started} is empty if it wrote nothing. */
  default void ended(Optional<Plan> started, PlanOutcome outcome) {}

  /** A line for people, about something that was not done. */
  default void note(GuardedTable table, String line) {
    LoggerFactory.getLogger(RoundObserver.class).warn("{}: {}", table.config().getBasePath(), line);
  }

  /** A turn or a plan waits for that write. */
  default void awaiting(String write) {}
}
