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
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.CommitUtils;
import org.apache.hudi.exception.HoodieIOException;

/** Tells whether stock Hudi's sink committed a batch before the query moved to Giveway's sink. */
public record StockMarks(GuardedTable table, Path checkpoint) {
  public boolean isCommitted(long batch) {
    Timeline timeline = table.timeline();
    return timeline.completed().stream()
        .anyMatch(
            commit ->
                stockMark(timeline.metadata(commit).getExtraMetadata()).equals(Optional.of(batch))
                    && wasLoggedBefore(batch, timeline, commit));
  }

  /**
   * Returns the stock sink's batch id. Ignores Giveway's commits, which store that id too so that a
   * user can switch back.
   */
  private Optional<Long> stockMark(Map<String, String> metadata) {
    ConfigProperty<String> option = DataSourceWriteOptions.STREAMING_CHECKPOINT_IDENTIFIER();
    String identifier = table.settings().text(option.key()).orElse(option.defaultValue());
    return Optional.ofNullable(metadata.get(HoodieStreamingSink.SINK_CHECKPOINT_KEY()))
        .filter(mark -> !metadata.containsKey(WriterState.MARK))
        .flatMap(mark -> CommitUtils.readCheckpointValue(mark, identifier).toJavaOptional())
        .map(Long::valueOf);
  }

  /**
   * The stock sink's batch id names no query. A commit that is older than this checkpoint's offset
   * file for the batch came from another query, which had a batch with the same id.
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
