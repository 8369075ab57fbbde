package io.giveway.spark.internal.partition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.internal.Json;
import io.giveway.spark.PartitionEvent;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** An event as policies see it. */
record Notice(PartitionState.Event event, String table, Map<String, String> values)
    implements PartitionEvent {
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
    ObjectNode json =
        Json.versioned().put("id", id()).put("table", table).put("partition", partition());
    values.forEach(json.putObject("values")::put);
    return json.put("late", late())
        .put("reason", event.reason())
        .put("watermark", watermark().map(Instant::toString).orElse(null))
        .put("committedAt", Instant.ofEpochMilli(event.at()).toString());
  }
}
