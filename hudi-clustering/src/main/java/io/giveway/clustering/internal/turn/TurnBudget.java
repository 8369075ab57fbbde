package io.giveway.clustering.internal.turn;

import io.giveway.clustering.internal.config.Options;
import io.giveway.table.internal.config.Settings;
import java.time.Duration;
import java.util.function.LongSupplier;

/** The time for which turns may pause writes. It accrues as a share of the elapsed time. */
public final class TurnBudget {
  private final long maxNanos;
  private final double share;
  private final LongSupplier clock;
  private long counted;
  private double saved;

  /** Unused time is saved up to {@code maxSaved}. */
  public TurnBudget(Settings settings, Duration maxSaved, LongSupplier nanoClock) {
    this.maxNanos = maxSaved.toNanos();
    this.share = settings.get(Options.TURN_PERCENT) / 100.0;
    this.clock = nanoClock;
    this.counted = nanoClock.getAsLong();
  }

  /** Returns the time saved up. It is negative until enough has accrued for the latest turn. */
  public Duration balance() {
    long now = clock.getAsLong();
    saved = Math.min((double) maxNanos, saved + share * (now - counted));
    counted = now;
    return Duration.ofNanos((long) saved);
  }

  /** Pays for a turn. Call {@link #balance} as the turn begins. */
  public void spend(Duration turn) {
    saved -= (double) turn.toNanos();
  }
}
