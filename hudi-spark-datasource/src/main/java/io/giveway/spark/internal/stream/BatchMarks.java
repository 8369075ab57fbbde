package io.giveway.spark.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.clustering.internal.Json;
import io.giveway.clustering.internal.config.TableProperties;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Timeline;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.DataSourceWriteOptions;
import org.apache.hudi.HoodieStreamingSink;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.CommitUtils;
import org.apache.hudi.exception.HoodieIOException;

/**
 * Tells whether a batch is already in the table. Each commit carries the query's id and the
 * batch's, beside the stock sink's mark, so that a user can go back to that sink.
 */
final class BatchMarks {
  static final String KEY = "giveway.stream.batch";

  private static final String IDENTIFIER =
      "hoodie.datasource.write.streaming.checkpoint.identifier";

  private final HoodieEngineContext context;
  private final TableSetup setup;
  private final String query;
  private final Path checkpoint;

  BatchMarks(HoodieEngineContext context, TableSetup setup, String query, String checkpoint) {
    this.context = context;
    this.setup = setup;
    this.query = query;
    this.checkpoint = new Path(checkpoint);
  }

  String of(long batch) {
    return Json.versioned().put("query", query).put("batch", batch).toString();
  }

  boolean isCommitted(long batch) {
    if (new TableProperties(setup.path(), hadoop()).read().isEmpty()) {
      return false;
    }
    Timeline timeline = GuardedTable.open(context, setup).timeline();
    List<HoodieInstant> commits = new ArrayList<>(timeline.completed());
    Collections.reverse(commits);
    for (HoodieInstant commit : commits) {
      Map<String, String> metadata = timeline.metadata(commit).getExtraMetadata();
      String ours = metadata.get(KEY);
      if (ours != null) {
        JsonNode mark = Json.parse(ours.getBytes(UTF_8));
        if (mark.path("query").asText().equals(query)) {
          return mark.path("batch").asLong() >= batch;
        }
      } else if (stockMark(metadata).equals(Optional.of(batch))
          && wasLoggedBefore(batch, timeline, commit)) {
        return true;
      }
    }
    return false;
  }

  private Optional<Long> stockMark(Map<String, String> metadata) {
    String identifier =
        setup
            .settings()
            .text(IDENTIFIER)
            .orElse(DataSourceWriteOptions.STREAMING_CHECKPOINT_IDENTIFIER().defaultValue());
    return Optional.ofNullable(metadata.get(HoodieStreamingSink.SINK_CHECKPOINT_KEY()))
        .flatMap(mark -> CommitUtils.readCheckpointValue(mark, identifier).toJavaOptional())
        .map(Long::valueOf);
  }

  /**
   * The stock mark names no query. A commit that is older than this checkpoint's record of the
   * batch came from another query, which had a batch of the same number.
   */
  private boolean wasLoggedBefore(long batch, Timeline timeline, HoodieInstant commit) {
    try {
      Path offsets = new Path(checkpoint, "offsets/" + batch);
      long logged = offsets.getFileSystem(hadoop()).getFileStatus(offsets).getModificationTime();
      return logged <= timeline.writtenAt(commit).toEpochMilli();
    } catch (FileNotFoundException notLoggedYet) {
      return false;
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read the checkpoint in " + checkpoint, e);
    }
  }

  private Configuration hadoop() {
    return context.getStorageConf().unwrapAs(Configuration.class);
  }
}
