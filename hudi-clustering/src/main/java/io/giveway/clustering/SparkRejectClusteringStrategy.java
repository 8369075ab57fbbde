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
 * The default strategy, in which clustering gives way to writes. A write that touches a file group
 * of a pending clustering plan rejects the plan and continues. The plan is then rolled back.
 *
 * <p>To use this strategy, name it in {@code hoodie.clustering.updates.strategy}.
 *
 * <p>To write your own strategy, extend this class, {@link SparkCatchUpClusteringStrategy} or
 * {@link SparkTakeTurnsStrategy}, and name your class in that option. Your class must be public,
 * with a public constructor that has the same parameters as this one. It may override {@link
 * #resolve} and {@link #validateClustering}. No override can let a plan commit over a write,
 * because Giveway always runs its own last check under the table lock.
 *
 * <p>Instances are short-lived and run on the driver, sometimes under the table lock. Keep no state
 * in them, and return quickly.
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

  /** Handles the write's conflicts after Hudi's index lookup. Returns the records unchanged. */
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
   * Decides whether the write or the plan wins a conflict. By default the write wins.
   *
   * <p>Giveway calls this method after the write's index lookup, and again just before the write
   * commits. {@link Resolution#WRITE_FAILS} is ignored if the plan is dead or already rejected.
   */
  @Override
  public Resolution resolve(Conflict conflict) {
    return Resolution.CLUSTERING_GIVES_WAY;
  }

  /**
   * Checks whether a plan may proceed. Giveway calls this method before it runs the plan, and again
   * before it commits the plan. By default it throws if a write has rejected the plan.
   *
   * @param plan the instant time of the plan
   * @throws ClusteringRejectedException to make the plan give way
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
