package io.giveway.clustering.internal.guard;

import io.giveway.clustering.internal.protocol.PlanConflicts;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.exceptions.StaleWriteException;
import io.giveway.table.internal.adapter.merge.TrueRanges;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.metadata.OvertakenStatistics;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.write.PartitionCheck;
import io.giveway.table.internal.write.RecordPositions;
import io.giveway.table.internal.write.SchemaCheck;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.config.HoodieWriteConfig;

/** The write check. It runs under the table lock, just before the commit. */
public record WriteCheck(GuardedTable table) {
  /** Throws if the write must not commit. Otherwise rejects the plans that the write touches. */
  public void run(Timeline now, String write, HoodieCommitMetadata metadata) {
    if (now.find(write).isEmpty()
        || now.pendingRollbackOf(write).isPresent()) { // guard: write-rolled-back
      throw StaleWriteException.presumedDead(write);
    }
    Set<HoodieFileGroupId> touched = Timeline.touched(metadata);
    Set<HoodieFileGroupId> replaced = new HashSet<>(now.replaced());
    replaced.retainAll(touched);
    if (bringsLocations(metadata)) { // guard: archived-replace
      replaced.addAll(deadTargets(now, write));
    }
    if (!replaced.isEmpty()) { // guard: replaced-now
      throw new StaleWriteException(write, replaced, "has been replaced since its input was read");
    }
    Set<HoodieFileGroupId> overtaken = writtenSinceTheScan(now);
    overtaken.retainAll(touched);
    if (!overtaken.isEmpty()) { // guard: scanned-rows
      throw new StaleWriteException(write, overtaken, "has been written since its rows were read");
    }
    Set<HoodieFileGroupId> shifted = RecordPositions.inDoubt(now, write, metadata);
    if (!shifted.isEmpty()) { // guard: record-positions
      throw new StaleWriteException(write, shifted, "was compacted after its rows were looked up");
    }
    metadata.getWriteStats().forEach(WriteCheck::makeRelative);
    PartitionCheck.run(now.metaClient(), write, metadata);
    new SchemaCheck(table, now, write).run(metadata);
    new PlanConflicts(table, () -> table.hooks(now)).settle(now, write, touched::contains);
    new PlanWithdrawal(table, write, touched).run(now);
    if (table.settings().get(TableOptions.SPLICE)) {
      metadata.getWriteStats().forEach(TrueRanges::makePortable);
    }
    OvertakenStatistics.widen(table, now, write, metadata);
    WriteAttempt.of(table.config()).ifPresent(attempt -> attempt.committing(table, now, metadata));
    ProtocolStep.WRITE_CHECKED.reach(write);
    table.confirmLock();
    WriteAttempt.of(table.config()).ifPresent(attempt -> attempt.confirmHeartbeat(write));
  }

  /**
   * Whether a file group that a failed write meant to write may be gone. A write does not record
   * which small files get its inserts, so any overwrite or drop since it began counts.
   */
  public boolean mayHaveLostItsFiles(Timeline now, String write) {
    return !deadTargets(now, write).isEmpty()
        || now.completed().stream()
            .anyMatch(
                other ->
                    other.getCompletionTime().compareTo(write) > 0
                        && Timeline.replaces(other)
                        && !now.isCommittedPlan(other));
  }

  /**
   * In table version 6, Hudi adds the log files of failed tasks to a commit. If the table's path
   * has no scheme, their paths keep one, and every later listing of the partition fails.
   */
  private static void makeRelative(HoodieWriteStat file) {
    if (file.getPath() != null) {
      file.setPath(file.getPath().replaceFirst("^[a-z0-9]+:(//[^/]*)?", ""));
    }
  }

  /** Hudi looks for conflicts only from the write's instant on, and a scan begins before that. */
  private Set<HoodieFileGroupId> writtenSinceTheScan(Timeline now) {
    return WriteAttempt.of(table.config()).flatMap(WriteAttempt::scanned).stream()
        .flatMap(before -> now.completedSince(before).stream())
        .map(now::metadata)
        .filter(commit -> !Timeline.isTableService(commit))
        .flatMap(commit -> Timeline.touched(commit).stream())
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** The file groups that a pending write set out to update, and that the table no longer has. */
  private Set<HoodieFileGroupId> deadTargets(Timeline now, String write) {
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
   * Whether the rows came with their file locations, from a scan that may be old. The commit that
   * replaced their file groups may then be archived already.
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
