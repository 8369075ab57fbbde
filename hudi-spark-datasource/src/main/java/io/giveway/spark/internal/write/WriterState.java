package io.giveway.spark.internal.write;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.clustering.internal.guard.BeforeCommit;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Json;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hudi.exception.HoodieException;

/**
 * One writer's state in a table: the id of its latest batch, and whatever else its commits store. A
 * query's id names the writer, so a new checkpoint starts with an empty state.
 */
public final class WriterState {
  public static final String MARK = "giveway.stream.batch";

  private final String writer;
  private final String[] carried;
  private final String run = UUID.randomUUID().toString();

  /** Metadata keys with one of the {@code prefixes} are also carried from commit to commit. */
  public WriterState(String writer, String... prefixes) {
    this.writer = writer;
    this.carried = ArrayUtils.add(prefixes, "giveway.stream.");
  }

  public String writer() {
    return writer;
  }

  /** Returns the id of the latest batch in a state, or -1 before the first batch. */
  public static long mark(Map<String, String> state) {
    return parse(state).path("batch").asLong(-1);
  }

  /** Returns the state of the writer's latest commit, even if that commit is archived. */
  public Map<String, String> read(GuardedTable table, Timeline now) {
    return Settings.of(
            table
                .writerLog(writer)
                .newestActive(
                    now, metadata -> parse(metadata).path("query").asText().equals(writer))
                .or(() -> table.writerLog(writer).copy(now))
                .orElse(Map.of()))
        .under(carried);
  }

  /** Bars every earlier run of this writer from committing. */
  void claim(GuardedTable table) {
    table.locked(
        now -> {
          table.writerLog(writer).claim(run);
          return run;
        });
  }

  /** Throws if a later run has taken over. Call it under the table lock. */
  void confirm(GuardedTable table) {
    table.writerLog(writer).confirm(run);
  }

  /** Stores a batch's state in its commit. Fails if the latest batch id is above {@code most}. */
  BeforeCommit recording(Batch batch, long most) {
    return (table, now, instant, metadata) -> {
      confirm(table);
      Map<String, String> before = read(table, now);
      // On a remote store, the commit of an earlier try can take effect after it has thrown.
      if (mark(before) > most) {
        throw new HoodieException("An earlier try has committed batch " + batch.id());
      }
      Map<String, String> after = new TreeMap<>(batch.state().apply(before, metadata));
      after.put(MARK, Json.versioned().put("query", writer).put("batch", batch.id()).toString());
      after.forEach(metadata::addMetadata);
      table.writerLog(writer).intend(now, instant, after);
    };
  }

  private static JsonNode parse(Map<String, String> state) {
    return Json.parse(state.getOrDefault(MARK, ""));
  }
}
