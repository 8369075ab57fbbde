package io.giveway.clustering.internal.plans;

import io.giveway.clustering.internal.rewrite.RewrittenFiles;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.smallbatch.SmallBatchClient;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.table.InstantSchema;
import io.giveway.table.internal.table.WriterLog;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Map;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.table.HoodieSparkTable;

/** Commits a plan as Hudi's clustering does: to the metadata table, and then to the timeline. */
public final class HudiPlanCommitter implements PlanCommitter {
  private final GuardedTable table;
  private final SmallBatchClient client;
  private final long started = System.currentTimeMillis();

  public HudiPlanCommitter(GuardedTable table) {
    this.table = table;
    this.client = new SmallBatchClient(table.context(), table.config());
  }

  @Override
  public void commit(Timeline now, String plan, RewrittenFiles files) {
    HoodieReplaceCommitMetadata metadata = files.toCommit();
    HoodieSparkTable<Object> hudi = table.hudi(now);
    HoodieTableMetaClient metaClient = now.metaClient();
    // An older write may have added a column since the rewrite began.
    InstantSchema schema = InstantSchema.at(now, plan);
    // A partition's statistics cover younger writes too, which may have widened a column.
    (schema.internal().isPresent() ? schema : InstantSchema.newest(now)).addTo(metadata);
    carryCheckpoints(now, metadata);
    client.recordPlan(hudi, plan, metadata);
    schema.addTo(metadata);
    ProtocolStep.PLAN_INDEXED.reach(plan);
    table.confirmLock();
    ClusteringUtils.transitionClusteringOrReplaceInflightToComplete(
        false,
        now.find(plan).orElseThrow(),
        metadata,
        metaClient.getActiveTimeline(),
        done ->
            metaClient
                .getTableFormat()
                .commit(metadata, done, table.context(), metaClient, hudi.getViewManager()));
    client
        .getMetrics()
        .updateCommitMetrics(
            started,
            System.currentTimeMillis() - started,
            metadata,
            HoodieTimeline.CLUSTERING_ACTION);
  }

  @Override
  public void close() {
    client.close();
  }

  /** Hudi's tools seek a job's checkpoint on the active timeline, which may hold only plans. */
  private void carryCheckpoints(Timeline now, HoodieCommitMetadata metadata) {
    for (String writer : table.writers()) {
      WriterLog log = table.writerLog(writer);
      log.copy(now)
          .map(HudiPlanCommitter::checkpoint)
          .filter(own -> !own.isEmpty())
          .map(
              own ->
                  log.newestActive(now, write -> !checkpoint(write).isEmpty())
                      .map(HudiPlanCommitter::checkpoint)
                      .orElse(own))
          .ifPresent(newest -> newest.forEach(metadata::addMetadata));
    }
  }

  /** The keys of a commit that Hudi reads as a checkpoint. */
  private static Map<String, String> checkpoint(Map<String, String> commit) {
    return Settings.of(commit).under("streamer.checkpoint.", "deltastreamer.checkpoint.");
  }
}
