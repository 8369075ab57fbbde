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

/** The position in a table's commits, under the stock streamer's keys. */
final class Checkpoints {
  /** The name under which the streamer writes. A table has one. */
  static final String WRITER = "streamer";

  private static final List<String> KEYS =
      List.of("streamer.checkpoint.key.v2", "deltastreamer.checkpoint.key");
  private static final List<String> RESET_KEYS =
      List.of("streamer.checkpoint.reset.key.v2", "deltastreamer.checkpoint.reset_key");

  /** The key of {@link Position#detail}, for every kind of source. */
  private static final String DETAIL = "giveway.stream.files";

  private static final String IGNORE_KEY = "deltastreamer.checkpoint.ignore_key";

  /** The values of {@code --checkpoint} and {@code --ignore-checkpoint}. Each takes effect once. */
  record Flags(Optional<String> reset, Optional<String> ignore) {}

  /** The latest that were given, also by an earlier run. */
  private final Flags applied;

  private Position position;
  private boolean unrecorded;

  /** {@code state} is that of our latest commit. */
  Checkpoints(Optional<GuardedTable> table, Map<String, String> state, Flags flags) {
    Map<String, String> latest = table.flatMap(Checkpoints::latest).orElse(Map.of());
    this.applied =
        new Flags(
            flags.reset().or(() -> first(latest, RESET_KEYS)).or(() -> first(state, RESET_KEYS)),
            flags
                .ignore()
                .or(() -> first(latest, List.of(IGNORE_KEY)))
                .or(() -> first(state, List.of(IGNORE_KEY))));
    boolean ignore =
        flags.ignore().isPresent() && !flags.ignore().equals(first(latest, List.of(IGNORE_KEY)));
    boolean reset = flags.reset().isPresent() && !flags.reset().equals(first(latest, RESET_KEYS));
    if (reset || ignore) {
      this.position = new Position(flags.reset().filter(unused -> reset), "");
    } else {
      this.position =
          new Position(
              first(latest, KEYS),
              state.getOrDefault(DETAIL, ""),
              first(latest, KEYS.subList(0, 1)).isEmpty() && first(latest, KEYS).isPresent());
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

  /** Whether the flag or the stock streamer has moved the position, and our own state is behind. */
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
    state.compute(IGNORE_KEY, (same, old) -> applied.ignore().orElse(null));
    state.compute(DETAIL, (same, old) -> next.detail().isEmpty() ? null : next.detail());
  }

  void committed(Position next) {
    position = next;
    unrecorded = false;
  }

  /** Of whichever streamer wrote last, ours or Hudi's. */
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
