package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.write.WriterState;
import io.giveway.table.internal.table.WriterLog;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.utilities.internal.source.Position;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads and writes the source position in a table's commits, under the keys of Hudi's streamer. */
final class Checkpoints {
  /** The streamer's writer name. It is fixed because a table has only one streamer. */
  static final String WRITER = "streamer";

  private static final List<String> KEYS =
      List.of("streamer.checkpoint.key.v2", "deltastreamer.checkpoint.key");
  private static final List<String> RESET_KEYS =
      List.of("streamer.checkpoint.reset.key.v2", "deltastreamer.checkpoint.reset_key");

  /** The key of {@link Position#detail}, for every kind of source. */
  private static final String DETAIL = "giveway.stream.files";

  private static final List<String> IGNORE_KEYS = List.of("deltastreamer.checkpoint.ignore_key");

  /** The values of {@code --checkpoint} and {@code --ignore-checkpoint}. Each takes effect once. */
  record Flags(Optional<String> reset, Optional<String> ignore) {}

  /** The most recent values of the flags, from this run or an earlier one. */
  private final Flags applied;

  private Position position;
  private boolean unrecorded;

  /** {@code state} is the state in the latest commit of Giveway's streamer. */
  Checkpoints(Optional<GuardedTable> table, Map<String, String> state, Flags flags) {
    Map<String, String> latest = table.flatMap(Checkpoints::latest).orElse(Map.of());
    Optional<String> lastReset = first(latest, RESET_KEYS);
    Optional<String> lastIgnore = first(latest, IGNORE_KEYS);
    this.applied =
        new Flags(
            flags.reset().or(() -> lastReset).or(() -> first(state, RESET_KEYS)),
            flags.ignore().or(() -> lastIgnore).or(() -> first(state, IGNORE_KEYS)));
    boolean ignore = flags.ignore().isPresent() && !flags.ignore().equals(lastIgnore);
    boolean reset = flags.reset().isPresent() && !flags.reset().equals(lastReset);
    if (reset || ignore) {
      this.position = new Position(flags.reset().filter(unused -> reset), "");
    } else {
      Optional<String> checkpoint = first(latest, KEYS);
      boolean version1 = checkpoint.isPresent() && first(latest, KEYS.subList(0, 1)).isEmpty();
      this.position = new Position(checkpoint, state.getOrDefault(DETAIL, ""), version1);
    }
    this.unrecorded =
        reset || (!state.isEmpty() && !first(state, KEYS).equals(position.checkpoint()));
  }

  static WriterState writer() {
    return new WriterState(WRITER, "streamer.checkpoint.", "deltastreamer.checkpoint.");
  }

  Position position() {
    return position;
  }

  /** Returns whether a flag or Hudi's streamer moved the position since Giveway last stored it. */
  boolean isUnrecorded() {
    return unrecorded;
  }

  /** Puts a position into a commit's state. */
  void write(Position next, Map<String, String> state) {
    KEYS.forEach(key -> state.compute(key, (same, old) -> next.checkpoint().orElse(null)));
    if (next.version1()) {
      state.remove(KEYS.get(0));
    }
    RESET_KEYS.forEach(key -> state.compute(key, (same, old) -> applied.reset().orElse(null)));
    IGNORE_KEYS.forEach(key -> state.compute(key, (same, old) -> applied.ignore().orElse(null)));
    state.compute(DETAIL, (same, old) -> next.detail().isEmpty() ? null : next.detail());
  }

  void committed(Position next) {
    position = next;
    unrecorded = false;
  }

  /** Returns the metadata of the last commit with a position, by Giveway's or Hudi's streamer. */
  private static Optional<Map<String, String>> latest(GuardedTable table) {
    Timeline now = table.timeline();
    WriterLog log = table.writerLog(WRITER);
    Predicate<Map<String, String>> hasPosition = metadata -> first(metadata, KEYS).isPresent();
    return log.newestActive(now, hasPosition)
        .or(() -> log.newestArchived(now, hasPosition))
        .or(() -> log.copy(now));
  }

  private static Optional<String> first(Map<String, String> metadata, List<String> keys) {
    return keys.stream()
        .map(key -> metadata.getOrDefault(key, ""))
        .filter(value -> !value.isEmpty())
        .findFirst();
  }
}
