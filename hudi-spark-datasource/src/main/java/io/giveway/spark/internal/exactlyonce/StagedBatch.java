package io.giveway.spark.internal.exactlyonce;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.table.internal.adapter.batch.StagedCommit;
import io.giveway.table.internal.util.Json;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** What the checkpoint stores about a batch that is staged but not yet published. */
record StagedBatch(
    long batch, StagedCommit commit, SavedBatchRows.Manifest rows, EventTimes times) {
  private static final ObjectMapper MAPPER =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  JsonNode toJson() {
    ObjectNode json = Json.versioned().put("batch", batch).put("rowSchema", rows.schema().json());
    new TreeMap<>(rows.files()).forEach(json.putObject("rowFiles")::put);
    new TreeMap<>(times.greatest()).forEach(json.putObject("eventTimes")::put);
    return json.set("commit", MAPPER.valueToTree(commit));
  }

  static StagedBatch fromJson(JsonNode json) {
    return new StagedBatch(
        json.path("batch").asLong(),
        MAPPER.convertValue(json.path("commit"), StagedCommit.class),
        new SavedBatchRows.Manifest(
            (StructType) DataType.fromJson(json.path("rowSchema").asText()),
            Json.numbers(json.path("rowFiles"))),
        new EventTimes(Json.numbers(json.path("eventTimes")), Set.of()));
  }
}
