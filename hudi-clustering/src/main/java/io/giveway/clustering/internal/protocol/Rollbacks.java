package io.giveway.clustering.internal.protocol;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.exception.HoodieIOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rolls back writes and plans. The caller holds the table lock from reading the timeline to the
 * end, so nothing can commit, start or be rolled back twice in between. Any step can be
 * interrupted: the pending rollback blocks the commit, and the next caller finishes it.
 */
public record Rollbacks(GuardedTable table) {
  private static final Logger LOG = LoggerFactory.getLogger(Rollbacks.class);

  /**
   * Removes a plan that has not committed: first its files and its instant, last its reject
   * markers. Its tasks must have ended, or its owner must be dead.
   */
  public PlanOutcome removePlan(Timeline now, Plan plan, PlanOutcome outcome) {
    String id = plan.id();
    if (now.hasCommitted(id)) {
      // guard: keep-committed-plan
      return closeCommitted(now, id);
    }
    // If another process began to remove the plan, keep the reason that it recorded.
    PlanOutcome reason =
        now.plan(id).isPresent() && now.pendingRollbackOf(id).isEmpty()
            ? outcome
            : table.history().find(id).orElse(outcome);
    table.history().record(reason);
    Timeline stopped = stopStockJob(now, id);
    if (stopped.isCompleted(id)) { // guard: committed-meanwhile
      return closeCommitted(stopped, id);
    }
    Optional<Timeline.Rollback> rollback = schedule(stopped, id);
    new StrayFiles(table, stopped, id).deleteIn(plan.partitions());
    ProtocolStep.ROLLBACK_SWEPT.reach(id);
    rollback.ifPresent(this::finish);
    writeMarkers().deleteTree(id);
    now.withdrawn().remove(id);
    ProtocolStep.ROLLBACK_DONE.reach(id);
    forget(id);
    return reason;
  }

  /**
   * Deletes the inflight file of a plan that no Giveway job owns, before its data files are
   * deleted. Hudi's own job could otherwise commit the half-deleted plan.
   */
  private Timeline stopStockJob(Timeline now, String plan) {
    if (!table.owners().exists(plan)
        && now.pendingRollbackOf(plan).isEmpty()) { // guard: stock-job-stopped
      Timeline seen = table.timeline();
      table.confirmLock();
      seen.find(plan)
          .filter(HoodieInstant::isInflight)
          .ifPresent(seen.metaClient().getActiveTimeline()::deleteInflight);
      return table.timeline();
    }
    return now;
  }

  /** Rolls a write back, unless it has committed or Hudi's cleaner is rolling it back. */
  public void removeWrite(Timeline now, String write) {
    if (now.hasCommitted(write)) {
      return;
    }
    Optional<HoodieInstant> orphan = now.find(write).filter(now::isOrphan);
    if (orphan.isPresent()) {
      now.metaClient().getActiveTimeline().deleteInflight(orphan.get());
      forgetWrite(write);
    } else if (now.pendingRollbackOf(write).filter(this::isRunning).isEmpty()) {
      schedule(now, write).ifPresent(this::finish);
      forgetWrite(write);
    }
  }

  /**
   * Returns the zombies: writes and plans that were rolled back for good but have write markers
   * again, because a process that was presumed dead kept writing.
   */
  public Stream<String> zombies(Timeline now) {
    return writeMarkers().names().stream().filter(time -> isRolledBack(now, time));
  }

  private static boolean isRolledBack(Timeline now, String time) {
    Optional<Timeline.Rollback> rollback =
        now.find(time).isPresent() ? Optional.empty() : now.rollbackOf(time);
    if (now.contains(time) || rollback.filter(Timeline.Rollback::isOfCompaction).isPresent()) {
      // guard: retried-compaction
      return false;
    }
    return rollback.isPresent() && now.pendingRollbackOf(time).isEmpty() && !now.hasCommitted(time);
  }

  /** Deletes the files that a zombie's write markers name, before Hudi can read them as data. */
  public void removeZombie(Timeline now, String time) {
    new StrayFiles(table, now, time).deleteMarked();
    writeMarkers().deleteTree(time);
  }

  /**
   * Deletes the files of a write that another process rolled back. That rollback may have deleted a
   * write marker before its file was created. Call it once the write's tasks have ended; it needs
   * no lock.
   */
  public void sweepWrite(String write) {
    Timeline now = table.timeline();
    new StrayFiles(table, now, write).deleteIn(table.partitions(now));
  }

  /** Removes the heartbeat of a write that is off the timeline. */
  public void forgetWrite(String write) {
    heartbeats().delete(write);
  }

  public void finish(Timeline.Rollback rollback) {
    Timeline now = table.timeline();
    Optional<HoodieInstant> target = now.find(rollback.target());
    HoodieInstant instant =
        target.orElseGet(
            () ->
                now.metaClient()
                    .createNewInstant(
                        HoodieInstant.State.INFLIGHT, rollback.targetAction(), rollback.target()));
    table.confirmLock();
    // Hudi misses files created after scheduling.
    new StrayFiles(table, now, rollback.target()).deleteMarked();
    table
        .hudi(now)
        .rollback(
            table.context(), rollback.instant().requestedTime(), instant, target.isPresent(), true);
  }

  /** Records a plan's commit, and removes the plan's owner file and other bookkeeping files. */
  public PlanOutcome closeCommitted(Timeline now, String plan) {
    PlanOutcome outcome = committed(now, plan);
    table.history().record(outcome);
    now.find(plan).ifPresent(instant -> recordClustered(now, instant));
    writeMarkers().deleteTree(plan);
    now.withdrawn().remove(plan);
    forget(plan);
    return outcome;
  }

  /** Removes what is left of a plan that is no longer pending, however it ended. */
  public void closeEnded(Timeline now, String plan) {
    if (now.isCompleted(plan)) {
      closeCommitted(now, plan);
    } else {
      forget(plan);
    }
  }

  private void recordClustered(Timeline now, HoodieInstant plan) {
    try {
      HoodieCommitMetadata commit = now.metadata(plan);
      ClusteringUtils.getClusteringPlan(now.metaClient(), plan)
          .ifPresent(found -> table.clustered().record(commit, found.getRight().getStrategy()));
      table.backlog().remove(Timeline.replaced(commit));
    } catch (HoodieIOException e) {
      LOG.warn(
          "{}: cannot record the files of plan {}, which may be sorted again",
          table.config().getBasePath(),
          plan.requestedTime(),
          e);
    }
  }

  private void forget(String plan) {
    table.owners().remove(plan);
    table.markers().remove(plan);
  }

  /** Whether Hudi's cleaner is running the rollback. It keeps a heartbeat, but holds no lock. */
  public boolean isRunning(Timeline.Rollback rollback) {
    return isAlive(rollback.instant().requestedTime());
  }

  /** Whether the instant has a heartbeat that has not expired. */
  public boolean isAlive(String instant) {
    return lastBeat(instant).filter(beat -> !isStale(beat)).isPresent();
  }

  /** Whether the write's heartbeat has expired. A single writer of stock Hudi never has one. */
  public boolean isDead(String write) {
    return lastBeat(write).filter(this::isStale).isPresent();
  }

  /** Leaves a heartbeat that nobody renews, so that the write is rolled back once it expires. */
  public void leaveToExpire(String write) {
    heartbeats().write(write, Json.versioned());
  }

  public static PlanOutcome committed(Timeline now, String plan) {
    return now.find(plan)
        .map(now::metadata)
        .map(
            commit ->
                PlanOutcome.committed(
                    plan, Timeline.replaced(commit).size(), commit.getWriteStats().size()))
        .orElse(PlanOutcome.of(plan, PlanOutcome.Kind.COMMITTED, "its commit has been archived"));
  }

  private Optional<Timeline.Rollback> schedule(Timeline now, String time) {
    Optional<Timeline.Rollback> pending = now.pendingRollbackOf(time);
    Optional<HoodieInstant> target = now.find(time);
    if (pending.isPresent() || target.isEmpty()) {
      return pending;
    }
    HoodieTableMetaClient metaClient = now.metaClient();
    String rollback = metaClient.createNewInstantTime(false);
    table.confirmLock();
    table.hudi(now).scheduleRollback(table.context(), rollback, target.get(), false, true, false);
    ProtocolStep.ROLLBACK_SCHEDULED.reach(time);
    return Optional.of(
        new Timeline.Rollback(
            metaClient.createNewInstant(
                HoodieInstant.State.REQUESTED, HoodieTimeline.ROLLBACK_ACTION, rollback),
            time,
            target.get().getAction()));
  }

  private boolean isStale(Instant beat) {
    return table.now().isAfter(beat.plus(table.settings().heartbeatTimeout()));
  }

  private Optional<Instant> lastBeat(String instant) {
    return heartbeats().modified(instant);
  }

  private Folder writeMarkers() {
    return table.folder(HoodieTableMetaClient.TEMPFOLDER_NAME);
  }

  private Folder heartbeats() {
    return table.folder(HoodieTableMetaClient.HEARTBEAT_FOLDER_NAME);
  }
}
