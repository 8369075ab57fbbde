package io.giveway.spark.internal.partition;

import io.giveway.table.internal.util.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The state that partition commit stores with each commit. Times are epoch milliseconds. */
public final class PartitionState {
  /** The key in a commit's metadata. */
  public static final String KEY = "giveway.stream.partitions";

  /** A partition with rows that no event has announced yet. */
  public record Open(String partition, long since, long written, boolean late) {}

  record SourceTime(String name, long greatest, long seen) {}

  private record Committed(String partition, long at) {}

  /** An event that waits for delivery. */
  public record Event(
      String id,
      String partition,
      boolean late,
      String reason,
      long at,
      @Nullable Long watermark) {}

  private record Stored(
      @Nullable Long watermark,
      List<SourceTime> sources,
      List<Open> open,
      List<Event> events,
      List<Committed> committed) {}

  Optional<Long> watermark = Optional.empty();
  final Map<String, SourceTime> sources = new TreeMap<>();
  final Map<String, Open> open = new TreeMap<>();
  final List<Event> events = new ArrayList<>();

  /** The latest partitions that were found complete, and when; the oldest first. */
  final Map<String, Long> committed = new LinkedHashMap<>();

  /** Parses a stored state. The empty string is the state before the first commit. */
  public static PartitionState parse(String text) {
    PartitionState state = new PartitionState();
    if (text.isEmpty()) {
      return state;
    }
    Stored stored = Json.checked(Json.parse(text), Stored.class, "The state of partition commit");
    state.watermark = Optional.ofNullable(stored.watermark());
    stored.sources().forEach(source -> state.sources.put(source.name(), source));
    stored.open().forEach(one -> state.open.put(one.partition(), one));
    state.events.addAll(stored.events());
    stored.committed().forEach(one -> state.committed.put(one.partition(), one.at()));
    return state;
  }

  public Optional<Instant> watermark() {
    return watermark.map(Instant::ofEpochMilli);
  }

  public List<String> open() {
    return List.copyOf(open.keySet());
  }

  public List<String> committed() {
    return List.copyOf(committed.keySet());
  }

  /** Returns the events after the one with this ID, or all events if none has the ID. */
  public List<Event> eventsAfter(String delivered) {
    return List.copyOf(
        events.subList(
            events.stream().map(Event::id).toList().indexOf(delivered) + 1, events.size()));
  }

  public String format() {
    List<Committed> complete = new ArrayList<>();
    committed.forEach((partition, at) -> complete.add(new Committed(partition, at)));
    Stored stored =
        new Stored(
            watermark.orElse(null),
            List.copyOf(sources.values()),
            List.copyOf(open.values()),
            events,
            complete);
    return Json.versioned(stored).toString();
  }
}
