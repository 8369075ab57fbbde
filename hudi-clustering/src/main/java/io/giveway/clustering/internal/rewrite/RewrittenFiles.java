package io.giveway.clustering.internal.rewrite;

import io.giveway.table.internal.timeline.Timeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;

/**
 * The files that a rewrite wrote, and those that they replace.
 *
 * @param replaced file ids, by partition
 * @param isOutdated whether readers of the table at that moment would misread the new files'
 *     columns
 */
public record RewrittenFiles(
    List<HoodieWriteStat> written,
    Map<String, List<String>> replaced,
    Predicate<Timeline> isOutdated) {
  public HoodieReplaceCommitMetadata toCommit() {
    HoodieReplaceCommitMetadata commit = new HoodieReplaceCommitMetadata();
    written.forEach(file -> commit.addWriteStat(file.getPartitionPath(), file));
    commit.setPartitionToReplaceFileIds(new HashMap<>(replaced)); // Hudi looks for a null key.
    commit.setOperationType(WriteOperationType.CLUSTER);
    return commit;
  }
}
