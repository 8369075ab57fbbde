package io.giveway.clustering;

import io.giveway.clustering.internal.config.ClustersBy;
import io.giveway.clustering.internal.guard.WriteAttempt;
import io.giveway.clustering.internal.protocol.PlanConflicts;
import io.giveway.clustering.internal.state.RejectMarker;
import io.giveway.clustering.internal.strategy.giveway.GiveWay;
import io.giveway.clustering.internal.table.ConflictHooks;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.UpdateStrategyBase;
import io.giveway.table.internal.runtime.ProtocolStep;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.table.HoodieTable;

/**
 * Ingestion wins: a write that touches a pending plan marks it as rejected and goes on.
 *
 * <p>Name this class, or one that extends it, in {@code hoodie.clustering.updates.strategy}. A
 * subclass needs a public constructor with the same parameters. It may override {@link #resolve}
 * and {@link #validateClustering}; no override can let a plan commit over a write, because the
 * plan's gate runs as well. Instances are short-lived and run on the driver, some of them under the
 * table lock, so keep no state and answer quickly.
 */
@SuppressWarnings("rawtypes") // Hudi finds the constructor by its raw HoodieTable parameter.
@ClustersBy(GiveWay.class)
public class SparkRejectClusteringStrategy<T> extends UpdateStrategyBase<T>
    implements ConflictHooks {
  private static final long serialVersionUID = 1L;

  public SparkRejectClusteringStrategy(
      HoodieEngineContext engineContext,
      HoodieTable table,
      Set<HoodieFileGroupId> fileGroupsInPendingClustering) {
    super(engineContext, table, fileGroupsInPendingClustering);
  }

  /** Called by Hudi after the index lookup. Leaves the records as they are. */
  @Override
  public final Pair<HoodieData<HoodieRecord<T>>, Set<HoodieFileGroupId>> handleUpdate(
      HoodieData<HoodieRecord<T>> taggedRecords) {
    String write = WriteAttempt.require(table.getConfig()).instant();
    Set<HoodieFileGroupId> updated = new HashSet<>(getGroupIdsWithUpdate(taggedRecords));
    ProtocolStep.WRITE_LOOKED_UP.reach(write);
    GuardedTable guarded = guarded();
    new PlanConflicts(guarded, () -> this).settle(guarded.timeline(), write, updated::contains);
    // Hudi would roll back the plans of any file group that is returned here.
    return Pair.of(taggedRecords, Set.of());
  }

  /**
   * Decides who gives way. It is asked after the write's index lookup and again just before its
   * commit. The answer counts only for a plan that can still commit.
   */
  @Override
  public Resolution resolve(Conflict conflict) {
    return Resolution.CLUSTERING_GIVES_WAY;
  }

  /**
   * Runs before a plan is executed, and again before it commits.
   *
   * @param plan the instant time of the plan
   * @throws ClusteringRejectedException if the plan must give way: here, if it has either marker
   */
  @Override
  public void validateClustering(String plan) {
    Optional<RejectMarker> marker = guarded().markers().find(plan);
    if (marker.isPresent()) {
      throw new ClusteringRejectedException(marker.get().describe());
    }
  }

  private GuardedTable guarded() {
    return new GuardedTable(engineContext, table.getConfig());
  }
}
