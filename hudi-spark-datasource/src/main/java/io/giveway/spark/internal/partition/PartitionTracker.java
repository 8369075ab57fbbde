package io.giveway.spark.internal.partition;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.partition.PartitionState.Event;
import io.giveway.spark.internal.partition.PartitionState.Open;
import io.giveway.spark.internal.partition.PartitionState.SourceTime;
import io.giveway.table.internal.config.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Decides when a partition is complete. It keeps no state, and reads no clock. */
final class PartitionTracker {
  /** How many complete partitions are remembered, to detect late rows and for {@code status}. */
  private static final int REMEMBERED = 200;

  /**
   * What has happened since the last state.
   *
   * @param written the partitions that got rows
   * @param watchedSince since when this process would have seen new rows of any source partition
   * @param delivered the ID of the latest delivered event
   */
  record Progress(
      Set<String> written,
      EventTimes times,
      InputState input,
      Instant now,
      Instant watchedSince,
      String delivered) {}

  private final Settings settings;
  private final PartitionPaths paths;
  private final boolean byWatermark;
  private final long delay;

  PartitionTracker(Settings settings, PartitionPaths paths) {
    this.settings = settings;
    this.paths = paths;
    this.byWatermark = settings.get(PartitionOptions.TRIGGER).equals("partition-time");
    this.delay = settings.get(PartitionOptions.DELAY).toMillis();
    if (byWatermark && settings.find(PartitionOptions.EVENT_TIME_FIELD).isEmpty()) {
      throw new GivewayException(
          "Option %s is partition-time, which needs a watermark. Name its column in %s, or give the query a withWatermark on a column that it writes."
              .formatted(PartitionOptions.TRIGGER.key(), PartitionOptions.EVENT_TIME_FIELD.key()));
    }
  }

  /** Updates the state, and returns the partitions that have become complete. */
  List<String> advance(PartitionState state, Progress progress) {
    long now = progress.now().toEpochMilli();
    List<Event> waiting = state.eventsAfter(progress.delivered());
    state.events.retainAll(waiting);
    for (String partition : progress.written()) {
      Open before = state.open.get(partition);
      boolean late =
          before == null
              ? state.committed.containsKey(partition) || isPastWatermark(state, partition)
              : before.late();
      state.open.put(
          partition, new Open(partition, before == null ? now : before.since(), now, late));
    }
    moveWatermark(state, progress);
    // At most one event per partition waits, so the state stays small while a receiver is down.
    Set<String> unsent = waiting.stream().map(Event::partition).collect(Collectors.toSet());
    // Late rows are announced together with the next partition that is complete on time.
    boolean anyOnTime =
        state.open.values().stream()
            .anyMatch(open -> !open.late() && isPastWatermark(state, open.partition()));
    List<String> complete = new ArrayList<>();
    for (String partition : inOrder(state.open.keySet())) {
      Open open = Objects.requireNonNull(state.open.get(partition));
      Optional<String> reason = reason(state, open, progress, anyOnTime);
      if (reason.isPresent() && !unsent.contains(partition)) {
        state.open.remove(partition);
        state.events.add(
            new Event(
                UUID.randomUUID().toString(),
                partition,
                open.late(),
                reason.get(),
                now,
                state.watermark.orElse(null)));
        state.committed.remove(partition);
        state.committed.put(partition, now);
        complete.add(partition);
      }
    }
    state.committed().stream()
        .limit(Math.max(0, state.committed.size() - REMEMBERED))
        .forEach(state.committed::remove);
    return complete;
  }

  private Optional<String> reason(
      PartitionState state, Open open, Progress progress, boolean anyOnTime) {
    long now = progress.now().toEpochMilli();
    if (byWatermark
        ? isPastWatermark(state, open.partition()) && (!open.late() || anyOnTime)
        : now >= open.since() + delay) {
      return Optional.of(settings.get(PartitionOptions.TRIGGER));
    }
    if (progress.input() == InputState.ENDED && settings.get(PartitionOptions.END_OF_INPUT)) {
      return Optional.of("end-of-input");
    }
    if (progress.input() == InputState.FLOWING) { // guard: backlog-not-idle
      return Optional.empty();
    }
    long idle = settings.get(PartitionOptions.IDLE).toMillis();
    boolean done =
        now - open.written() >= idle
            && paths.end(open.partition()).filter(end -> now - end.toEpochMilli() < idle).isEmpty();
    return done ? Optional.of("idle") : Optional.empty();
  }

  private boolean isPastWatermark(PartitionState state, String partition) {
    if (!byWatermark || state.watermark.isEmpty()) {
      return false;
    }
    long mark = state.watermark.get();
    return paths.time(partition).filter(time -> mark > time.toEpochMilli() + delay).isPresent();
  }

  private void moveWatermark(PartitionState state, Progress progress) {
    long now = progress.now().toEpochMilli();
    for (Map.Entry<String, Long> source : progress.times().greatest().entrySet()) {
      SourceTime before = state.sources.get(source.getKey());
      long time = Math.max(source.getValue(), before == null ? Long.MIN_VALUE : before.greatest());
      state.sources.put(source.getKey(), new SourceTime(source.getKey(), time, now));
    }
    boolean noEventTimes =
        progress.input() == InputState.FLOWING && progress.times().greatest().isEmpty();
    if (noEventTimes
        || state.sources.isEmpty()
        || !state.sources.keySet().containsAll(progress.times().waiting())) {
      return;
    }
    long idle = settings.get(PartitionOptions.SOURCE_IDLE).toMillis();
    long watched = progress.watchedSince().toEpochMilli();
    long greatest =
        state.sources.values().stream().mapToLong(SourceTime::greatest).max().orElseThrow();
    long slowest =
        state.sources.values().stream()
            .filter(
                source ->
                    progress.times().waiting().contains(source.name())
                        || now - Math.max(source.seen(), watched) <= idle)
            .mapToLong(SourceTime::greatest)
            .min()
            .orElse(greatest);
    long mark = slowest - settings.get(PartitionOptions.LATENESS).toMillis();
    state.watermark = Optional.of(Math.max(mark, state.watermark.orElse(mark)));
  }

  private List<String> inOrder(Set<String> partitions) {
    Map<String, Instant> times = new HashMap<>();
    for (String partition : partitions) {
      times.put(partition, byWatermark ? paths.time(partition).orElse(Instant.MAX) : Instant.MAX);
    }
    return partitions.stream().sorted(Comparator.comparing(times::get)).toList();
  }
}
