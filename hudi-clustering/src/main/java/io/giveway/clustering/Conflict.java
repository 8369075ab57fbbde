package io.giveway.clustering;

import java.util.Set;
import org.apache.hudi.common.model.HoodieFileGroupId;

/**
 * A write that touches file groups of a pending clustering plan. Giveway passes it to {@link
 * SparkRejectClusteringStrategy#resolve}. Do not implement this interface.
 */
public interface Conflict {
  /** Returns the instant time of the clustering plan. */
  String plan();

  /** Returns the instant time of the write. */
  String write();

  /** Returns true if the plan is inflight, and false if it is only requested. */
  boolean running();

  /** Returns the plan's file groups that the write touches. The set is never empty. */
  Set<HoodieFileGroupId> fileGroups();
}
