package io.giveway.spark.internal.filesink;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.query.CheckpointFolder;
import io.giveway.spark.internal.rolling.RollingState;
import io.giveway.table.internal.util.Json;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/**
 * Stores the file sink's states in the checkpoint, one file per state. An older state is deleted
 * only once the batch of a newer state is complete.
 */
record FileStates(CheckpointFolder folder, String run) {
  /** The name prefix of the empty file that identifies the only run that may write. */
  private static final String CLAIM = "owner-";

  /**
   * The state of the sink after a batch.
   *
   * @param number increases with each state; one batch can have several states
   * @param partitions the state of partition commit
   */
  record State(long number, long batch, RollingState files, String partitions) {
    State next(RollingState nextFiles, String nextPartitions) {
      return new State(number + 1, batch, nextFiles, nextPartitions);
    }
  }

  /** Claims the folder, so that an earlier run of the query that is still alive cannot write. */
  static FileStates claim(CheckpointFolder folder) {
    FileStates states = new FileStates(folder, CLAIM + UUID.randomUUID());
    folder.names().stream().filter(name -> name.startsWith(CLAIM)).forEach(folder::delete);
    folder.touch(states.run);
    return states;
  }

  /** Returns the latest state whose batch Spark has completed. The oldest always qualifies. */
  Optional<State> restore(long completed) {
    List<State> states = names().stream().map(this::read).toList();
    Optional<State> oldest = states.stream().findFirst();
    Optional<State> restored =
        states.stream()
            .filter(state -> state.batch() <= completed)
            .reduce((a, b) -> b)
            .or(() -> oldest);
    if (restored.filter(state -> state.batch() < completed).isPresent()) {
      throw new GivewayException(
          ("Batch %d is in the checkpoint, but the sink's state reaches only batch %d: two drivers ran at once, or another sink has used the checkpoint."
                  + " To have the source replay the rest, delete the later files of commits and offsets in %s.")
              .formatted(completed, restored.orElseThrow().batch(), folder.path().getParent()));
    }
    return restored;
  }

  void save(State state) {
    requireClaim();
    folder.write(name(state), Json.versioned(state).set("files", state.files().toJson()));
    requireClaim();
  }

  void keepOnly(State state) {
    List<String> names = names();
    requireClaim();
    names.stream().filter(name -> !name.equals(name(state))).forEach(folder::delete);
  }

  private void requireClaim() {
    if (!folder.names().contains(run)) { // guard: files-fence
      throw new GivewayException(
          "Another process has taken over the checkpoint in %s. Stop this process; run only one process for each checkpoint."
              .formatted(folder.path().getParent()));
    }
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
