package io.giveway.clustering.internal.protocol;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.HudiActions;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.log.HoodieLogFormat;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HeaderMetadataType;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;

/**
 * Deletes the data files of an instant that its rollback has missed. Hudi would read them as data
 * once the timeline is archived past that instant.
 */
record StrayFiles(GuardedTable table, Timeline now, String instant) {
  void deleteMarked() {
    delete(HudiActions.markedFiles(table.hudi(now), instant));
  }

  /** Also finds the files that have no write marker. */
  void deleteIn(Collection<String> partitions) {
    // Reading only the log files since the previous write saves a request for each older one.
    HoodieTimeline writes = now.metaClient().getActiveTimeline().getDeltaCommitTimeline();
    long since =
        writes
            .findInstantsBefore(instant)
            .lastInstant()
            .map(previous -> now.requestedAt(previous).toEpochMilli())
            .orElse(0L);
    List<String> files = new ArrayList<>();
    for (String partition : partitions) {
      for (StoragePathInfo file : table.folder(partition).entries()) {
        String name = file.getPath().getName();
        if (bearsInstant(name) || file.getModificationTime() >= since) {
          files.add(partition.isEmpty() ? name : partition + "/" + name);
        }
      }
    }
    delete(files);
  }

  private void delete(List<String> files) {
    files.stream().filter(this::bearsInstant).forEach(table.folder("")::delete);
    if (now.version().lesserThan(HoodieTableVersion.EIGHT)) { // guard: late-logs
      deleteLogs(files);
    }
  }

  private boolean bearsInstant(String file) {
    return FilenameUtils.getName(file).contains("_" + instant + ".");
  }

  /**
   * In table version 6, a log file is named after its base file, so only its blocks tell who wrote
   * it. The log files that a rollback or a compaction's plan names must stay. A write has two
   * rollbacks if it went inflight after the first.
   */
  private void deleteLogs(List<String> files) {
    List<Timeline.Rollback> rollbacks =
        now.rollbacks()
            .filter(rollback -> rollback.target().equals(instant))
            .filter(rollback -> rollback.targetAction().equals(HoodieTimeline.DELTA_COMMIT_ACTION))
            .toList();
    if (rollbacks.isEmpty()) {
      return;
    }
    Set<String> kept =
        rollbacks.stream()
            .map(rollback -> Uncheck.get(() -> now.planOf(rollback.instant())))
            .flatMap(plan -> plan.getRollbackRequests().stream())
            .flatMap(request -> request.getLogBlocksToBeDeleted().keySet().stream())
            .map(FilenameUtils::getName)
            .collect(Collectors.toSet());
    Set<String> compacting =
        now.inCompaction().stream().map(HoodieFileGroupId::getFileId).collect(Collectors.toSet());
    for (String file : files) {
      StoragePath path = table.folder("").file(file);
      if (FSUtils.isLogFile(path)
          && !new HoodieLogFile(path).isCDC() // Named after its writer.
          && !kept.contains(path.getName())
          && !compacting.contains(FSUtils.getFileIdFromLogPath(path))
          && writers(path).equals(Set.of(instant))) {
        table.folder("").delete(file);
      }
    }
  }

  private Set<String> writers(StoragePath log) {
    Set<String> instants = new HashSet<>();
    try (HoodieLogFormat.Reader blocks =
        HoodieLogFormat.newReader(table.storage(), new HoodieLogFile(log), null)) {
      while (blocks.hasNext()) {
        Map<HeaderMetadataType, String> header = blocks.next().getLogBlockHeader();
        boolean ofRollback = header.containsKey(HeaderMetadataType.TARGET_INSTANT_TIME);
        instants.add(ofRollback ? "" : header.get(HeaderMetadataType.INSTANT_TIME));
      }
    } catch (IOException | HoodieIOException e) {
      if (Failures.find(e, FileNotFoundException.class).isEmpty()) {
        throw new HoodieException("Cannot read " + log, e);
      }
    }
    instants.remove(null); // A torn block has no header.
    return instants;
  }
}
