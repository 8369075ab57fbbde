package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.protocol.ArchiveHolds;
import io.giveway.table.internal.adapter.HudiActions;
import io.giveway.table.internal.table.HudiTable;
import io.giveway.table.internal.timeline.Timeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.avro.model.HoodieSavepointMetadata;
import org.apache.hudi.avro.model.HoodieSavepointPartitionMetadata;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;

/**
 * The files that a table goes back to when commits are undone. Hudi never checks that they exist.
 * Its savepoint can also miss them: it lists files by when their commits began, while a restore
 * undoes commits by when they completed, and these orders differ beside a plan or a second writer.
 */
record RestorePoint(HudiTable table, Timeline now, String commit) {
  /** Stands for any file of a commit that has been archived. */
  private static final String ARCHIVED = "";

  void checkRollback() {
    Predicate<HoodieInstant> undone = instant -> instant.requestedTime().equals(commit);
    requireNoSavepoint(undone);
    files(
        undone,
        "Commit %s was not rolled back, because the cleaner has deleted the earlier files of file group %s. Write the correct rows instead.");
  }

  void checkRestore() {
    if (ArchiveHolds.isHold(commit)) {
      throw new GivewayException(
          "Savepoint %s only holds back archiving for a later savepoint. Restore to a savepoint that you have created."
              .formatted(commit));
    }
    Predicate<HoodieInstant> undone = HudiActions.undoneByRestore(now, commit);
    requireNoSavepoint(undone);
    files(
        undone,
        "The table was not restored to %s, because the cleaner has deleted files of file group %s that the savepoint does not list. Use another savepoint.");
  }

  /**
   * Hudi refuses such a commit too, but only after it has undone others or planned the rollback.
   */
  private void requireNoSavepoint(Predicate<HoodieInstant> undone) {
    List<String> saved =
        now.completed().stream()
            .filter(undone)
            .map(HoodieInstant::requestedTime)
            .filter(now.savepoints()::containsInstant)
            .toList();
    if (!saved.isEmpty()) { // guard: saved-commit
      throw new GivewayException(
          "Nothing was undone, because these commits have a savepoint: %s. To undo them, first call delete_savepoint for each."
              .formatted(String.join(", ", saved)));
    }
  }

  /** Adds the files to the commit's new savepoint. If one is gone, deletes the savepoint. */
  void completeSavepoint(HoodieInstant savepoint) {
    HoodieActiveTimeline instants = now.metaClient().getActiveTimeline();
    Map<HoodieFileGroupId, String> files;
    try {
      files =
          files(
              HudiActions.undoneByRestore(now, commit),
              "No savepoint was created at %s, because the cleaner has deleted files of file group %s that a restore would need. Choose a later commit.");
    } catch (GivewayException cleaned) {
      now.deleteSavepoint(savepoint);
      throw cleaned;
    }
    if (!files.isEmpty()) { // guard: savepoint-files
      HoodieSavepointMetadata saved = Uncheck.get(() -> instants.readSavepointMetadata(savepoint));
      files.forEach(
          (group, file) ->
              saved
                  .getPartitionMetadata()
                  .computeIfAbsent(
                      group.getPartitionPath(),
                      path -> new HoodieSavepointPartitionMetadata(path, new ArrayList<>()))
                  .getSavepointDataFile()
                  .add(file));
      table.locked(
          unused ->
              instants.saveAsComplete(
                  false, instants.revertToInflight(savepoint), Option.of(saved)));
    }
  }

  /**
   * Returns one file of the slice that each file group goes back to, if a later commit, an undone
   * commit or a pending compaction changes the group. The cleaner keeps or deletes a slice as a
   * whole.
   */
  private Map<HoodieFileGroupId, String> files(Predicate<HoodieInstant> undone, String refusal) {
    Map<HoodieFileGroupId, List<String>> lastKept = new HashMap<>();
    Set<HoodieFileGroupId> needed = new HashSet<>();
    Set<HoodieFileGroupId> skipped = new HashSet<>();
    for (HoodieInstant kept : now.completed().stream().filter(undone.negate()).toList()) {
      HoodieCommitMetadata metadata = now.metadata(kept);
      for (HoodieWriteStat stat : metadata.getWriteStats()) {
        if (stat.getPath() == null) {
          continue;
        }
        HoodieFileGroupId group = new HoodieFileGroupId(stat.getPartitionPath(), stat.getFileId());
        // The slice before a compaction has the same rows as the slice after it.
        List<String> before =
            metadata.getOperationType() == WriteOperationType.COMPACT
                ? lastKept.getOrDefault(group, List.of(ARCHIVED))
                : List.of();
        lastKept.put(
            group, ListUtils.union(before, List.of(FilenameUtils.getName(stat.getPath()))));
      }
      skipped.addAll(Timeline.replaced(metadata));
      if (kept.requestedTime().compareTo(commit) > 0) {
        needed.addAll(Timeline.touched(metadata));
      }
    }
    for (HoodieInstant instant : now.completed().stream().filter(undone).toList()) {
      HoodieCommitMetadata metadata = now.metadata(instant);
      // A log file does not show whether its group existed before.
      Set<HoodieFileGroupId> existed =
          Timeline.replaces(instant)
              ? Timeline.replaced(metadata)
              : Timeline.written(
                  metadata,
                  stat ->
                      !Timeline.createsGroup(stat)
                          && !StringUtils.contains(stat.getPath(), ".log."));
      for (HoodieFileGroupId group : Timeline.touched(metadata)) {
        boolean old = existed.contains(group) || lastKept.containsKey(group);
        (old || needed.contains(group) ? needed : skipped).add(group);
      }
    }
    needed.addAll(now.inCompaction());
    needed.removeAll(skipped);

    Map<String, Map<String, List<String>>> listings = new HashMap<>();
    Map<HoodieFileGroupId, String> files = new HashMap<>();
    for (HoodieFileGroupId group : needed) {
      List<String> expected = lastKept.getOrDefault(group, List.of(ARCHIVED));
      Optional<String> file =
          listings
              .computeIfAbsent(group.getPartitionPath(), this::namesByFileId)
              .getOrDefault(group.getFileId(), List.of())
              .stream()
              .filter(name -> isAmong(expected, name))
              .max(Comparator.comparing(FSUtils::getCommitTime));
      if (file.isEmpty()) { // guard: cleaned-files
        throw new GivewayException(refusal.formatted(commit, group.getFileId()));
      }
      file.ifPresent(name -> files.put(group, name));
    }
    return files;
  }

  private boolean isAmong(List<String> expected, String file) {
    return expected.contains(file)
        || (expected.contains(ARCHIVED) && !now.contains(FSUtils.getCommitTime(file)));
  }

  private Map<String, List<String>> namesByFileId(String partition) {
    return table.folder(partition).names().stream()
        .collect(
            Collectors.groupingBy(name -> StringUtils.removeStart(FSUtils.getFileId(name), ".")));
  }
}
