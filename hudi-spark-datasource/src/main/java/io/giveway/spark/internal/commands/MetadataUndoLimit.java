package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.metadata.MetadataCommit;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.metadata.MetadataPartitionType;

/**
 * Checks that the metadata table can follow a rollback or restore. Hudi finds out only after it has
 * deleted the files, and leaves a pending instant that makes every later write fail.
 */
record MetadataUndoLimit(Timeline now) {
  /** Keeps Hudi from compacting the metadata table at the start of the command. */
  private static final Map<String, String> NO_COMPACTION =
      Map.of(
          HoodieMetadataConfig.COMPACT_NUM_DELTA_COMMITS.key(), String.valueOf(Integer.MAX_VALUE));

  /** Returns the options for a rollback. Throws if the metadata table has compacted the commit. */
  Map<String, String> forRollback(String commit) {
    boolean compacted =
        metadata()
            .map(HoodieTableMetaClient::getActiveTimeline)
            .filter(timeline -> isCompacted(timeline, commit))
            .isPresent();
    if (compacted) { // guard: compacted-metadata
      throw new GivewayException(
          "Commit %s was not rolled back, because the metadata table has been compacted since. Run CALL delete_metadata_table, and repeat this call with hoodie.metadata.enable=false. The next write rebuilds the metadata table."
              .formatted(commit));
    }
    return NO_COMPACTION;
  }

  /** Returns the options for a restore. Past the limit, they have the metadata table deleted. */
  Map<String, String> forRestore(String savepoint) {
    return metadata().filter(table -> reaches(table, savepoint)).isPresent()
        ? NO_COMPACTION
        : Map.of(HoodieMetadataConfig.ENABLE.key(), "false");
  }

  /**
   * Returns whether the metadata table reaches back to the savepoint. If the timeline shows that it
   * does not, Hudi deletes the metadata table itself, but in table version 6 rebuilds it too soon.
   */
  private static boolean reaches(HoodieTableMetaClient metadata, String savepoint) {
    Option<HoodieInstant> compaction =
        metadata.getCommitTimeline().filterCompletedInstants().firstInstant();
    if (metadata.getCommitsTimeline().isBeforeTimelineStarts(savepoint)
        || (compaction.isPresent() && compaction.get().requestedTime().compareTo(savepoint) >= 0)) {
      return false;
    }
    try (HoodieTableFileSystemView view =
        HoodieTableMetadataUtil.getFileSystemViewForMetadataTable(metadata)) {
      return view.getAllFileSlices(MetadataPartitionType.FILES.getPartitionPath())
          .anyMatch(slice -> slice.getBaseInstantTime().compareTo(savepoint) <= 0);
    }
  }

  /** A compaction holds the commits that had completed when it was requested. */
  private static boolean isCompacted(HoodieTimeline metadata, String commit) {
    String completed =
        metadata
            .filterCompletedInstants()
            .getInstantsAsStream()
            .filter(instant -> instant.requestedTime().equals(commit))
            .map(HoodieInstant::getCompletionTime)
            .findFirst()
            .orElse(commit);
    return metadata
        .getCommitAndReplaceTimeline()
        .getInstantsAsStream()
        .anyMatch(compaction -> compaction.requestedTime().compareTo(completed) >= 0);
  }

  private Optional<HoodieTableMetaClient> metadata() {
    return Optional.of(now.metaClient())
        .filter(table -> table.getTableConfig().isMetadataTableAvailable())
        .map(MetadataCommit::open);
  }
}
