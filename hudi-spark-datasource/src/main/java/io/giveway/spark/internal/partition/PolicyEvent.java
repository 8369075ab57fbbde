package io.giveway.spark.internal.partition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.spark.PartitionEvent;
import io.giveway.table.internal.util.Json;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** A stored event as policies see it, with its table and partition values. */
record PolicyEvent(PartitionState.Event stored, String table, Map<String, String> values)
    implements PartitionEvent {
  @Override
  public String id() {
    return stored.id();
  }

  @Override
  public String partition() {
    return stored.partition();
  }

  @Override
  public boolean late() {
    return stored.late();
  }

  @Override
  public Optional<Instant> watermark() {
    return Optional.ofNullable(stored.watermark()).map(Instant::ofEpochMilli);
  }

  /** Returns the body of the HTTP request. Its fields are API. */
  JsonNode toJson() {
    ObjectNode json =
        Json.versioned().put("id", id()).put("table", table).put("partition", partition());
    values.forEach(json.putObject("values")::put);
    return json.put("late", late())
        .put("reason", stored.reason())
        .put("watermark", watermark().map(Instant::toString).orElse(null))
        .put("committedAt", Instant.ofEpochMilli(stored.at()).toString());
  }
}
