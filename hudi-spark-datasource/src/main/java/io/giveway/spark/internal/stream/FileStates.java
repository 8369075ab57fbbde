package io.giveway.spark.internal.stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.internal.Json;
import io.giveway.spark.internal.rolling.RollingState;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The file sink's states in the checkpoint. Each has a file of its own, and an older one is deleted
 * only once a newer one counts.
 */
record FileStates(CheckpointFolder folder) {
  /**
   * The sink after a batch.
   *
   * @param number counts up with each state, of which a batch can have several
   * @param partitions the state of partition commit
   */
  record State(long number, long batch, RollingState files, String partitions) {
    State next(RollingState nextFiles, String nextPartitions) {
      return new State(number + 1, batch, nextFiles, nextPartitions);
    }
  }

  /** The latest state whose batch Spark has completed. The oldest has always counted before. */
  Optional<State> restore(long completed) {
    List<State> states = names().stream().map(this::read).toList();
    Optional<State> oldest = states.stream().findFirst();
    return states.stream()
        .filter(state -> state.batch() <= completed)
        .reduce((a, b) -> b)
        .or(() -> oldest);
  }

  void save(State state) {
    ObjectNode json =
        Json.versioned()
            .put("number", state.number())
            .put("batch", state.batch())
            .put("partitions", state.partitions());
    folder.write(name(state), json.set("files", state.files().toJson()));
  }

  void keepOnly(State state) {
    names().stream().filter(name -> !name.equals(name(state))).forEach(folder::delete);
  }

  private State read(String name) {
    JsonNode json = folder.read(name);
    return new State(
        json.path("number").asLong(),
        json.path("batch").asLong(),
        RollingState.fromJson(json.path("files")),
        json.path("partitions").asText());
  }

  private List<String> names() {
    return folder.names().stream().filter(name -> name.matches("state-\\d+")).toList();
  }

  private static String name(State state) {
    return String.format(Locale.ROOT, "state-%018d", state.number());
  }
}
