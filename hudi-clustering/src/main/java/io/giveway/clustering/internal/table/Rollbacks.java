package io.giveway.clustering.internal.table;

import io.giveway.clustering.internal.Json;
import io.giveway.clustering.internal.Step;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.table.marker.MarkerBasedRollbackUtils;
import org.apache.hudi.table.marker.WriteMarkers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes writes and plans off a table. The caller holds the table lock from reading the timeline to
 * the end, so nothing can commit, start or be rolled back twice in between. Any step can be cut
 * off: the pending rollback bars the commit, and the next caller finishes it.
 */
public final class Rollbacks {
  private static final Logger LOG = LoggerFactory.getLogger(Rollbacks.class);

  private final GuardedTable table;

  public Rollbacks(GuardedTable table) {
    this.table = table;
  }

  /**
   * Removes a plan that has not committed: first its files and its instant, last its markers. Its
   * tasks must have ended, or its owner be dead.
   */
  public Outcome removePlan(Timeline now, Plan plan, Outcome outcome) {
    String id = plan.id();
    if (now.isCompleted(id)) { // guard: keep-committed-plan
      return closeCommitted(now, id);
    }
    // A plan that somebody else began to remove ended for their reason.
    Outcome reason =
        now.plan(id).isPresent() && now.pendingRollbackOf(id).isEmpty()
            ? outcome
            : table.history().find(id).orElse(outcome);
    table.history().record(reason);
    Optional<Timeline.Rollback> rollback = schedule(now, id);
    sweep(plan);
    Step.ROLLBACK_SWEPT.reach(id);
    rollback.ifPresent(this::finish);
    writeMarkers().deleteTree(id);
    Step.ROLLBACK_DONE.reach(id);
    forget(id);
    return reason;
  }

  /** Rolls a write back, unless it has committed or Hudi's cleaner is rolling it back. */
  public void removeWrite(Timeline now, String write) {
    if (now.isCompleted(write)) {
      return;
    }
    if (now.pendingRollbackOf(write).filter(this::isRunning).isEmpty()) {
      schedule(now, write).ifPresent(this::finish);
      forgetWrite(write);
    }
  }

  /**
   * A rolled-back instant that has Hudi's write markers again: a process that was taken for dead
   * wrote on. An instant from before the timeline starts is never one, since it may be archived.
   */
  public Optional<String> findZombie(Timeline now) {
    return writeMarkers().names().stream()
        .filter(
            time -> now.find(time).isEmpty() && !now.mayBeArchived(time) && now.hasRollbackOf(time))
        .filter(time -> now.pendingRollbackOf(time).isEmpty())
        .findFirst();
  }

  /** Deletes the files that a zombie's write markers name. Hudi would in time read them as data. */
  public void removeZombie(Timeline now, String time) {
    deleteMarkedFiles(now, time);
    writeMarkers().deleteTree(time);
  }

  private void deleteMarkedFiles(Timeline now, String time) {
    try {
      for (String marker :
          MarkerBasedRollbackUtils.getAllMarkerPaths(table.hudi(now), table.context(), time, 1)) {
        String file = WriteMarkers.stripMarkerSuffix(marker);
        if (file.contains("_" + time + ".")) {
          table.folder("").delete(file);
        }
      }
    } catch (IOException e) {
      throw new HoodieIOException("Cannot list the write markers of " + time, e);
    }
  }

  /** Removes the heartbeat of a write that is off the timeline. */
  public void forgetWrite(String write) {
    heartbeats().delete(write);
  }

  /** Finishes a pending rollback. */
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
    deleteMarkedFiles(now, rollback.target()); // Hudi knows only those from when it was scheduled.
    table
        .hudi(now)
        .rollback(
            table.context(), rollback.instant().requestedTime(), instant, target.isPresent(), true);
  }

  /** Records a plan's commit, and removes what was kept beside the plan. */
  public Outcome closeCommitted(Timeline now, String plan) {
    Outcome outcome = committed(now, plan);
    table.history().record(outcome);
    noteClustered(now, now.find(plan).orElseThrow());
    writeMarkers().deleteTree(plan);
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

  private void noteClustered(Timeline now, HoodieInstant plan) {
    try {
      HoodieCommitMetadata commit = now.metadata(plan);
      ClusteringUtils.getClusteringPlan(now.metaClient(), plan)
          .ifPresent(found -> table.clustered().record(commit, found.getRight().getStrategy()));
      table.backlog().remove(Timeline.replaced(commit));
    } catch (HoodieIOException e) {
      LOG.warn(
          "Cannot note the files of plan {}, which may be sorted again", plan.requestedTime(), e);
    }
  }

  private void forget(String plan) {

    table.owners().remove(plan);
    table.markers().remove(plan);
  }

  /** Whether Hudi's cleaner is at work on the rollback: it holds no lock, but a heartbeat. */
  public boolean isRunning(Timeline.Rollback rollback) {
    return lastBeat(rollback.instant().requestedTime()).filter(beat -> !isStale(beat)).isPresent();
  }

  /** Whether the write's heartbeat has stopped. A stock single writer never had one. */
  public boolean isDead(String write) {
    return lastBeat(write).filter(this::isStale).isPresent();
  }

  /** Leaves a heartbeat that nobody renews, so that the write is rolled back once it runs out. */
  public void leaveToExpire(String write) {
    heartbeats().write(write, Json.versioned());
  }

  /** The outcome of a plan that is complete on the timeline. */
  public static Outcome committed(Timeline now, String plan) {
    HoodieCommitMetadata metadata = now.metadata(now.find(plan).orElseThrow());
    return Outcome.committed(
        plan, Timeline.replaced(metadata).size(), metadata.getWriteStats().size());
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
    Step.ROLLBACK_SCHEDULED.reach(time);
    return Optional.of(
        new Timeline.Rollback(
            metaClient.createNewInstant(
                HoodieInstant.State.REQUESTED, HoodieTimeline.ROLLBACK_ACTION, rollback),
            time,
            target.get().getAction()));
  }

  /** Lists the plan's partitions, since Hudi's rollback knows only files with a write marker. */
  private void sweep(Plan plan) {
    for (String partition : plan.partitions()) {
      Folder folder = table.folder(partition);
      folder.names().stream()
          .filter(name -> name.contains("_" + plan.id() + "."))
          .forEach(folder::delete);
    }
  }

  private boolean isStale(Instant beat) {
    return Instant.now().isAfter(beat.plus(table.settings().heartbeatTimeout()));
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
