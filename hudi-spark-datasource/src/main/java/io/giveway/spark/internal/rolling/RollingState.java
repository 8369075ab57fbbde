package io.giveway.spark.internal.rolling;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.internal.Json;
import io.giveway.spark.files.FileState;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The unpublished files under a folder, as of one batch.
 *
 * @param rolled the files that are complete, and are to be published
 */
public record RollingState(String folder, List<Open> open, List<FileState> rolled)
    implements Serializable {
  /**
   * A file that the next batch may append to. Times are epoch milliseconds.
   *
   * @param slot the number of the Spark partition whose task may do that
   * @param partition its folder, relative to the output's; or empty text
   */
  public record Open(int slot, String partition, long opened, long written, FileState file)
      implements Serializable {}

  public static RollingState empty(String folder) {
    return new RollingState(folder, List.of(), List.of());
  }

  public static RollingState fromJson(JsonNode stored) {
    JsonNode json = Json.checked(stored, "The state of rolling files");
    List<Open> open = new ArrayList<>();
    for (JsonNode one : json.path("open")) {
      open.add(
          new Open(
              one.path("slot").asInt(),
              one.path("partition").asText(),
              one.path("opened").asLong(),
              one.path("written").asLong(),
              file(one.path("file"))));
    }
    List<FileState> rolled = new ArrayList<>();
    json.path("rolled").forEach(one -> rolled.add(file(one)));
    return new RollingState(json.path("folder").asText(), open, rolled);
  }

  public JsonNode toJson() {
    ObjectNode json = Json.versioned().put("folder", folder);
    ArrayNode openList = json.putArray("open");
    open.forEach(
        one ->
            openList
                .addObject()
                .put("slot", one.slot())
                .put("partition", one.partition())
                .put("opened", one.opened())
                .put("written", one.written())
                .set("file", Json.parse(one.file().toBytes())));
    ArrayNode rolledList = json.putArray("rolled");
    rolled.forEach(file -> rolledList.add(Json.parse(file.toBytes())));
    return json;
  }

  /** The state in which these open files are complete too. */
  public RollingState roll(Predicate<Open> due) {
    return new RollingState(
        folder,
        open.stream().filter(due.negate()).toList(),
        Stream.concat(rolled.stream(), open.stream().filter(due).map(Open::file)).toList());
  }

  public RollingState rollAll() {
    return roll(file -> true);
  }

  public List<FileState> files() {
    return rollAll().rolled();
  }

  private static FileState file(JsonNode json) {
    return FileState.fromBytes(Json.bytes(json));
  }
}
