package io.giveway.table.internal.timeline;

import io.giveway.table.internal.util.Failures;
import io.giveway.table.internal.util.Folder;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hudi.avro.model.HoodieRollbackPlan;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineUtils;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.common.util.CompactionUtils;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.StoragePath;
import org.jspecify.annotations.Nullable;

/**
 * The active timeline at one moment, in the protocol's terms, for every table version. What it
 * shows stays true only while the lock under which it was read is held.
 */
public final class Timeline {
  /** A regular expression for the path of a timeline. Only from version 8 has it its own folder. */
  public static final String FOLDER = "(?<table>.*)/\\.hoodie(?<folder>/timeline)?";

  /** A rollback, and the instant that it names. */
  public record Rollback(HoodieInstant instant, String target, String targetAction) {
    /** Returns whether the target is a compaction, which Hudi retries under the same instant. */
    public boolean isOfCompaction() {
      return targetAction.contains(HoodieTimeline.COMPACTION_ACTION);
    }
  }

  private final HoodieTableMetaClient metaClient;
  private final HoodieActiveTimeline instants;
  private final Map<HoodieInstant, HoodieCommitMetadata> commits = new ConcurrentHashMap<>();
  private @Nullable List<Plan> plans;

  public Timeline(HoodieTableMetaClient metaClient) {
    this.metaClient = metaClient;
    this.instants = metaClient.getActiveTimeline();
  }

  public HoodieTableMetaClient metaClient() {
    return metaClient;
  }

  public HoodieTableVersion version() {
    return metaClient.getTableConfig().getTableVersion();
  }

  /** Returns the pending plans, oldest first, including those withdrawn from Hudi's timeline. */
  public List<Plan> plans() {
    if (plans == null) {
      List<Plan> found = new ArrayList<>();
      List<Plan> withdrawn = withdrawn().all();
      for (HoodieInstant instant :
          instants.filterPendingReplaceOrClusteringTimeline().getInstants()) {
        // Neither Hudi nor this method can read an inflight plan without its requested file.
        withdrawn.stream()
            .filter(plan -> instant.isInflight() && plan.id().equals(instant.requestedTime()))
            .forEach(plan -> withdrawn().putBack(plan.instant()));
        readPlan(instant).ifPresent(found::add);
      }
      withdrawn.stream()
          .filter(plan -> found.stream().noneMatch(other -> other.id().equals(plan.id())))
          .forEach(found::add);
      plans = found.stream().sorted(Comparator.comparing(Plan::id)).toList();
    }
    return plans;
  }

  public WithdrawnPlans withdrawn() {
    return new WithdrawnPlans(metaClient);
  }

  public Optional<Plan> plan(String id) {
    return plans().stream().filter(plan -> plan.id().equals(id)).findFirst();
  }

  /** Returns whether any action has that instant time, in any state. */
  public boolean contains(String time) {
    return instants.containsInstant(time);
  }

  /** Finds a write or a plan, in any state. */
  public Optional<HoodieInstant> find(String time) {
    return instants
        .getCommitsTimeline()
        .getInstantsAsStream()
        .filter(instant -> instant.requestedTime().equals(time))
        .findFirst();
  }

  public boolean isCompleted(String time) {
    return find(time).filter(HoodieInstant::isCompleted).isPresent();
  }

  /** Whether a write is inflight and has no pending rollback, so that it can still commit. */
  public boolean isPending(String time) {
    return find(time).filter(HoodieInstant::isInflight).isPresent()
        && pendingRollbackOf(time).isEmpty();
  }

  /** Returns whether the instant has completed, even if it has been archived since. */
  public boolean hasCommitted(String time) {
    return find(time)
        .map(HoodieInstant::isCompleted)
        .orElseGet(
            () ->
                archiveFrom(time)
                    .getInstantsAsStream()
                    .anyMatch(instant -> instant.requestedTime().equals(time)));
  }

  /** Returns the archived commits from that instant on. */
  public HoodieTimeline archiveFrom(String time) {
    return metaClient.getArchivedTimeline(time).getCommitsTimeline().filterCompletedInstants();
  }

  /** Returns the completed writes, plans and compactions, oldest first. */
  public List<HoodieInstant> completed() {
    return instants.getCommitsTimeline().filterCompletedInstants().getInstants();
  }

  /** Returns whether an instant that is not on the timeline is old enough to have been archived. */
  public boolean mayBeArchived(String time) {
    // The archiver can skip a commit that has a savepoint.
    Set<HoodieInstant> done = new HashSet<>(completed());
    return instants
        .filter(
            instant ->
                done.contains(instant)
                    || instant.getAction().equals(HoodieTimeline.SAVEPOINT_ACTION))
        .isBeforeTimelineStarts(time);
  }

  /** Returns the latest completion time of any commit, or an empty string if there is none. */
  public String latestCompletion() {
    return completed().stream()
        .map(HoodieInstant::getCompletionTime)
        .max(Comparator.naturalOrder())
        .orElse("");
  }

  /** Returns the time from a commit's request to its completion. */
  public static Duration duration(HoodieInstant commit) {
    try {
      return Duration.between(
          HoodieInstantTimeGenerator.parseDateFromInstantTime(commit.requestedTime()).toInstant(),
          HoodieInstantTimeGenerator.parseDateFromInstantTime(commit.getCompletionTime())
              .toInstant());
    } catch (ParseException e) {
      throw new HoodieException("Cannot read the times of " + commit, e);
    }
  }

  /** Returns the commits that an earlier timeline did not have. */
  public List<HoodieInstant> completedSince(Timeline earlier) {
    Set<HoodieInstant> known = new HashSet<>(earlier.completed());
    return completed().stream().filter(instant -> !known.contains(instant)).toList();
  }

  public long completedAfter(String time) {
    return completed().stream()
        .filter(instant -> instant.requestedTime().compareTo(time) > 0)
        .count();
  }

  /** Returns pending writes, dead or alive. Omits compactions, which share no group with a plan. */
  public List<HoodieInstant> pendingWrites() {
    return instants
        .getCommitsTimeline()
        .filterInflightsAndRequested()
        .getInstantsAsStream()
        .filter(instant -> !instant.getAction().equals(HoodieTimeline.CLUSTERING_ACTION))
        .filter(instant -> plan(instant.requestedTime()).isEmpty())
        .toList();
  }

  /** Returns whether the instant replaces file groups: an overwrite, a drop or a completed plan. */
  public static boolean replaces(HoodieInstant instant) {
    return instant.getAction().equals(HoodieTimeline.REPLACE_COMMIT_ACTION);
  }

  public boolean isCommittedPlan(HoodieInstant instant) {
    return instant.isCompleted()
        && replaces(instant)
        && metadata(instant).getOperationType() == WriteOperationType.CLUSTER;
  }

  public HoodieCommitMetadata metadata(HoodieInstant completed) {
    return commits.computeIfAbsent(completed, instant -> metadata(instants, instant));
  }

  public static HoodieCommitMetadata metadata(HoodieTimeline instants, HoodieInstant completed) {
    try {
      return TimelineUtils.getCommitMetadata(completed, instants);
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read " + completed, e);
    }
  }

  /** Returns the file groups that a commit writes or replaces. */
  public static Set<HoodieFileGroupId> touched(HoodieCommitMetadata metadata) {
    Set<HoodieFileGroupId> groups = new HashSet<>(replaced(metadata));
    groups.addAll(written(metadata, stat -> true));
    return groups;
  }

  public static Set<HoodieFileGroupId> created(HoodieCommitMetadata metadata) {
    return written(metadata, Timeline::createsGroup);
  }

  public static boolean createsGroup(HoodieWriteStat stat) {
    return HoodieWriteStat.NULL_COMMIT.equals(String.valueOf(stat.getPrevCommit()));
  }

  public static Set<HoodieFileGroupId> replaced(HoodieCommitMetadata metadata) {
    Set<HoodieFileGroupId> groups = new HashSet<>();
    if (metadata instanceof HoodieReplaceCommitMetadata replace) {
      replace
          .getPartitionToReplaceFileIds()
          .forEach(
              (partition, ids) ->
                  ids.forEach(id -> groups.add(new HoodieFileGroupId(partition, id))));
    }
    return groups;
  }

  /** Returns the file groups that completed commits have replaced. */
  public Set<HoodieFileGroupId> replaced() {
    return completed().stream()
        .filter(Timeline::replaces)
        .flatMap(instant -> replaced(metadata(instant)).stream())
        .collect(Collectors.toSet());
  }

  /** Returns the file groups that a pending write updates; empty until it has declared them. */
  public Optional<Set<HoodieFileGroupId>> declared(HoodieInstant write) {
    if (!write.isInflight()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          written(instants.readCommitMetadata(write), stat -> stat.getNumUpdateWrites() > 0));
    } catch (IOException | HoodieIOException beingWrittenOrRolledBack) {
      return Optional.empty();
    }
  }

  public Set<HoodieFileGroupId> inCompaction() {
    return CompactionUtils.getAllPendingCompactionOperations(metaClient).keySet();
  }

  public Set<HoodieFileGroupId> inLogCompaction() {
    return CompactionUtils.getAllPendingLogCompactionOperations(metaClient).keySet();
  }

  public HoodieTimeline savepoints() {
    return instants.getSavePointTimeline();
  }

  public void deleteSavepoint(HoodieInstant savepoint) {
    instants.deleteInflight(
        savepoint.isInflight() ? savepoint : instants.revertToInflight(savepoint));
  }

  /** Returns whether a restore to a savepoint has begun and not ended. */
  public boolean isRestoring() {
    return !instants.getRestoreTimeline().filterInflightsAndRequested().empty();
  }

  public List<Rollback> pendingRollbacks() {
    return readRollbacks(instants.filterPendingRollbackTimeline()).toList();
  }

  public Optional<Rollback> pendingRollbackOf(String time) {
    return pendingRollbacks().stream()
        .filter(rollback -> rollback.target().equals(time))
        .findFirst();
  }

  /** Returns whether any rollback, pending or completed, names the instant. */
  public boolean hasRollbackOf(String time) {
    return rollbackOf(time).isPresent();
  }

  public Stream<Rollback> rollbacks() {
    return readRollbacks(instants.getRollbackTimeline());
  }

  /** Returns the first rollback, pending or completed, that names the instant. */
  public Optional<Rollback> rollbackOf(String time) {
    return readRollbacks(instants.getRollbackTimeline().findInstantsAfter(time))
        .filter(rollback -> rollback.target().equals(time))
        .findFirst();
  }

  /** Returns when a plan or a write was requested, by the clock of the storage. */
  public Instant requestedAt(HoodieInstant instant) {
    HoodieInstant requested = metaClient.getInstantGenerator().getRequestedInstant(instant);
    return withdrawn().requestedAt(requested).orElseGet(() -> writtenAt(requested));
  }

  /** Returns when the instant reached its present state, by the clock of the storage. */
  public Instant writtenAt(HoodieInstant instant) {
    return new Folder(metaClient.getStorage(), metaClient.getTimelinePath())
        .modified(metaClient.getInstantFileNameGenerator().getFileName(instant))
        .orElseGet(Instant::now);
  }

  /**
   * Returns whether an overwrite or a drop went inflight just after its rollback. It has no
   * requested file, and Hudi can neither read the table nor roll it back.
   */
  public boolean isOrphan(HoodieInstant instant) {
    String requested =
        metaClient
            .getInstantFileNameGenerator()
            .makeRequestedReplaceFileName(instant.requestedTime());
    return replaces(instant)
        && instant.isInflight()
        && hasRollbackOf(instant.requestedTime())
        && !Uncheck.get(
            () ->
                metaClient
                    .getStorage()
                    .exists(new StoragePath(metaClient.getTimelinePath(), requested)));
  }

  /** Returns empty if the plan is gone. Passes no meta client: Hudi would reload its timeline. */
  private Optional<Plan> readPlan(HoodieInstant instant) {
    try {
      return ClusteringUtils.getClusteringPlan(instants, instant, metaClient.getInstantGenerator())
          .toJavaOptional()
          .map(plan -> new Plan(instant, plan.getRight()));
    } catch (HoodieIOException e) {
      boolean cannotBePlan =
          version().greaterThanOrEquals(HoodieTableVersion.EIGHT)
              && replaces(instant)
              && Failures.find(e, FileNotFoundException.class).isPresent();
      if (!cannotBePlan && !isOrphan(instant) && instants.reload().containsInstant(instant)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private Stream<Rollback> readRollbacks(HoodieTimeline rollbacks) {
    return rollbacks.getInstantsAsStream().flatMap(rollback -> read(rollback).stream());
  }

  public HoodieRollbackPlan planOf(HoodieInstant rollback) throws IOException {
    return instants.readRollbackPlan(
        metaClient.getInstantGenerator().getRollbackRequestedInstant(rollback));
  }

  private Optional<Rollback> read(HoodieInstant rollback) {
    HoodieInstant requested =
        metaClient.getInstantGenerator().getRollbackRequestedInstant(rollback);
    try {
      // Hudi also skips a rollback whose plan was never written, or is being archived.
      return Optional.ofNullable(planOf(requested).getInstantToRollback())
          .map(target -> new Rollback(rollback, target.getCommitTime(), target.getAction()));
    } catch (IOException | HoodieIOException e) {
      if (Failures.find(e, FileNotFoundException.class).isPresent()
          || instants.isEmpty(requested)) {
        return Optional.empty();
      }
      throw new HoodieException("Cannot read " + requested, e);
    }
  }

  /** Returns the file groups in which a commit wrote a file that passes the test. */
  public static Set<HoodieFileGroupId> written(
      HoodieCommitMetadata metadata, Predicate<HoodieWriteStat> counts) {
    Set<HoodieFileGroupId> groups = new HashSet<>();
    metadata
        .getPartitionToWriteStats()
        .forEach(
            (partition, stats) ->
                stats.stream()
                    .filter(counts)
                    .forEach(
                        stat -> groups.add(new HoodieFileGroupId(partition, stat.getFileId()))));
    return groups;
  }

  /** Returns whether the commit only moves rows: a plan or a compaction. */
  public static boolean isTableService(HoodieCommitMetadata commit) {
    WriteOperationType operation = commit.getOperationType();
    return operation == WriteOperationType.CLUSTER
        || operation == WriteOperationType.COMPACT
        || operation == WriteOperationType.LOG_COMPACT;
  }
}
