package io.giveway.table.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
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
 * Stores which process runs a long-lived writer, and the state of the writer's latest commit. The
 * state itself is in the commit's metadata. A copy is saved here before each commit, so that it can
 * be found after the commit is archived. A copy counts only if its commit completed.
 */
public record WriterLog(Folder folder, String writer) {
  private static final String OWNER = "owner";

  /** Stops all earlier runs of this writer from committing. Call it under the lock. */
  public void claim(String run) {
    note(OWNER, Json.versioned().put("writer", writer).put("run", run));
  }

  /** Throws if a later run has claimed the writer. Call it under the lock. */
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

  /**
   * Saves a copy of the state, and keeps the last committed copy. Call it under the lock, just
   * before the commit.
   */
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

  /**
   * Returns the extra metadata of the newest active write that passes the test. It skips commits
   * older than this writer's newest archived commit, which a savepoint can keep active.
   */
  public Optional<Map<String, String>> newestActive(
      Timeline now, Predicate<Map<String, String>> wanted) {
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
        wanted);
  }

  /** Searches the archive from this writer's latest copy on, or all of it if there is no copy. */
  public Optional<Map<String, String>> newestArchived(
      Timeline now, Predicate<Map<String, String>> wanted) {
    HoodieTimeline archive = now.archiveFrom(committed(now).orElse("0"));
    return newest(archive.getInstants(), instant -> Timeline.metadata(archive, instant), wanted);
  }

  /** Returns the state of the writer's latest commit, from its copy. */
  public Optional<Map<String, String>> copy(Timeline now) {
    return committed(now)
        .map(
            instant ->
                Json.texts(
                    Json.checked(folder.require(instant), "The state of writer " + writer)
                        .path("state")));
  }

  /** Reads a status file of this writer. A missing or incomplete file has no fields. */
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

  /** Returns the instants that have a copy, newest first. */
  private List<String> instants() {
    return folder.names().stream()
        .filter(name -> name.matches("\\d+"))
        .sorted(Comparator.reverseOrder())
        .toList();
  }

  /** Skips table services, which may carry a copy of older metadata. */
  private static Optional<Map<String, String>> newest(
      List<HoodieInstant> oldestFirst,
      Function<HoodieInstant, HoodieCommitMetadata> read,
      Predicate<Map<String, String>> wanted) {
    for (HoodieInstant instant : Lists.reverse(oldestFirst)) {
      HoodieCommitMetadata commit = read.apply(instant);
      if (!Timeline.isTableService(commit) && wanted.test(commit.getExtraMetadata())) {
        return Optional.of(commit.getExtraMetadata());
      }
    }
    return Optional.empty();
  }
}
