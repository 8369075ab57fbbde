package io.giveway.spark.internal.read;

import io.giveway.table.internal.adapter.scan.IncrementalScans;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.io.function.Uncheck;
import org.apache.hudi.HoodieIncrementalFileIndex;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/**
 * Makes an incremental query of a merge-on-read table merge whole file slices, as they were at the
 * end of its range. Stock Hudi reads only the log files of the range, so it returns late rows that
 * lost to an older row, and nulls for the columns that a partial update did not set.
 */
final class MergedRange {
  private MergedRange() {}

  static void correct(HoodieIncrementalFileIndex index, ParquetFileFormat format) {
    HoodieTableMetaClient table = index.metaClient();
    if (table.getTableType() != HoodieTableType.MERGE_ON_READ) {
      return;
    }
    if (!IncrementalScans.mergeBeforeFiltering(format) || IncrementalScans.scansTable(index)) {
      return;
    }
    IncrementalScans.Range range = IncrementalScans.range(index);
    String last =
        range.commits().stream()
            .map(HoodieInstant::requestedTime)
            .max(Comparator.naturalOrder())
            .orElseThrow();
    if (table.getTableConfig().getTableVersion().lesserThan(HoodieTableVersion.EIGHT)) {
      IncrementalScans.readUpTo(format, last); // Its log files can hold later commits.
    }
    Predicate<String> later = later(table, range.commits(), last);
    Map<StoragePath, Set<String>> groups = new HashMap<>();
    Set<String> known = new HashSet<>();
    for (StoragePathInfo file : range.files()) {
      known.add(file.getPath().getName());
      if (FSUtils.isLogFile(file.getPath())) {
        groups
            .computeIfAbsent(file.getPath().getParent(), folder -> new HashSet<>())
            .add(FSUtils.getFileIdFromFilePath(file.getPath()));
      }
    }
    List<StoragePathInfo> files = new ArrayList<>(range.files());
    groups.forEach(
        (folder, ids) ->
            Uncheck.get(() -> FSUtils.getAllDataFilesInPartition(table.getStorage(), folder))
                .stream()
                .filter(file -> ids.contains(FSUtils.getFileIdFromFilePath(file.getPath())))
                .filter(file -> !known.contains(file.getPath().getName()))
                .filter(file -> !later.test(FSUtils.getCommitTime(file.getPath().getName())))
                .forEach(files::add));
    IncrementalScans.setFiles(index, files);
  }

  /** Returns a test for the instants whose files did not exist at the end of the range. */
  private static Predicate<String> later(
      HoodieTableMetaClient table, List<HoodieInstant> commits, String last) {
    String end = RangeSlices.end(commits);
    HoodieTimeline after =
        table
            .getActiveTimeline()
            .getCommitsTimeline()
            .filter(
                commit -> !commit.isCompleted() || commit.getCompletionTime().compareTo(end) > 0);
    // In table version 6, a log file is named after the instant of its base file.
    boolean byCompletion =
        table.getTableConfig().getTableVersion().greaterThanOrEquals(HoodieTableVersion.EIGHT);
    return instant ->
        byCompletion
            ? instant.compareTo(end) > 0 || after.containsInstant(instant)
            : instant.compareTo(last) > 0;
  }
}
