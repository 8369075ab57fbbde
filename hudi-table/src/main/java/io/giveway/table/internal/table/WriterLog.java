package io.giveway.table.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/**
 * What a table knows of one long-lived writer: which process it is, and the state that its latest
 * commit carried. The state's place is the commit's metadata. A copy is written here before each
 * commit, so that it can be found once that commit is archived, and counts only if it completed.
 */
public final class WriterLog {

  private static final String OWNER = "owner";

  private final Folder folder;
  private final String writer;

  public WriterLog(Folder folder, String writer) {
    this.folder = folder;
    this.writer = writer;
  }

  /** Under the lock. From now on, no earlier run of this writer can commit. */
  public void claim(String run) {
    note(OWNER, Json.versioned().put("writer", writer).put("run", run));
  }

  /** Under the lock. Throws if a later run has claimed the writer. */
  public void confirm(String run) {
    if (folder.modified(OWNER).isEmpty()) {
      claim(run); // The table is new.
    } else if (!folder.require(OWNER).path("run").asText().equals(run)) { // guard: fence
      String message =
          "Another process has taken over as writer %s of this table, so this one may not commit. Stop this one; run one process for each checkpoint, and one ingestion job for each table."
              .formatted(writer);
      GivewayException refusal = new GivewayException(message);
      refusal.initCause(new TakenOverException(message));
      throw refusal;
    }
  }

  /** Under the lock, just before the commit. Saves a copy, and keeps the last committed one. */
  public void intend(Timeline now, String instant, Map<String, String> state) {
    List<String> older = instants().stream().filter(time -> !time.equals(instant)).toList();
    if (older.size() > 1) {
      Optional<String> kept = older.stream().filter(now::hasCommitted).findFirst();
      older.stream().filter(time -> !kept.equals(Optional.of(time))).forEach(folder::delete);
    }
    ObjectNode content = Json.versioned();
    state.forEach(content.putObject("state")::put);
    folder.write(instant, content);
  }

  /** The extra metadata of the newest write on the active timeline that passes the test. */
  public static Optional<Map<String, String>> newest(
      Timeline now, Predicate<Map<String, String>> isOurs) {
    return newest(now.completed(), now::metadata, isOurs);
  }

  /**
   * The same, unless this writer has a newer commit in the archive: a savepoint keeps old ones
   * active.
   */
  public Optional<Map<String, String>> newestActive(
      Timeline now, Predicate<Map<String, String>> isOurs) {
    String archived =
        instants().stream()
            .filter(time -> now.find(time).isEmpty() && now.hasCommitted(time))
            .findFirst()
            .orElse("");
    return newest(
        now.completed().stream()
            .filter(commit -> commit.requestedTime().compareTo(archived) > 0)
            .toList(),
        now::metadata,
        isOurs);
  }

  /** The same in the archive, from this writer's latest copy on. Without a copy, in all of it. */
  public Optional<Map<String, String>> newestArchived(
      Timeline now, Predicate<Map<String, String>> isOurs) {
    HoodieTimeline archive = now.archiveFrom(committed(now).orElse("0"));
    return newest(archive.getInstants(), instant -> Timeline.metadata(archive, instant), isOurs);
  }

  /** The state of the writer's latest commit, from its copy. */
  public Optional<Map<String, String>> copy(Timeline now) {
    return committed(now)
        .map(
            instant ->
                Json.texts(
                    Json.checked(folder.require(instant), "The state of writer " + writer)
                        .path("state")));
  }

  /** A small record beside the state. One that is missing or torn has no fields. */
  public JsonNode note(String name) {
    return folder.read(name);
  }

  public void note(String name, JsonNode content) {
    folder.write(name, content);
  }

  public void forget(String name) {
    folder.delete(name);
  }

  public String pathOf(String name) {
    return folder.file(name).toString();
  }

  private Optional<String> committed(Timeline now) {
    return instants().stream().filter(now::hasCommitted).findFirst();
  }

  /** The newest first. */
  private List<String> instants() {
    return folder.names().stream()
        .filter(name -> name.matches("\\d+"))
        .sorted(Comparator.reverseOrder())
        .toList();
  }

  /** Table services may carry a copy of older metadata, and are passed over. */
  private static Optional<Map<String, String>> newest(
      List<HoodieInstant> oldestFirst,
      Function<HoodieInstant, HoodieCommitMetadata> read,
      Predicate<Map<String, String>> isOurs) {
    for (int i = oldestFirst.size() - 1; i >= 0; i--) {
      HoodieCommitMetadata commit = read.apply(oldestFirst.get(i));
      if (!Timeline.isTableService(commit) && isOurs.test(commit.getExtraMetadata())) {
        return Optional.of(commit.getExtraMetadata());
      }
    }
    return Optional.empty();
  }
}
