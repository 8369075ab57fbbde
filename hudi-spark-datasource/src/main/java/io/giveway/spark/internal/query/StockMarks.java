package io.giveway.spark.internal.query;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.write.WriterState;
import io.giveway.table.internal.timeline.Timeline;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.DataSourceWriteOptions;
import org.apache.hudi.HoodieStreamingSink;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.CommitUtils;
import org.apache.hudi.exception.HoodieIOException;

/** Tells whether Hudi's own sink has committed a batch, before the query came to Giveway's. */
public record StockMarks(GuardedTable table, Path checkpoint) {
  private static final String IDENTIFIER =
      "hoodie.datasource.write.streaming.checkpoint.identifier";

  public boolean isCommitted(long batch) {
    Timeline timeline = table.timeline();
    return timeline.completed().stream()
        .anyMatch(
            commit ->
                stockMark(timeline.metadata(commit).getExtraMetadata()).equals(Optional.of(batch))
                    && wasLoggedBefore(batch, timeline, commit));
  }

  /** Skips Giveway's commits, which carry the stock mark too so that a user can go back. */
  private Optional<Long> stockMark(Map<String, String> metadata) {
    String identifier =
        table
            .settings()
            .text(IDENTIFIER)
            .orElse(DataSourceWriteOptions.STREAMING_CHECKPOINT_IDENTIFIER().defaultValue());
    return Optional.ofNullable(metadata.get(HoodieStreamingSink.SINK_CHECKPOINT_KEY()))
        .filter(mark -> !metadata.containsKey(WriterState.MARK))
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
      Configuration hadoop = table.hadoop();
      long logged = offsets.getFileSystem(hadoop).getFileStatus(offsets).getModificationTime();
      return logged <= timeline.writtenAt(commit).toEpochMilli();
    } catch (FileNotFoundException notLoggedYet) {
      return false;
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read the checkpoint in " + checkpoint, e);
    }
  }
}
