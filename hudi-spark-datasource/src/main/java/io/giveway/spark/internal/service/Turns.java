package io.giveway.spark.internal.service;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Settings;
import java.time.Duration;
import java.util.function.LongSupplier;

/** The time for which starved files may hold a batch back. It accrues as a share of all time. */
final class Turns {
  private final long mostNanos;
  private final double share;
  private final LongSupplier clock;
  private long counted;
  private double saved;

  Turns(Settings settings, LongSupplier nanoClock) {
    boolean on = settings.get(Options.STRATEGY).equals(ClassNames.TAKE_TURNS);
    this.mostNanos = on ? settings.get(Options.TURN_PAUSE).toNanos() : 0;
    this.share = settings.get(Options.TURN_PERCENT) / 100.0;
    this.clock = nanoClock;
    this.counted = nanoClock.getAsLong();
  }

  boolean areTaken() {
    return mostNanos > 0;
  }

  /** The longest pause that may begin now. */
  Duration allowance() {
    long now = clock.getAsLong();
    saved = Math.min((double) mostNanos, saved + share * (now - counted));
    counted = now;
    return Duration.ofNanos((long) Math.max(0, saved));
  }

  /** Pays for a pause that began with a look at the allowance. */
  void spend(Duration pause) {
    saved -= (double) pause.toNanos();
  }
}
