package io.giveway.clustering.internal.strategy.taketurns;

import io.giveway.clustering.internal.strategy.Strategy;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.turn.Turn;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.commons.lang3.ObjectUtils;

/** Schedules ordinary plans, and lets those of a stream hold its next batch back for a turn. */
public final class TakeTurns implements Strategy {
  /** Subtracted from a turn, for the time that a waiting write takes to wake up. */
  private static final Duration MARGIN = Duration.ofMillis(100);

  @Override
  public boolean takesTurns() {
    return true;
  }

  /** Starved files get a round as soon as the budget has room for their plan, due or not. */
  @Override
  public void useGap(GuardedTable table, Gap gap, Consumer<Duration> work) {
    Duration allowance = ObjectUtils.max(gap.turns().balance(), Duration.ZERO);
    if (!gap.roundIsDue()
        && (allowance.compareTo(gap.shortestPlan().multipliedBy(2)) < 0
            || table.backlog().starved(gap.now()).isEmpty())) {
      return;
    }
    long began = System.nanoTime();
    try (Turn turn = new Turn(table)) {
      if (allowance.compareTo(MARGIN) > 0) {
        turn.holdFor(ObjectUtils.max(gap.length(), Duration.ZERO).plus(allowance).minus(MARGIN));
      }
      work.accept(allowance);
    } finally {
      Duration overrun = Duration.ofNanos(System.nanoTime() - began).minus(gap.length());
      gap.turns().spend(ObjectUtils.median(Duration.ZERO, overrun, allowance));
    }
  }
}
