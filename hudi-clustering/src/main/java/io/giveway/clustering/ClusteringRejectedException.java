package io.giveway.clustering;

import org.apache.hudi.exception.HoodieException;

/**
 * Throw this from {@link SparkRejectClusteringStrategy#validateClustering} to make a clustering
 * plan give way. Giveway rolls the plan back and reports that it gave way, not that it failed. The
 * exception's message is reported as the reason.
 */
public final class ClusteringRejectedException extends HoodieException {
  private static final long serialVersionUID = 1L;

  public ClusteringRejectedException(String reason) {
    super(reason);
  }
}
