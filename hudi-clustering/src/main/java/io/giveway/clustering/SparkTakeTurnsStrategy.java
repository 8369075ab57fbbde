package io.giveway.clustering;

import io.giveway.clustering.internal.config.ClustersBy;
import io.giveway.clustering.internal.strategy.taketurns.TakeTurns;
import java.util.Set;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.table.HoodieTable;

/**
 * Pauses a stream to cluster files that its writes never leave alone for long enough.
 *
 * <p>This strategy works like {@link SparkRejectClusteringStrategy}, except that a stream with
 * async clustering may delay its next batch while such files are rewritten. One pause lasts at most
 * {@code hoodie.giveway.turns.max.pause.ms}, and all pauses together take at most {@code
 * hoodie.giveway.turns.max.percent} of the time. At either limit the batch starts, and the plan
 * gives way to it as usual.
 *
 * <p>To use this strategy, name it in {@code hoodie.clustering.updates.strategy}. You may also
 * extend it, as described in {@link SparkRejectClusteringStrategy}; a subclass takes turns too.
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
