package io.giveway.table.internal.changes;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.adapter.exceptions.LostHistoryException;
import io.giveway.table.internal.timeline.Timeline;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.jspecify.annotations.Nullable;

/**
 * A table's commits in the order in which they took effect. A commit's <em>position</em> is its
 * completion time. Table version 6 has no reliable completion times, so it uses the requested time,
 * and a pending write hides all later commits. The empty position precedes all commits.
 */
public final class CommitLog {
  private final Timeline now;
  private final List<HoodieInstant> commits;
  private final Map<String, HoodieInstant> byRequest = new HashMap<>();
  private final Map<HoodieInstant, HoodieCommitMetadata> archived = new HashMap<>();
  private final @Nullable HoodieTimeline archive;

  /** Loads every commit after the position {@code since}, including archived commits. */
  public CommitLog(Timeline now, String since) {
    this.now = now;
    if (!now.metaClient().getTableConfig().populateMetaFields()) {
      throw new GivewayException(
          "The table in %s has no meta fields, so its changes cannot be found. Read all of it with a query."
              .formatted(path()));
    }
    this.archive = since.isEmpty() ? null : now.archiveFrom(archivedFrom(since));
    Stream.concat(
            Stream.ofNullable(archive).flatMap(HoodieTimeline::getInstantsAsStream),
            now.completed().stream())
        .forEach(commit -> byRequest.put(commit.requestedTime(), commit));
    Optional<String> pending =
        now.pendingWrites().stream()
            .map(HoodieInstant::requestedTime)
            .min(Comparator.naturalOrder())
            .filter(time -> goesByRequest());
    this.commits =
        byRequest.values().stream()
            .filter(
                commit ->
                    pending.map(time -> commit.requestedTime().compareTo(time) < 0).orElse(true))
            .sorted(Comparator.comparing(this::position))
            .toList();
  }

  public boolean goesByRequest() {
    return now.version().lesserThan(HoodieTableVersion.EIGHT);
  }

  public String position(HoodieInstant commit) {
    return goesByRequest() ? commit.requestedTime() : commit.getCompletionTime();
  }

  /** Returns the commits, oldest first. */
  public List<HoodieInstant> commits() {
    return commits;
  }

  public String latest() {
    return commits.isEmpty() ? "" : position(commits.get(commits.size() - 1));
  }

  /** Returns the commits with a position in the range {@code (after, until]}. */
  public List<HoodieInstant> between(String after, String until) {
    return commits.stream()
        .filter(
            commit ->
                position(commit).compareTo(after) > 0 && position(commit).compareTo(until) <= 0)
        .toList();
  }

  /** Returns whether the commit may change rows, which clustering and compaction do not. */
  public boolean isWrite(HoodieInstant commit) {
    return !Timeline.isTableService(metadata(commit));
  }

  /** Throws if the commit that had this position was rolled back or restored away. */
  public void requireCommit(String position) {
    if (!position.isEmpty()
        && byRequest.values().stream().noneMatch(commit -> position(commit).equals(position))
        && now.archiveFrom("0")
            .getInstantsAsStream()
            .noneMatch(commit -> position(commit).equals(position))) { // guard: undone-position
      throw new LostHistoryException(
          path(), position, "that commit is gone, as after a restore or a rollback");
    }
  }

  /** Throws if a restore after the position may have undone commits from before it. */
  public void requireNoRestore(String position) {
    for (HoodieInstant restore :
        now.metaClient()
            .getActiveTimeline()
            .getRestoreTimeline()
            .findInstantsAfter(position)
            .getInstants()) {
      if (commits.stream()
              .map(this::position)
              .noneMatch(
                  time ->
                      time.compareTo(position) >= 0 && time.compareTo(restore.requestedTime()) < 0)
          && !position.isEmpty()) {
        throw new LostHistoryException(
            path(), position, "the table was restored to an earlier commit");
      }
    }
  }

  public Timeline timeline() {
    return now;
  }

  String path() {
    return now.metaClient().getBasePath().toString();
  }

  HoodieCommitMetadata metadata(HoodieInstant commit) {
    return archive == null || now.contains(commit.requestedTime())
        ? now.metadata(commit)
        : archived.computeIfAbsent(commit, old -> Timeline.metadata(archive, old));
  }

  Optional<HoodieInstant> find(String requested) {
    return Optional.ofNullable(byRequest.get(requested));
  }

  /** Returns whether the instant with this requested time had taken effect at the position. */
  boolean isIn(String requested, String position) {
    return find(requested)
        .map(commit -> position(commit).compareTo(position) <= 0)
        .orElseGet(() -> !now.contains(requested) && now.mayBeArchived(requested));
  }

  /** A commit that ran for up to a day can have been archived before one that completed earlier. */
  private String archivedFrom(String since) {
    return since.length() < 17
        ? "0"
        : HoodieInstantTimeGenerator.instantTimeMinusMillis(since, Duration.ofDays(1).toMillis());
  }
}
