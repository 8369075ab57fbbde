package io.giveway.spark.internal.partition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.internal.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What partition commit stores with each commit. Times are epoch milliseconds. */
public final class PartitionState {
  /** The key in a commit's metadata. */
  public static final String KEY = "giveway.stream.partitions";

  /** A partition with rows that no event has announced yet. */
  public record Open(long since, long written, boolean late) {}

  record SourceTime(long greatest, long seen) {}

  /** An event that waits for delivery. */
  public record Event(
      String id,
      String partition,
      boolean late,
      String reason,
      long at,
      Optional<Long> watermark) {}

  Optional<Long> watermark = Optional.empty();
  final Map<String, SourceTime> sources = new TreeMap<>();
  final Map<String, Open> open = new TreeMap<>();
  final List<Event> events = new ArrayList<>();

  /** The latest partitions that were found complete, and when; the oldest first. */
  final Map<String, Long> committed = new LinkedHashMap<>();

  /** An empty text is the state before the first commit. */
  public static PartitionState parse(String text) {
    PartitionState state = new PartitionState();
    if (text.isEmpty()) {
      return state;
    }
    JsonNode json = Json.checked(Json.parse(text), "The state of partition commit");
    state.watermark = time(json.path("watermark"));
    for (JsonNode source : json.path("sources")) {
      state.sources.put(
          source.path("name").asText(),
          new SourceTime(source.path("greatest").asLong(), source.path("seen").asLong()));
    }
    for (JsonNode one : json.path("open")) {
      state.open.put(
          one.path("partition").asText(),
          new Open(
              one.path("since").asLong(),
              one.path("written").asLong(),
              one.path("late").asBoolean()));
    }
    for (JsonNode event : json.path("events")) {
      state.events.add(
          new Event(
              event.path("id").asText(),
              event.path("partition").asText(),
              event.path("late").asBoolean(),
              event.path("reason").asText(),
              event.path("at").asLong(),
              time(event.path("watermark"))));
    }
    for (JsonNode one : json.path("committed")) {
      state.committed.put(one.path("partition").asText(), one.path("at").asLong());
    }
    return state;
  }

  public Optional<Instant> watermark() {
    return watermark.map(Instant::ofEpochMilli);
  }

  public Map<String, Open> open() {
    return Collections.unmodifiableMap(open);
  }

  public List<String> committed() {
    return List.copyOf(committed.keySet());
  }

  /** The events that come after the one with this id; all, if none has it. */
  public List<Event> eventsAfter(String delivered) {
    return List.copyOf(
        events.subList(
            events.stream().map(Event::id).toList().indexOf(delivered) + 1, events.size()));
  }

  public String format() {
    ObjectNode json = Json.versioned().put("watermark", watermark.orElse(null));
    ArrayNode sourceList = json.putArray("sources");
    sources.forEach(
        (name, time) ->
            sourceList
                .addObject()
                .put("name", name)
                .put("greatest", time.greatest())
                .put("seen", time.seen()));
    ArrayNode openList = json.putArray("open");
    open.forEach(
        (path, one) ->
            openList
                .addObject()
                .put("partition", path)
                .put("since", one.since())
                .put("written", one.written())
                .put("late", one.late()));
    ArrayNode eventList = json.putArray("events");
    events.forEach(
        event ->
            eventList
                .addObject()
                .put("id", event.id())
                .put("partition", event.partition())
                .put("late", event.late())
                .put("reason", event.reason())
                .put("at", event.at())
                .put("watermark", event.watermark().orElse(null)));
    ArrayNode committedList = json.putArray("committed");
    committed.forEach((path, at) -> committedList.addObject().put("partition", path).put("at", at));
    return json.toString();
  }

  private static Optional<Long> time(JsonNode json) {
    return json.isNumber() ? Optional.of(json.asLong()) : Optional.empty();
  }
}
