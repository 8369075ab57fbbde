package io.giveway.clustering.internal.plan;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Marker;
import io.giveway.clustering.internal.table.Outcome;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.clustering.internal.table.Rollbacks;
import io.giveway.clustering.internal.table.Timeline;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes what nobody else will: plans that are dead or rejected and have no owner, rollbacks that
 * were cut off, dead writes, and stray files and markers. Every write runs it when it has ended.
 */
public final class Reaper {

  private static final Logger LOG = LoggerFactory.getLogger(Reaper.class);

  /** So that a leftover which will not go away cannot hold a write for ever. */
  private static final int MOST_CHORES = 50;

  private final GuardedTable table;
  private final Rollbacks rollbacks;

  public Reaper(GuardedTable table) {
    this.table = table;
    this.rollbacks = new Rollbacks(table);
  }

  /** Looks without the lock, which is all that most calls do, and again under it before it acts. */
  public void reap() {
    for (int i = 0; i < MOST_CHORES && nextChore(table.timeline()).isPresent(); i++) {
      boolean done =
          table.locked(
              now -> {
                Optional<Runnable> chore = nextChore(now);
                chore.ifPresent(Runnable::run);
                return chore.isEmpty();
              });
      if (done) {
        return;
      }
    }
  }

  private Optional<Runnable> nextChore(Timeline now) {
    for (Plan plan : now.plans()) {
      Optional<Outcome> end = verdict(now, plan);
      if (end.isPresent()) {
        return Optional.of(
            () -> LOG.info("Removed {}", rollbacks.removePlan(now, plan, end.get()).line()));
      }
    }
    for (Timeline.Rollback rollback : now.pendingRollbacks()) {
      if (isCutOff(now, rollback)) {
        return Optional.of(() -> rollbacks.finish(rollback));
      }
    }
    for (HoodieInstant write : now.pendingWrites()) {
      String time = write.requestedTime();
      if (rollbacks.isDead(time) && now.pendingRollbackOf(time).isEmpty()) {
        return Optional.of(() -> rollbacks.removeWrite(now, time));
      }
    }
    Optional<String> zombie = rollbacks.findZombie(now);
    if (zombie.isPresent()) {
      return Optional.of(() -> rollbacks.removeZombie(now, zombie.get()));
    }
    return Stream.concat(table.markers().plans().stream(), table.owners().plans().stream())
        .filter(id -> now.plan(id).isEmpty())
        .findFirst()
        .map(id -> () -> rollbacks.closeEnded(now, id));
  }

  private Optional<Outcome> verdict(Timeline now, Plan plan) {
    String id = plan.id();
    // Removals hold the lock, so one that is pending under the lock was cut off.
    boolean removing = now.pendingRollbackOf(id).isPresent();
    if (!removing && table.owners().isAlive(id)) { // guard: live-owner
      return Optional.empty();
    }
    boolean dead = removing || table.owners().exists(id);
    boolean old = table.isOverdue(now, plan);
    Optional<Marker> marker = table.markers().find(id);
    if (marker.isPresent()) {
      long later =
          now.completedAfter(Collections.max(List.of(id, marker.get().write().orElse(id))));
      boolean inGrace = !plan.isInflight() && later < table.settings().get(Options.GRACE_COMMITS);
      return dead || old || !inGrace
          ? Optional.of(Outcome.gaveWay(id, marker.get()))
          : Optional.empty();
    }
    if (dead) {
      return Optional.of(Outcome.died(id));
    }
    return old
        ? Optional.of(
            Outcome.of(
                id, Outcome.Kind.ABANDONED, "no job ran it within " + Options.PLAN_AGE.key()))
        : Optional.empty();
  }

  /** A compaction's rollback is its runner's business, and a completed commit's a user's. */
  private boolean isCutOff(Timeline now, Timeline.Rollback rollback) {
    return !rollback.targetAction().contains(HoodieTimeline.COMPACTION_ACTION)
        && !now.isCompleted(rollback.target())
        && now.metaClient()
            .getActiveTimeline()
            .getRestoreTimeline()
            .filterInflightsAndRequested()
            .empty()
        && !rollbacks.isRunning(rollback);
  }
}
