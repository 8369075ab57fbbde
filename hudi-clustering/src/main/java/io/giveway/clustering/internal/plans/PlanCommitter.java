package io.giveway.clustering.internal.plans;

import io.giveway.clustering.internal.rewrite.RewrittenFiles;
import io.giveway.table.internal.timeline.Timeline;

/** Completes a plan's instant. */
public interface PlanCommitter extends AutoCloseable {
  /** Commits the plan. The caller holds the lock, and the plan has passed its gate. */
  void commit(Timeline now, String plan, RewrittenFiles files);

  @Override
  default void close() {}
}
