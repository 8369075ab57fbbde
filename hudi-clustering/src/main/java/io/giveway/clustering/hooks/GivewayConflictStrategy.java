package io.giveway.clustering.hooks;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.guard.WriteCheck;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;
import java.util.stream.Stream;
import org.apache.hudi.client.transaction.ConcurrentOperation;
import org.apache.hudi.client.transaction.SimpleConcurrentFileWritesConflictResolutionStrategy;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.table.HoodieTable;

/**
 * Runs the write check under the table lock. Conflicts between two writes are left to Hudi.
 *
 * <p>Hudi passes the table and the commit's metadata only to {@code resolveConflict}. So this class
 * reports each write as conflicting with itself, and runs the check when it resolves that.
 */
public final class GivewayConflictStrategy
    extends SimpleConcurrentFileWritesConflictResolutionStrategy {

  @Override
  public Stream<HoodieInstant> getCandidateInstants(
      HoodieTableMetaClient metaClient, HoodieInstant current, Option<HoodieInstant> lastSeen) {
    if (ClusteringUtils.isClusteringInstant(
        metaClient.getActiveTimeline(), current, metaClient.getInstantGenerator())) {
      throw new GivewayException(
          "Plan %s of %s was run by Hudi's own clustering, which ignores reject markers, so its commit is refused. Run plans with io.giveway.utilities.HoodieClusteringJob."
              .formatted(current.requestedTime(), metaClient.getBasePath()));
    }
    // A log compaction needs no write check: it never shares a file group with a plan.
    return Stream.concat(
        Stream.of(current)
            .filter(own -> !own.getAction().equals(HoodieTimeline.LOG_COMPACTION_ACTION)),
        withoutPendingPlans(metaClient, super.getCandidateInstants(metaClient, current, lastSeen)));
  }

  /** Filters eagerly, because the write check may delete the timeline files of pending plans. */
  private static Stream<HoodieInstant> withoutPendingPlans(
      HoodieTableMetaClient metaClient, Stream<HoodieInstant> rivals) {
    Timeline now = new Timeline(metaClient);
    return rivals.filter(rival -> now.plan(rival.requestedTime()).isEmpty()).toList().stream();
  }

  @Override
  public boolean hasConflict(ConcurrentOperation write, ConcurrentOperation other) {
    if (isSame(write, other)) {
      return true;
    }
    return other.getOperationType() != WriteOperationType.CLUSTER
        && super.hasConflict(write, other);
  }

  @Override
  @SuppressWarnings("rawtypes") // Hudi's signature.
  public Option<HoodieCommitMetadata> resolveConflict(
      HoodieTable table, ConcurrentOperation write, ConcurrentOperation other) {
    if (!isSame(write, other)) {
      return super.resolveConflict(table, write, other);
    }
    String instant = write.getInstantTimestamp();
    HoodieCommitMetadata metadata = write.getCommitMetadataOption().get();
    new WriteCheck(new GuardedTable(table.getContext(), table.getConfig()))
        .run(new Timeline(table.getMetaClient()), instant, metadata);
    return write.getCommitMetadataOption();
  }

  /** Makes stock Hudi's clustering call this class too, so that its commit is refused. */
  @Override
  public boolean isPreCommitRequired() {
    return true;
  }

  private static boolean isSame(ConcurrentOperation write, ConcurrentOperation other) {
    return write.getInstantTimestamp().equals(other.getInstantTimestamp());
  }
}
