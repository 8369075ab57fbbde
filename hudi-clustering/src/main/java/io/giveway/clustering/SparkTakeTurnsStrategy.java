package io.giveway.clustering;

import io.giveway.clustering.internal.config.ClustersBy;
import io.giveway.clustering.internal.strategy.taketurns.TakeTurns;
import java.util.Set;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.table.HoodieTable;

/**
 * For tables that are hot everywhere. It is the default strategy, except that a stream with async
 * clustering lets starved files hold its next batch back: for at most {@code
 * hoodie.giveway.turns.max.pause.ms} at a time, and {@code hoodie.giveway.turns.max.percent} of the
 * time. Past that, their plan gives way like any other.
 */
@SuppressWarnings("rawtypes") // Hudi finds the constructor by its raw HoodieTable parameter.
@ClustersBy(TakeTurns.class)
public class SparkTakeTurnsStrategy<T> extends SparkRejectClusteringStrategy<T> {
  private static final long serialVersionUID = 1L;

  public SparkTakeTurnsStrategy(
      HoodieEngineContext engineContext,
      HoodieTable table,
      Set<HoodieFileGroupId> fileGroupsInPendingClustering) {
    super(engineContext, table, fileGroupsInPendingClustering);
  }
}
