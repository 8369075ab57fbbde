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

/** Completed instants that would mislead Hudi if they stayed on the timeline. */
final class StrandedInstants {
  private static final Set<String> ACTIONS =
      Set.of(HoodieTimeline.INDEXING_ACTION, HoodieTimeline.RESTORE_ACTION);

  private StrandedInstants() {}

  /**
   * An indexing or a restore that the archiver is about to pass, on a table whose log files go by
   * completion time. Hudi never archives these, and takes any commit that is younger than the
   * timeline's first instant, but not on it, for pending. It then lays that commit's old log files
   * over the compacted base files, and deleted rows come back.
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
   * The rollback of a compaction's earlier try. The building of an index applies recent rollbacks
   * to the metadata table once more, and there this one would undo the next try, which has the same
   * instant.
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

  /** Under the lock. The completed file goes last, so that the instant never looks pending. */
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
          storage.deleteFile(new StoragePath(aside, name)); // The copy of a move that was cut off.
          storage.rename(file, new StoragePath(aside, name));
        }
      }
    } catch (IOException e) {
      throw new HoodieIOException("Cannot move " + instant + " to " + aside, e);
    }
  }
}
