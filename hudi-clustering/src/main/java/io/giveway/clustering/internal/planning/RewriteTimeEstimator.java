package io.giveway.clustering.internal.planning;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Stream;

/** Estimates how long a plan takes, from the plans that this process has run recently. */
public final class RewriteTimeEstimator {
  private static final int KEPT = 8;
  private static final Duration MEMORY = Duration.ofMinutes(15);

  /** The time to claim and commit a plan, which the samples do not include. */
  private static final Duration OVERHEAD = Duration.ofSeconds(1);

  private record Sample(long bytes, Duration took, Instant at) {
    /** Scales the time up for a larger plan, but never down, since much of the time is fixed. */
    double millis(long size) {
      return took.toMillis() * Math.max(1, (double) size / Math.max(bytes, 8 << 20));
    }
  }

  private static final Sample GUESS = new Sample(32 << 20, Duration.ofSeconds(4), Instant.EPOCH);

  private final Deque<Sample> samples = new ArrayDeque<>();

  public synchronized void record(long bytes, Duration rewriting) {
    samples.addFirst(new Sample(bytes, rewriting, Instant.now()));
    if (samples.size() > KEPT) {
      samples.removeLast();
    }
  }

  /** Returns the median estimate. Samples expire, so one slow plan cannot block all later ones. */
  public synchronized Duration of(long bytes) {
    samples.removeIf(sample -> sample.at().plus(MEMORY).isBefore(Instant.now()));
    double[] guesses =
        (samples.isEmpty() ? Stream.of(GUESS) : samples.stream())
            .mapToDouble(sample -> sample.millis(bytes))
            .sorted()
            .toArray();
    return OVERHEAD.plusMillis((long) guesses[(guesses.length - 1) / 2]);
  }
}
