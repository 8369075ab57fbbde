package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.state.PreparedGroup;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Folder;
import java.util.List;
import java.util.Optional;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieInstant;

/** Tells whether the rows of a file slice may have changed, without reading them. */
public final class Sources {
  private Sources() {}

  /** Describes a slice, such that two slices with equal descriptions have the same rows. */
  public static PreparedGroup.Source describe(Timeline now, FileSlice slice) {
    List<String> logs = slice.getLogFiles().map(HoodieLogFile::getFileName).sorted().toList();
    String stamp = "";
    // Before version 8 a write appends to a log file, whose blocks count once it has committed.
    if (!logs.isEmpty()
        && now.version().lesserThan(HoodieTableVersion.EIGHT)) { // guard: appended-logs
      stamp = Folder.nameFor(writesOf(now, slice.getFileGroupId()).toString());
    }
    Optional<HoodieBaseFile> base = slice.getBaseFile().toJavaOptional();
    return new PreparedGroup.Source(
        slice.getFileId(),
        base.map(HoodieBaseFile::getFileName).orElse(""),
        base.map(HoodieBaseFile::getFileSize).orElse(0L),
        logs,
        stamp);
  }

  /** Returns the commits to the file group, plus the first commit to represent archived ones. */
  private static List<String> writesOf(Timeline now, HoodieFileGroupId group) {
    List<HoodieInstant> commits = now.completed();
    return commits.stream()
        .filter(
            commit ->
                commit.equals(commits.get(0))
                    || now
                        .metadata(commit)
                        .getPartitionToWriteStats()
                        .getOrDefault(group.getPartitionPath(), List.of())
                        .stream()
                        .anyMatch(file -> file.getFileId().equals(group.getFileId())))
        .map(HoodieInstant::requestedTime)
        .toList();
  }
}
