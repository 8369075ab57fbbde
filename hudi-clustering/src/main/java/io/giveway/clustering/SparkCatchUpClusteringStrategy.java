package io.giveway.clustering;

import io.giveway.clustering.internal.config.ClustersBy;
import io.giveway.clustering.internal.strategy.catchup.CatchUp;
import java.util.Set;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.table.HoodieTable;

/**
 * For files that are being updated. Clustering sorts them with no plan on the timeline, catches the
 * sorted files up with the writes, and commits them under a short plan between two writes. A write
 * waits for that plan for at most {@code hoodie.giveway.turns.max.pause.ms}. Past that, the plan
 * gives way like any other, and the sorted files are kept for the next try.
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
