package io.giveway.spark.internal.write;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.internal.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;

/**
 * All that it takes to commit a written instant, from any process.
 *
 * @param schema Hudi's write schema
 * @param baseline the latest commit when the write began, against which conflicts are judged
 * @param concurrent the instants that were pending then
 */
public record Staged(
    String instant,
    String action,
    WriteOperationType operation,
    String schema,
    Map<String, String> extra,
    Map<String, List<String>> replaced,
    List<HoodieWriteStat> stats,
    Optional<String> baseline,
    Set<String> concurrent) {

  /** By their fields: some of Hudi's setters refuse a null, and some getters have no setter. */
  private static final ObjectMapper STATS =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.ALL, JsonAutoDetect.Visibility.NONE)
          .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .setSerializationInclusion(JsonInclude.Include.NON_NULL)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  public ObjectNode toJson() {
    ObjectNode json =
        Json.object()
            .put("instant", instant)
            .put("action", action)
            .put("operation", operation.name())
            .put("schema", schema)
            .put("baseline", baseline.orElse(null));
    new TreeMap<>(extra).forEach(json.putObject("extra")::put);
    json.set("replaced", STATS.valueToTree(new TreeMap<>(replaced)));
    json.set("concurrent", STATS.valueToTree(new TreeSet<>(concurrent)));
    ArrayNode files = json.putArray("stats");
    stats.forEach(
        stat ->
            files
                .addObject()
                .put("log", stat instanceof HoodieDeltaWriteStat)
                .set("stat", STATS.valueToTree(stat)));
    return json;
  }

  public static Staged fromJson(JsonNode json) {
    List<HoodieWriteStat> stats = new ArrayList<>();
    for (JsonNode file : json.path("stats")) {
      Class<? extends HoodieWriteStat> type =
          file.path("log").asBoolean() ? HoodieDeltaWriteStat.class : HoodieWriteStat.class;
      stats.add(STATS.convertValue(file.path("stat"), type));
    }
    return new Staged(
        json.path("instant").asText(),
        json.path("action").asText(),
        WriteOperationType.valueOf(json.path("operation").asText()),
        json.path("schema").asText(),
        Json.texts(json.path("extra")),
        STATS.convertValue(
            json.path("replaced"), new TypeReference<Map<String, List<String>>>() {}),
        stats,
        Json.text(json, "baseline"),
        STATS.convertValue(json.path("concurrent"), new TypeReference<Set<String>>() {}));
  }
}
