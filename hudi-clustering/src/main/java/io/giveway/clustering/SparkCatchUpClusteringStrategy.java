package io.giveway.clustering;

import io.giveway.clustering.internal.config.ClustersBy;
import io.giveway.clustering.internal.strategy.catchup.CatchUp;
import java.util.Set;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.table.HoodieTable;

/**
 * Clusters files even while writes keep updating them.
 *
 * <p>Clustering first sorts the files with no plan on the timeline, so no write can conflict with
 * it. It then applies the changes that writes have made in the meantime, and commits the sorted
 * files under a short-lived plan while writers pause. A write waits for at most {@code
 * hoodie.giveway.turns.max.pause.ms}. After that the write proceeds, the plan gives way (it is
 * rolled back), and the sorted files are kept for the next attempt.
 *
 * <p>To use this strategy, name it in {@code hoodie.clustering.updates.strategy}. You may also
 * extend it, as described in {@link SparkRejectClusteringStrategy}; a subclass catches up too.
 */
@SuppressWarnings("rawtypes") // Hudi finds the constructor by its raw HoodieTable parameter.
@ClustersBy(CatchUp.class)
public class SparkCatchUpClusteringStrategy<T> extends SparkRejectClusteringStrategy<T> {
  private static final long serialVersionUID = 1L;

  public SparkCatchUpClusteringStrategy(
      HoodieEngineContext engineContext,
      HoodieTable table,
      Set<HoodieFileGroupId> fileGroupsInPendingClustering) {
    super(engineContext, table, fileGroupsInPendingClustering);
  }
}
