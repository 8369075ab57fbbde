package io.giveway.clustering.internal.guard;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.timeline.Timeline;
import org.apache.hudi.common.model.HoodieCommitMetadata;

/** A write's last step under the lock. It may add to the commit's metadata, or throw. */
public interface BeforeCommit {
  BeforeCommit NOTHING = (table, now, instant, metadata) -> {};

  void run(GuardedTable table, Timeline now, String instant, HoodieCommitMetadata metadata);
}
