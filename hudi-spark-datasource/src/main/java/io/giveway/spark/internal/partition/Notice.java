package io.giveway.spark.internal.partition;

import java.time.Instant;
import io.giveway.clustering.internal.Json;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import io.giveway.spark.PartitionEvent;

/** An event as policies see it. */
record Notice(PartitionState.Event event, String table, Map<String, String> values) implements PartitionEvent {
  @Override
  public String id() {
    return event.id();
  }

  @Override
  public String partition() {
    return event.partition();
  }

  @Override
  public boolean late() {
    return event.late();
  }

  @Override
  public Optional<Instant> watermark() {
    return event.watermark().map(Instant::ofEpochMilli);
  }

  /** The body of the HTTP request. Its fields are API. */
  JsonNode toJson() {
    ObjectNode json = Json.versioned().put("id", id()).put("table", table).put("partition", partition());
    values.forEach(json.putObject("values")::put);
    return json.put("late", late())
        .put("reason", event.reason())
        .put("watermark", watermark().map(Instant::toString).orElse(null))
        .put("committedAt", Instant.ofEpochMilli(event.at()).toString());
  }
}
