package io.giveway.clustering.internal.protocol;

import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.timeline.Timeline;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;

/** Finds and moves aside completed instants that would mislead Hudi if left on the timeline. */
final class StrandedInstants {
  private static final Set<String> ACTIONS =
      Set.of(HoodieTimeline.INDEXING_ACTION, HoodieTimeline.RESTORE_ACTION);

  private StrandedInstants() {}

  /**
   * Finds an indexing or restore instant that the archiver is about to pass, on a table that orders
   * log files by completion time. Hudi never archives these instants, and treats a commit as
   * pending if it is newer than the timeline's first instant but not on the timeline. Hudi then
   * applies that commit's old log files to the compacted base files, and deleted rows come back.
   *
   * @param kept the fewest commits that the archiver leaves
   */
  static Optional<HoodieInstant> find(Timeline now, int kept) {
    HoodieTableMetaClient table = now.metaClient();
    if (table.getTableType() != HoodieTableType.MERGE_ON_READ
        || now.version().lesserThan(HoodieTableVersion.EIGHT)
        || now.completed().isEmpty()) {
      return Optional.empty();
    }
    return table
        .getActiveTimeline()
        .getTimelineOfActions(ACTIONS)
        .filterCompletedInstants()
        .findInstantsBefore(
            now.completed()
                .get(Math.max(0, now.completed().size() - Math.max(1, kept / 2)))
                .requestedTime())
        .firstInstant()
        .toJavaOptional();
  }

  /**
   * Finds the rollback of a compaction's earlier attempt. An index build replays recent rollbacks
   * on the metadata table, where this one would undo the next attempt, which has the same instant.
   */
  static Optional<HoodieInstant> findEarlierTry(Timeline now) {
    return now.metaClient().getTableType() == HoodieTableType.MERGE_ON_READ
        ? now.rollbacks()
            .filter(Timeline.Rollback::isOfCompaction)
            .map(Timeline.Rollback::instant)
            .filter(HoodieInstant::isCompleted)
            .findFirst()
        : Optional.empty();
  }

  /** Call under the lock. Moves the completed file last, so the instant never looks pending. */
  static void moveAside(Timeline now, HoodieInstant instant) {
    HoodieTableMetaClient table = now.metaClient();
    HoodieStorage storage = table.getStorage();
    StoragePath aside = new StoragePath(table.getBasePath(), TableLock.FOLDER + "/stranded");
    try {
      storage.createDirectory(aside);
      for (HoodieInstant state :
          List.of(
              table.createNewInstant(
                  HoodieInstant.State.REQUESTED, instant.getAction(), instant.requestedTime()),
              table.createNewInstant(
                  HoodieInstant.State.INFLIGHT, instant.getAction(), instant.requestedTime()),
              instant)) {
        String name = table.getInstantFileNameGenerator().getFileName(state);
        StoragePath file = new StoragePath(table.getTimelinePath(), name);
        if (storage.exists(file)) {
          storage.deleteFile(new StoragePath(aside, name)); // Left by an interrupted move.
          storage.rename(file, new StoragePath(aside, name));
        }
      }
    } catch (IOException e) {
      throw new HoodieIOException("Cannot move " + instant + " to " + aside, e);
    }
  }
}
