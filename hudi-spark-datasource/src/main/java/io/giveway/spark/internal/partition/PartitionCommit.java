package io.giveway.spark.internal.partition;

import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Partition commit for one stream. The stream stores each state from {@link #next} together with
 * its data, and calls {@link #visible} once readers see both. Only then are the events delivered.
 */
public final class PartitionCommit implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionCommit.class);
  private static final Duration TICK = Duration.ofMillis(500);

  /** A state, and the partitions that became complete in it. */
  public record Next(String state, List<String> complete) {}

  private final String path;
  private final Settings settings;
  private final PartitionTracker tracker;
  private final PolicyRunner runner;
  private String visible = "";
  private Instant watchedSince = Instant.now();
  private Instant nextTick = Instant.EPOCH;

  private PartitionCommit(
      SparkSession spark, Settings settings, PartitionedOutput output, Counters counters) {
    PartitionPaths paths =
        new PartitionPaths(
            output.path(), output.partitionColumns(), output::partitionValue, settings);
    this.path = output.path();
    this.settings = settings;
    this.tracker = new PartitionTracker(settings, paths);
    this.runner = new PolicyRunner(spark, settings, output, paths, counters);
  }

  public static boolean isOn(Settings settings) {
    return settings.asMap().keySet().stream().anyMatch(PartitionOptions::covers);
  }

  /** Returns empty if no option of partition commit is set. */
  public static Optional<PartitionCommit> of(
      SparkSession spark, Settings settings, PartitionedOutput output, Counters counters) {
    return isOn(settings)
        ? Optional.of(new PartitionCommit(spark, settings, output, counters))
        : Optional.empty();
  }

  /** Validates the options, without starting anything. */
  public static void check(SparkSession spark, Settings settings, PartitionedOutput output) {
    if (isOn(settings)) {
      new PartitionTracker(
          settings,
          new PartitionPaths(
              output.path(), output.partitionColumns(), output::partitionValue, settings));
      CommitPolicies.of(settings, output, Sessions.sessionHadoop(spark), () -> true);
    }
  }

  public static List<String> kinds(Settings settings) {
    return settings.get(PartitionOptions.POLICIES).stream()
        .map(kind -> kind.toLowerCase(Locale.ROOT))
        .toList();
  }

  /** Records that the stream has caught up, so a silent source partition is idle, not unread. */
  public void markCaughtUp() {
    watchedSince = Instant.EPOCH;
  }

  public Next next(String before, Set<String> written, EventTimes times, InputState input) {
    PartitionState state = PartitionState.parse(before);
    List<String> complete =
        tracker.advance(
            state,
            new PartitionTracker.Progress(
                written, times, input, Instant.now(), watchedSince, runner.delivered()));
    return new Next(state.format(), complete);
  }

  public void visible(String state) {
    visible = state;
    runner.offer(PartitionState.parse(state));
  }

  /** Runs {@code store} between batches if a partition has become complete as time has passed. */
  public void whenIdle(Runnable store) {
    markCaughtUp();
    if (Instant.now().isAfter(nextTick)) {
      nextTick = Instant.now().plus(TICK);
      if (isDue(InputState.CAUGHT_UP)) {
        store.run();
      }
    }
  }

  /** Ends a run: calls {@code store} for the last complete partitions, and awaits their events. */
  public void finish(InputState input, Runnable store, BooleanSupplier aborted) {
    if (input != InputState.FLOWING) {
      markCaughtUp();
    }
    Instant deadline = Instant.now().plus(settings.get(PartitionOptions.END_TIMEOUT));
    boolean drained = true;
    // A partition whose earlier event was still waiting gets its next one in the second pass.
    for (int pass = 0; pass < 2 && drained && !aborted.getAsBoolean(); pass++) {
      if (isDue(input)) {
        store.run();
      }
      drained = runner.drain(deadline, aborted);
    }
    if (!drained && !aborted.getAsBoolean()) {
      LOG.warn(
          "{}: some partition events were not delivered within {}. They are stored, and the next run delivers them.",
          path,
          PartitionOptions.END_TIMEOUT.key());
    }
  }

  @Override
  public void close() {
    runner.close();
  }

  private boolean isDue(InputState input) {
    return !next(visible, Set.of(), EventTimes.NONE, input).complete().isEmpty();
  }
}
