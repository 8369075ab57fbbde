package io.giveway.clustering.internal.write;

import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Timeline;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;

/** The write's check. It runs under the table lock, just before the commit. */
public final class WriteCheck {
  private final GuardedTable table;

  public WriteCheck(GuardedTable table) {
    this.table = table;
  }

  /** Returns if the write may commit, after rejecting the plans that it touches. */
  public void run(Timeline now, String write, HoodieCommitMetadata metadata) {
    if (now.find(write).isEmpty()
        || now.pendingRollbackOf(write).isPresent()) { // guard: write-rolled-back
      throw new HoodieException(
          "Write %s was taken for dead and rolled back, because its heartbeat stopped. Repeat it; if this process stalls for long, raise %s."
              .formatted(write, Options.HEARTBEAT.key()));
    }
    Set<HoodieFileGroupId> touched = Timeline.touched(metadata);
    Set<HoodieFileGroupId> replaced = new HashSet<>(now.replaced());
    replaced.retainAll(touched);
    if (bringsLocations(metadata)) { // guard: archived-replace
      replaced.addAll(deadTargets(now, write));
    }
    if (!replaced.isEmpty()) { // guard: replaced-now
      throw new StaleWriteException(write, replaced);
    }
    new Conflicts(table, () -> table.strategy(now)).settle(now, write, touched::contains);
    WriteAttempt.of(table.config()).ifPresent(attempt -> attempt.committing(table, now, metadata));
    Step.WRITE_CHECKED.reach(write);
    table.confirmLock();
  }

  /** The file groups that a pending write set out to update, and that the table no longer has. */
  Set<HoodieFileGroupId> deadTargets(Timeline now, String write) {
    Set<HoodieFileGroupId> dead =
        new HashSet<>(now.find(write).flatMap(now::declared).orElse(Set.of()));
    if (!dead.isEmpty()) {
      Set<String> partitions =
          dead.stream().map(HoodieFileGroupId::getPartitionPath).collect(Collectors.toSet());
      dead.removeAll(table.slices(now, partitions).keySet());
    }
    return dead;
  }

  /**
   * Whether the rows came with their locations, from a scan of any age. What replaced their file
   * groups may then be archived, and off the timeline.
   */
  private boolean bringsLocations(HoodieCommitMetadata metadata) {
    return WriteOperationType.isPreppedWriteOperation(metadata.getOperationType())
        || table
            .settings()
            .text(HoodieWriteConfig.SPARK_SQL_MERGE_INTO_PREPPED_KEY)
            .filter("true"::equals)
            .isPresent();
  }
}
