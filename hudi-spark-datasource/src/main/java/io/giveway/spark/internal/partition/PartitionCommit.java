package io.giveway.spark.internal.partition;

import io.giveway.clustering.internal.config.PartitionOptions;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.internal.service.Counters;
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
 * Partition commit for one stream. The stream stores each state that {@link #next} gives it
 * together with its data, and calls {@link #visible} once readers see both. Only then does an event
 * go out.
 */
public final class PartitionCommit implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionCommit.class);
  private static final Duration TICK = Duration.ofMillis(500);

  /** A state, and the partitions that became complete in it. */
  public record Next(String state, List<String> complete) {}

  private final Settings settings;
  private final Tracker tracker;
  private final Announcer announcer;
  private String visible = "";
  private Instant watchedSince = Instant.now();
  private Instant nextTick = Instant.EPOCH;

  private PartitionCommit(SparkSession spark, Settings settings, Output output, Counters counters) {
    Layout layout = new Layout(output.partitionColumns(), settings);
    this.settings = settings;
    this.tracker = new Tracker(settings, layout);
    this.announcer = new Announcer(spark, settings, output, layout, counters);
  }

  public static boolean isOn(Settings settings) {
    return settings.asMap().keySet().stream().anyMatch(PartitionOptions::covers);
  }

  /** Empty if the options ask for none. */
  public static Optional<PartitionCommit> of(
      SparkSession spark, Settings settings, Output output, Counters counters) {
    return isOn(settings)
        ? Optional.of(new PartitionCommit(spark, settings, output, counters))
        : Optional.empty();
  }

  /** Refuses wrong options, without starting anything. */
  public static void check(SparkSession spark, Settings settings, Output output) {
    if (isOn(settings)) {
      new Tracker(settings, new Layout(output.partitionColumns(), settings));
      Policies.of(settings, output, spark.sessionState().newHadoopConf(), () -> true);
    }
  }

  public static List<String> kinds(Settings settings) {
    return settings.get(PartitionOptions.POLICIES).stream()
        .map(kind -> kind.toLowerCase(Locale.ROOT))
        .toList();
  }

  /** From now on a silent source partition is known to be idle, and not merely unread. */
  public void trustSilence() {
    watchedSince = Instant.EPOCH;
  }

  public Next next(String before, Set<String> written, EventTimes times, Tracker.Input input) {
    PartitionState state = PartitionState.parse(before);
    List<String> complete =
        tracker.advance(
            state,
            new Tracker.Step(
                written, times, input, Instant.now(), watchedSince, announcer.delivered()));
    return new Next(state.format(), complete);
  }

  public void visible(String state) {
    visible = state;
    announcer.offer(PartitionState.parse(state));
  }

  /** With no batch in sight: runs {@code store} if the time alone has completed a partition. */
  public void whenIdle(Runnable store) {
    trustSilence();
    if (Instant.now().isAfter(nextTick)) {
      nextTick = Instant.now().plus(TICK);
      if (isDue(Tracker.Input.CAUGHT_UP)) {
        store.run();
      }
    }
  }

  /** At the end of a run: has the last partitions stored, and waits for their events. */
  public void finish(Tracker.Input input, Runnable store, BooleanSupplier aborted) {
    if (input != Tracker.Input.FLOWING) {
      trustSilence();
    }
    Instant deadline = Instant.now().plus(settings.get(PartitionOptions.END_TIMEOUT));
    boolean drained = true;
    // A partition whose earlier event was still waiting gets its next one in the second pass.
    for (int pass = 0; pass < 2 && drained && !aborted.getAsBoolean(); pass++) {
      if (isDue(input)) {
        store.run();
      }
      drained = announcer.drain(deadline, aborted);
    }
    if (!drained && !aborted.getAsBoolean()) {
      LOG.warn(
          "Some partitions are not announced within {}. Their events are stored, and go out with the next run.",
          PartitionOptions.END_TIMEOUT.key());
    }
  }

  @Override
  public void close() {
    announcer.close();
  }

  private boolean isDue(Tracker.Input input) {
    return !next(visible, Set.of(), EventTimes.NONE, input).complete().isEmpty();
  }
}
