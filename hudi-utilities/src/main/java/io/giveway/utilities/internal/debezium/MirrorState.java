package io.giveway.utilities.internal.debezium;

import io.giveway.table.internal.util.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a mirror's commits carry from round to round.
 *
 * @param checkpoint the one that {@code highest} belongs to. Another job may have written since.
 * @param highest a place in the log that no stored row outranks
 * @param raised whether a stored row may have a later place than its event had
 * @param key the fields of the messages' keys
 * @param schema the database's columns, and the event that first had them
 * @param truncated when the table was last truncated
 * @param snapshotBegan when the snapshot began that is not checked yet; 0 if there is none
 * @param snapshotEnded whether its last row has been read
 */
record MirrorState(
    String checkpoint,
    LogPlace highest,
    boolean raised,
    List<String> key,
    EventFacts.@Nullable Run schema,
    EventTime truncated,
    long snapshotBegan,
    boolean snapshotEnded) {
  /** The key in a commit's metadata. */
  static final String KEY = "giveway.stream.mirror";

  static MirrorState of(Map<String, String> state) {
    String text = state.get(KEY);
    return text == null
        ? new MirrorState("", LogPlace.END, false, List.of(), null, EventTime.FIRST, 0, false)
        : Json.checked(Json.parse(text), MirrorState.class, "The state of the mirror");
  }

  String json() {
    return Json.versioned(this).toString();
  }
}
