package io.giveway.clustering;

import io.giveway.clustering.internal.config.Options;
import io.giveway.table.internal.config.PartitionPatterns;
import io.giveway.table.internal.config.Settings;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.table.HoodieTable;

/**
 * Lets clustering win in the partitions listed in {@code hoodie.giveway.protected.partitions}.
 * There, a write that touches a file group of a pending plan fails with a {@link
 * WriteRefusedException}, unless the plan is dead or already rejected. In all other partitions,
 * clustering gives way as with {@link SparkRejectClusteringStrategy}.
 */
@SuppressWarnings("rawtypes") // Hudi finds the constructor by its raw HoodieTable parameter.
public final class SparkProtectPartitionsStrategy<T> extends SparkRejectClusteringStrategy<T> {
  private static final long serialVersionUID = 1L;

  public SparkProtectPartitionsStrategy(
      HoodieEngineContext engineContext,
      HoodieTable table,
      Set<HoodieFileGroupId> fileGroupsInPendingClustering) {
    super(engineContext, table, fileGroupsInPendingClustering);
  }

  @Override
  public Resolution resolve(Conflict conflict) {
    Predicate<String> isProtected =
        PartitionPatterns.matching(
            Settings.of(table.getConfig().getProps()).get(Options.PROTECTED_PARTITIONS));
    return conflict.fileGroups().stream()
            .map(HoodieFileGroupId::getPartitionPath)
            .anyMatch(isProtected)
        ? Resolution.WRITE_FAILS
        : Resolution.CLUSTERING_GIVES_WAY;
  }
}
