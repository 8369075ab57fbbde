package io.giveway.spark.internal.rolling;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.spark.files.FileState;
import io.giveway.table.internal.util.Json;
import java.io.Serializable;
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
   * @param slot the number of the Spark partition whose task may append to it
   * @param partition its folder, relative to the output folder, or an empty string
   */
  public record Open(int slot, String partition, long opened, long written, FileState file)
      implements Serializable {}

  public static RollingState empty(String folder) {
    return new RollingState(folder, List.of(), List.of());
  }

  public static RollingState fromJson(JsonNode stored) {
    return Json.checked(stored, RollingState.class, "The state of rolling files");
  }

  public JsonNode toJson() {
    return Json.versioned(this);
  }

  /** Returns a state in which the open files that are due are rolled too. */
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
}
