package io.giveway.clustering.internal.guard;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.protocol.Reaper;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.StoredSettings;
import io.giveway.table.internal.adapter.smallbatch.SmallBatchClient;
import io.giveway.table.internal.metadata.MetadataCommit;
import io.giveway.table.internal.shim.JobPriority;
import io.giveway.table.internal.timeline.Timeline;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieCleaningPolicy;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.util.CompactionUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;

/**
 * Runs what Hudi does around each commit and a write to a warm table skips: metadata table
 * compaction, cleaning and archiving. Each runs only if the timeline shows that it may have work.
 */
public record Housekeeping(HoodieEngineContext context, TableSetup setup) {
  private static final int MAX_COMMITS_BETWEEN = 5;

  /** Returns the commits between two runs. Files are kept at most 50% longer than configured. */
  public static int interval(HoodieWriteConfig config) {
    int commits = Math.min(MAX_COMMITS_BETWEEN, config.getMetadataCompactDeltaCommitMax());
    int kept =
        config.getCleanerPolicy() == HoodieCleaningPolicy.KEEP_LATEST_FILE_VERSIONS
            ? config.getCleanerFileVersionsRetained()
            : config.getCleanerCommitsRetained();
    return Math.max(1, Math.min(commits, kept / 2));
  }

  /** Runs whatever is due. Pass a copy of the writes' configuration, because it is modified. */
  public void run(HoodieWriteConfig config) {
    Timeline now = new GuardedTable(context, config).timeline();
    int commits = now.completed().size();
    boolean compact = config.isMetadataTableEnabled() && metadataIsDue(config, now);
    boolean clean =
        config.isAutoClean()
            && (config.getCleanerPolicy() != HoodieCleaningPolicy.KEEP_LATEST_COMMITS
                || commits > config.getCleanerCommitsRetained()
                || !now.metaClient().getActiveTimeline().getCleanerTimeline().empty());
    boolean archive = config.isAutoArchive() && commits > config.getMinCommitsToKeep();
    if (!compact && !clean && !archive) {
      return;
    }
    try (SmallBatchClient client = new SmallBatchClient(context, config)) {
      Retention.start(client);
      if (compact) {
        client.initTable(WriteOperationType.UNKNOWN, Option.empty());
      }
      if (clean) {
        client.clean();
      }
      if (archive && commits > config.getMaxCommitsToKeep()) {
        // The archiver takes the lock itself, so its job priority has to be raised here.
        JobPriority.urgently(
            context,
            () -> {
              client.archive();
              return true;
            });
        new Reaper(GuardedTable.open(context, setup)).reap();
      }
    }
  }

  private static boolean metadataIsDue(HoodieWriteConfig config, Timeline now) {
    if (!now.metaClient().getTableConfig().isMetadataTableAvailable()) {
      return false;
    }
    HoodieActiveTimeline timeline = MetadataCommit.open(now.metaClient()).getActiveTimeline();
    int sinceCompaction =
        CompactionUtils.getCompletedDeltaCommitsSinceLatestCompaction(timeline)
            .map(deltas -> deltas.getLeft().countInstants())
            .orElse(0);
    return sinceCompaction >= config.getMetadataCompactDeltaCommitMax()
        || !timeline.filterPendingCompactionTimeline().empty()
        || config.isLogCompactionEnabledOnMetadata()
        || !StoredSettings.compactsMetadataByCommits(config);
  }
}
