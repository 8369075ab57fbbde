package io.giveway.spark.internal.stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.internal.Json;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.spark.internal.write.Staged;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** What the checkpoint holds of a batch between its staging and its publishing. */
record StagedBatch(long batch, Staged commit, KeptRows.Manifest rows, EventTimes times) {
  JsonNode toJson() {
    ObjectNode json = Json.versioned().put("batch", batch).put("rowSchema", rows.schema().json());
    new TreeMap<>(rows.files()).forEach(json.putObject("rowFiles")::put);
    new TreeMap<>(times.greatest()).forEach(json.putObject("eventTimes")::put);
    return json.set("commit", commit.toJson());
  }

  static StagedBatch fromJson(JsonNode json) {
    return new StagedBatch(
        json.path("batch").asLong(),
        Staged.fromJson(json.path("commit")),
        new KeptRows.Manifest(
            (StructType) DataType.fromJson(json.path("rowSchema").asText()),
            Json.numbers(json.path("rowFiles"))),
        new EventTimes(Json.numbers(json.path("eventTimes")), Set.of()));
  }
}
