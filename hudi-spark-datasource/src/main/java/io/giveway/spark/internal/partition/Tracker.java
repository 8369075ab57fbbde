package io.giveway.spark.internal.partition;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.PartitionOptions;
import io.giveway.clustering.internal.config.Settings;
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

/** The rules for when a partition is complete. It keeps no state, and reads no clock. */
public final class Tracker {
  /** How many complete partitions are remembered, to tell late rows and for {@code status}. */
  private static final int REMEMBERED = 200;

  /** How much input is known to be left. */
  public enum Input {
    /** A batch: more may be waiting. */
    FLOWING,
    /** The source has nothing at present. */
    CAUGHT_UP,
    /** The run has read all that it is going to. */
    ENDED
  }

  /**
   * One step of the stream.
   *
   * @param written the partitions that got rows
   * @param watchedSince since when this process would have noticed a source partition's rows
   * @param delivered the id of the latest event that has gone out
   */
  public record Step(
      Set<String> written,
      EventTimes times,
      Input input,
      Instant now,
      Instant watchedSince,
      String delivered) {}

  private final Settings settings;
  private final Layout layout;
  private final boolean byWatermark;
  private final long delay;

  public Tracker(Settings settings, Layout layout) {
    this.settings = settings;
    this.layout = layout;
    this.byWatermark = settings.get(PartitionOptions.TRIGGER).equals("partition-time");
    this.delay = settings.get(PartitionOptions.DELAY).toMillis();
    if (byWatermark && settings.text(PartitionOptions.EVENT_TIME_FIELD.key()).isEmpty()) {
      throw new GivewayException(
          "Option %s is partition-time, which needs a watermark. Name its column in %s, or give the query a withWatermark on a column that it writes."
              .formatted(PartitionOptions.TRIGGER.key(), PartitionOptions.EVENT_TIME_FIELD.key()));
    }
  }

  /** Moves the state on, and returns the partitions that have become complete. */
  public List<String> advance(PartitionState state, Step step) {
    long now = step.now().toEpochMilli();
    List<PartitionState.Event> waiting = state.eventsAfter(step.delivered());
    state.events.retainAll(waiting);
    for (String partition : step.written()) {
      PartitionState.Open before = state.open.get(partition);
      state.open.put(
          partition,
          before == null
              ? new PartitionState.Open(
                  now, now, state.committed.containsKey(partition) || isPassed(state, partition))
              : new PartitionState.Open(before.since(), now, before.late()));
    }
    moveWatermark(state, step);
    // A partition has one waiting event at most, so a receiver that is down does not swell the
    // state.
    Set<String> unsent =
        waiting.stream().map(PartitionState.Event::partition).collect(Collectors.toSet());
    boolean successor =
        byWatermark
            && state.open.entrySet().stream()
                .anyMatch(one -> !one.getValue().late() && isPassed(state, one.getKey()));
    List<String> complete = new ArrayList<>();
    for (String partition : inOrder(state.open.keySet())) {
      PartitionState.Open open = Objects.requireNonNull(state.open.get(partition));
      Optional<String> reason = reason(state, partition, open, step, successor);
      if (reason.isPresent() && !unsent.contains(partition)) {
        state.open.remove(partition);
        state.events.add(
            new PartitionState.Event(
                UUID.randomUUID().toString(),
                partition,
                open.late(),
                reason.get(),
                now,
                state.watermark));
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
      PartitionState state,
      String partition,
      PartitionState.Open open,
      Step step,
      boolean successor) {
    long now = step.now().toEpochMilli();
    if (byWatermark
        ? isPassed(state, partition) && (!open.late() || successor)
        : now >= open.since() + delay) {
      return Optional.of(settings.get(PartitionOptions.TRIGGER));
    }
    if (step.input() == Input.ENDED && settings.get(PartitionOptions.END_OF_INPUT)) {
      return Optional.of("end-of-input");
    }
    if (step.input() == Input.FLOWING) { // guard: backlog-not-idle
      return Optional.empty();
    }
    return Optional.of("idle")
        .filter(idle -> now - open.written() >= settings.get(PartitionOptions.IDLE).toMillis());
  }

  private boolean isPassed(PartitionState state, String partition) {
    return byWatermark
        && state
            .watermark
            .flatMap(
                mark -> layout.time(partition).filter(time -> mark > time.toEpochMilli() + delay))
            .isPresent();
  }

  private void moveWatermark(PartitionState state, Step step) {
    long now = step.now().toEpochMilli();
    step.times()
        .greatest()
        .forEach(
            (source, time) ->
                state.sources.merge(
                    source,
                    new PartitionState.SourceTime(time, now),
                    (before, next) ->
                        new PartitionState.SourceTime(Math.max(before.greatest(), time), now)));
    boolean saysNothing = step.input() == Input.FLOWING && step.times().greatest().isEmpty();
    if (saysNothing
        || state.sources.isEmpty()
        || !state.sources.keySet().containsAll(step.times().waiting())) {
      return;
    }
    long idle = settings.get(PartitionOptions.SOURCE_IDLE).toMillis();
    long greatest =
        state.sources.values().stream()
            .mapToLong(PartitionState.SourceTime::greatest)
            .max()
            .orElseThrow();
    long slowest =
        state.sources.entrySet().stream()
            .filter(
                source ->
                    step.times().waiting().contains(source.getKey())
                        || now
                                - Math.max(
                                    source.getValue().seen(), step.watchedSince().toEpochMilli())
                            <= idle)
            .mapToLong(source -> source.getValue().greatest())
            .min()
            .orElse(greatest);
    long mark = slowest - settings.get(PartitionOptions.LATENESS).toMillis();
    state.watermark = Optional.of(Math.max(mark, state.watermark.orElse(mark)));
  }

  private List<String> inOrder(Set<String> partitions) {
    Map<String, Instant> times = new HashMap<>();
    partitions.forEach(
        partition ->
            times.put(
                partition, byWatermark ? layout.time(partition).orElse(Instant.MAX) : Instant.MAX));
    return partitions.stream()
        .sorted(Comparator.comparing(partition -> times.getOrDefault(partition, Instant.MAX)))
        .toList();
  }
}
