package io.giveway.utilities.internal.debezium;

import io.giveway.table.internal.util.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state that a mirror stores in each commit for the next batch.
 *
 * @param checkpoint where {@code highest} was valid. Another job may have written since.
 * @param highest a log position that no stored row outranks
 * @param raised whether a stored row may have a higher log position than its event had
 * @param key the fields of the message keys
 * @param schema the database's columns, and the first event that had them
 * @param truncated when the table was last truncated
 * @param snapshotBegan the start time of the snapshot that is still to be checked; 0 if none
 * @param snapshotEnded whether the last row of that snapshot has been read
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
