package io.giveway.clustering;

import org.apache.hudi.exception.HoodieException;

/**
 * Thrown by {@link SparkRejectClusteringStrategy#validateClustering} to make a plan give way. The
 * plan is rolled back, and reported apart from a failure.
 */
public final class ClusteringRejectedException extends HoodieException {
  private static final long serialVersionUID = 1L;

  public ClusteringRejectedException(String reason) {
    super(reason);
  }
}
