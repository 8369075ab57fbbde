package io.giveway.spark.internal.read;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.adapter.scan.IncrementalScans;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.timeline.Timeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.hudi.DataSourceReadOptions;
import org.apache.hudi.HoodieIncrementalFileIndex;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;

/**
 * Keeps an incremental query correct when its commits are archived or their files are cleaned.
 * Stock Hudi then reads the latest snapshot, which lacks the rows that were changed again after the
 * range. In table version 6 it skips archived commits.
 */
final class PastRange {
  private static final String FALLBACK =
      DataSourceReadOptions.INCREMENTAL_FALLBACK_TO_FULL_TABLE_SCAN().key();

  private PastRange() {}

  /** A stream may read the latest snapshot: a row that it misses comes with a later batch. */
  static void correct(HoodieIncrementalFileIndex index, boolean streaming) {
    Settings options = Settings.of(ScalaCollections.map(index.options()));
    if (options.text(FALLBACK).isPresent()) {
      return;
    }
    Timeline now = new Timeline(index.metaClient());
    boolean byCompletion = IncrementalScans.relation(index).isPresent();
    String begin = options.text(DataSourceReadOptions.START_COMMIT().key()).orElseThrow();
    boolean skipsArchive =
        !byCompletion
            && now.mayBeArchived(begin)
            && !now.archiveFrom(begin).findInstantsAfter(begin).empty();
    if (skipsArchive) {
      IncrementalScans.scanTable(index, true);
    }
    Optional<String> end = options.text(DataSourceReadOptions.END_COMMIT().key());
    if (streaming || end.isEmpty() || !IncrementalScans.scansTable(index)) {
      return;
    }
    boolean overtaken =
        now.completed().stream()
            .filter(
                commit ->
                    (byCompletion ? commit.getCompletionTime() : commit.requestedTime())
                            .compareTo(end.get())
                        > 0)
            .anyMatch(commit -> !Timeline.isTableService(now.metadata(commit)));
    if (overtaken && (skipsArchive || !readsOwnFiles(index))) { // guard: past-range
      throw new GivewayException(
          "The incremental query of %s ends at %s, but the table no longer has its files of that time, so rows that have changed since would be missing. Leave the end open, or set %s=true to accept that."
              .formatted(index.metaClient().getBasePath(), end.get(), FALLBACK));
    }
  }

  /** Makes the query read its commits' own files. Returns false if a needed file is gone. */
  private static boolean readsOwnFiles(HoodieIncrementalFileIndex index) {
    IncrementalScans.Range range = IncrementalScans.range(index);
    Set<HoodieFileGroupId> replaced =
        range.metadata().stream()
            .flatMap(commit -> Timeline.replaced(commit).stream())
            .collect(Collectors.toSet());
    Map<String, String> lastBases = new HashMap<>();
    Set<String> present = new HashSet<>();
    Set<StoragePath> listed = new HashSet<>();
    HoodieStorage storage = index.metaClient().getStorage();
    for (StoragePathInfo file : range.files()) {
      StoragePath path = file.getPath();
      if (!FSUtils.isLogFile(path)) {
        lastBases.merge(group(path), FSUtils.getCommitTime(path.getName()), ObjectUtils::max);
      }
      if (listed.add(path.getParent())) {
        Uncheck.get(() -> FSUtils.getAllDataFilesInPartition(storage, path.getParent()))
            .forEach(found -> present.add(found.getPath().getName()));
      }
    }
    List<StoragePathInfo> needed = new ArrayList<>();
    for (StoragePathInfo file : range.files()) {
      StoragePath path = file.getPath();
      if (replaced.contains(
          new HoodieFileGroupId(
              FSUtils.getRelativePartitionPath(index.metaClient().getBasePath(), path.getParent()),
              FSUtils.getFileIdFromFilePath(path)))) {
        continue;
      }
      if (present.contains(path.getName())) {
        needed.add(file);
      } else if (FSUtils.getCommitTime(path.getName())
              .compareTo(lastBases.getOrDefault(group(path), ""))
          >= 0) {
        return false;
      }
    }
    IncrementalScans.setFiles(index, needed);
    IncrementalScans.scanTable(index, false);
    return true;
  }

  private static String group(StoragePath file) {
    return file.getParent() + "/" + FSUtils.getFileIdFromFilePath(file);
  }
}
