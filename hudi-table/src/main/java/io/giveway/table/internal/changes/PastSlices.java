package io.giveway.table.internal.changes;

import com.google.common.collect.Lists;
import io.giveway.table.internal.adapter.exceptions.LostHistoryException;
import io.giveway.table.internal.table.HudiTable;
import io.giveway.table.internal.timeline.Timeline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.storage.StoragePath;

/** The file slices of some partitions, as they were at earlier positions of a {@link CommitLog}. */
final class PastSlices {
  private final CommitLog log;
  private final String since;

  /** The slices of each file group, newest first. Includes replaced groups. */
  private final Map<HoodieFileGroupId, List<FileSlice>> groups = new HashMap<>();

  /** Lists the partitions. {@code since} is the position at which the reader starts. */
  PastSlices(HudiTable table, CommitLog log, Collection<String> partitions, String since) {
    this.log = log;
    this.since = since;
    try (HoodieTableFileSystemView view = table.fileSystemView(log.timeline())) {
      view.loadPartitions(List.copyOf(partitions));
      for (String partition : partitions) {
        Stream.concat(view.getAllFileGroups(partition), view.getAllReplacedFileGroups(partition))
            .forEach(
                group -> groups.put(group.getFileGroupId(), group.getAllRawFileSlices().toList()));
      }
    }
  }

  Set<HoodieFileGroupId> groups() {
    return groups.keySet();
  }

  /** Returns each group's slice at the position, if it had one. Throws if it was cleaned. */
  Map<HoodieFileGroupId, FileSlice> at(String position, Set<HoodieFileGroupId> wanted) {
    Map<HoodieFileGroupId, String> written = lastFiles(position, wanted);
    Map<HoodieFileGroupId, FileSlice> slices = new HashMap<>();
    for (HoodieFileGroupId group : wanted) {
      Optional<FileSlice> slice = slice(group, position);
      String last = written.get(group);
      if (last != null
          && slice.filter(found -> has(found, last)).isEmpty()) { // guard: cleaned-slice
        throw cleaned(group);
      }
      slice.ifPresent(found -> slices.put(group, found));
    }
    return slices;
  }

  /** Returns the latest base file at the position, with its log files up to the position. */
  private Optional<FileSlice> slice(HoodieFileGroupId group, String position) {
    List<HoodieLogFile> logs = new ArrayList<>();
    FileSlice oldest = null;
    for (FileSlice slice : groups.getOrDefault(group, List.of())) {
      slice.getLogFiles().filter(file -> isIn(file, position)).forEach(logs::add);
      if (slice.getBaseFile().isPresent() && log.isIn(slice.getBaseInstantTime(), position)) {
        return Optional.of(
            new FileSlice(group, slice.getBaseInstantTime(), slice.getBaseFile().get(), logs));
      }
      oldest = slice;
    }
    // The cleaner deletes the oldest slices first, so the group's first slice must still exist.
    if (oldest == null
        || (oldest.getBaseFile().isPresent()
            && !creates(oldest.getBaseInstantTime(), group))) { // guard: cleaned-group
      throw cleaned(group);
    }
    return logs.isEmpty()
        ? Optional.empty()
        : Optional.of(new FileSlice(group, oldest.getBaseInstantTime(), null, logs));
  }

  /** In table version 6, a log file bears the instant of its slice, which may still be pending. */
  private boolean isIn(HoodieLogFile file, String position) {
    return log.goesByRequest()
        ? file.getDeltaCommitTime().compareTo(position) <= 0
        : log.isIn(file.getDeltaCommitTime(), position);
  }

  /** Whether the instant created the group. True if it is uncommitted: nothing was cleaned. */
  private boolean creates(String instant, HoodieFileGroupId group) {
    return log.find(instant)
        .map(
            commit ->
                Timeline.replaces(commit)
                    || (log.isWrite(commit)
                        && Timeline.created(log.metadata(commit)).contains(group)))
        .orElse(true);
  }

  /** Returns the name of each group's last written file, as far as the commit log reaches. */
  private Map<HoodieFileGroupId, String> lastFiles(String position, Set<HoodieFileGroupId> wanted) {
    Map<HoodieFileGroupId, String> files = new HashMap<>();
    for (HoodieInstant commit : Lists.reverse(log.between("", position))) {
      if (files.size() == wanted.size()
          || (!log.timeline().contains(commit.requestedTime())
              && log.position(commit).compareTo(since) <= 0)) {
        break;
      }
      log.metadata(commit)
          .getPartitionToWriteStats()
          .forEach(
              (partition, stats) -> {
                for (HoodieWriteStat stat : stats) {
                  HoodieFileGroupId group = new HoodieFileGroupId(partition, stat.getFileId());
                  if (wanted.contains(group)
                      && stat.getPath() != null
                      && stat.getFileSizeInBytes() > 0) {
                    files.putIfAbsent(group, new StoragePath(stat.getPath()).getName());
                  }
                }
              });
    }
    return files;
  }

  private static boolean has(FileSlice slice, String file) {
    return slice.getBaseFile().map(base -> base.getFileName().equals(file)).orElse(false)
        || slice.getLogFiles().anyMatch(found -> found.getFileName().equals(file));
  }

  private LostHistoryException cleaned(HoodieFileGroupId group) {
    return new LostHistoryException(
        log.path(),
        since,
        "the cleaner has deleted files of file group %s in partition '%s'"
            .formatted(group.getFileId(), group.getPartitionPath()));
  }
}
