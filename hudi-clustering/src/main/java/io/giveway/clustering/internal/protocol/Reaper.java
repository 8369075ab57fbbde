package io.giveway.clustering.internal.protocol;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.PreparedGroups;
import io.giveway.clustering.internal.state.RejectMarker;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.turn.TurnFile;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import java.io.FileNotFoundException;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes what nobody else will: plans that are dead or rejected and have no owner, interrupted
 * rollbacks, dead writes, stray files, stray reject markers and useless prepared groups. It also
 * keeps {@link ArchiveHolds} up to date. It runs after every write.
 */
public final class Reaper {

  private static final Logger LOG = LoggerFactory.getLogger(Reaper.class);

  /** A limit, so that a leftover that cannot be removed does not block a write for ever. */
  private static final int MAX_CLEANUPS = 50;

  private static final int MAX_TRIES = 3;

  private final GuardedTable table;
  private final Rollbacks rollbacks;

  public Reaper(GuardedTable table) {
    this.table = table;
    this.rollbacks = new Rollbacks(table);
  }

  /** Whether there is anything to remove. Any configuration of the table will do for this. */
  public boolean hasWork(Timeline now) {
    return nextCleanup(now, new HashSet<>()).isPresent();
  }

  /** Looks for work without the lock, since there is usually none, and again under it to act. */
  public void reap() {
    Set<String> swept = new HashSet<>();
    for (int i = 0; i < MAX_CLEANUPS && nextCleanup(table.timeline(), swept).isPresent(); i++) {
      boolean done =
          table.locked(
              now -> {
                Optional<Runnable> cleanup = nextCleanup(now, swept);
                cleanup.ifPresent(Runnable::run);
                return cleanup.isEmpty();
              });
      if (done) {
        return;
      }
    }
  }

  /**
   * Retries work that lists files without the lock, since a rollback can delete a file while it is
   * being read, or leave an instant without its plan. The work's argument is true on the first try.
   */
  public <T> T againIfFileGone(Function<Boolean, T> work) {
    for (int tries = 1; ; tries++) {
      try {
        return work.apply(tries == 1);
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        if (tries == MAX_TRIES || Failures.find(e, FileNotFoundException.class).isEmpty()) {
          throw e;
        }
        reap();
      }
    }
  }

  /**
   * Returns the next cleanup. Skips the zombies in {@code swept}, which are already removed: some
   * S3 servers keep listing a deleted folder for a while.
   */
  private Optional<Runnable> nextCleanup(Timeline now, Set<String> swept) {
    for (Plan plan : now.plans()) {
      Optional<PlanOutcome> end = verdict(now, plan);
      if (end.isPresent()) {
        return Optional.of(
            () -> LOG.info("Removed {}", rollbacks.removePlan(now, plan, end.get()).line()));
      }
    }
    for (Timeline.Rollback rollback : now.pendingRollbacks()) {
      if (wasInterrupted(now, rollback)) {
        return Optional.of(() -> rollbacks.finish(rollback));
      }
    }
    for (HoodieInstant write : now.pendingWrites()) {
      String time = write.requestedTime();
      if ((rollbacks.isDead(time) || now.isOrphan(write))
          && now.pendingRollbackOf(time).isEmpty()) {
        return Optional.of(() -> rollbacks.removeWrite(now, time));
      }
    }
    Optional<String> zombie =
        rollbacks.zombies(now).filter(time -> !swept.contains(time)).findFirst();
    if (zombie.isPresent()) {
      return Optional.of(
          () -> {
            rollbacks.removeZombie(now, zombie.get());
            swept.add(zombie.get());
          });
    }
    Optional<HoodieInstant> stranded =
        StrandedInstants.find(now, table.config().getMinCommitsToKeep());
    if (stranded.isPresent()) { // guard: stranded-instant
      return Optional.of(() -> StrandedInstants.moveAside(now, stranded.get()));
    }
    Optional<HoodieInstant> earlierTry = StrandedInstants.findEarlierTry(now);
    if (earlierTry.isPresent()) { // guard: earlier-try
      return Optional.of(() -> StrandedInstants.moveAside(now, earlierTry.get()));
    }
    return Stream.concat(table.markers().plans().stream(), table.owners().plans().stream())
        .filter(id -> now.plan(id).isEmpty() && (now.isCompleted(id) || !now.contains(id)))
        .findFirst()
        .<Runnable>map(id -> () -> rollbacks.closeEnded(now, id))
        .or(() -> findLeftover(now))
        .or(() -> ArchiveHolds.nextChange(now));
  }

  private Optional<PlanOutcome> verdict(Timeline now, Plan plan) {
    String id = plan.id();
    // Removals hold the lock, so a rollback that is pending under the lock was interrupted.
    boolean removing = now.pendingRollbackOf(id).isPresent();
    if (!removing && table.owners().isAlive(id)) { // guard: live-owner
      return Optional.empty();
    }
    if (wasUndone(now, plan)) { // guard: undone-plan
      return Optional.of(
          PlanOutcome.of(id, PlanOutcome.Kind.CANCELLED, "a restore or a rollback has undone it"));
    }
    boolean dead = removing || table.owners().exists(id);
    boolean old = table.isOverdue(now, plan);
    Optional<RejectMarker> marker = table.markers().find(id);
    if (marker.isPresent()) {
      long later =
          now.completedAfter(Collections.max(List.of(id, marker.get().write().orElse(id))));
      boolean inGrace = !plan.isInflight() && later < table.settings().get(Options.GRACE_COMMITS);
      return dead || old || !inGrace
          ? Optional.of(PlanOutcome.gaveWay(id, marker.get()))
          : Optional.empty();
    }
    if (dead) {
      return Optional.of(PlanOutcome.died(id));
    }
    return old
        ? Optional.of(
            PlanOutcome.of(
                id, PlanOutcome.Kind.ABANDONED, "no job ran it within " + Options.PLAN_AGE.key()))
        : Optional.empty();
  }

  /** From table version 8, Hudi leaves a committed plan inflight when it rolls it back. */
  private boolean wasUndone(Timeline now, Plan plan) {
    return plan.isInflight()
        && now.pendingRollbackOf(plan.id()).isEmpty()
        && table
            .history()
            .find(plan.id())
            .filter(end -> end.kind() == PlanOutcome.Kind.COMMITTED)
            .isPresent();
  }

  /**
   * Whether a pending rollback was interrupted and has to be finished. A compaction's rollback is
   * left to whoever runs the compaction, and a completed commit's rollback to the user.
   */
  private boolean wasInterrupted(Timeline now, Timeline.Rollback rollback) {
    String target = rollback.target();
    if (now.hasCommitted(target)) {
      // guard: archived-commit
      return false;
    }
    return !rollback.isOfCompaction()
        && (now.find(target).isPresent() || !now.contains(target))
        && !now.isRestoring()
        && !rollbacks.isRunning(rollback);
  }

  /** Returns an action that removes a prepared group or a turn file that nobody will use. */
  private Optional<Runnable> findLeftover(Timeline now) {
    for (String name : table.prepared().names()) {
      if (name.equals(PreparedGroups.TURN)) {
        if (new TurnFile(table).current().isEmpty()) {
          return Optional.of(new TurnFile(table)::end);
        }
      } else if (!table.runtime().flags().contains(name) && isUseless(now, name)) {
        return Optional.of(() -> table.prepared().remove(name));
      }
    }
    return Optional.empty();
  }

  private boolean isUseless(Timeline now, String id) {
    PreparedGroups groups = table.prepared();
    if (groups.hasOwner(id)) {
      return false;
    }
    Instant oldest = table.now().minus(table.settings().get(Options.PLAN_AGE));
    return groups.lastHeld(id).filter(oldest::isBefore).isEmpty()
        || groups
            .find(id)
            .filter(
                group ->
                    !group.files().isEmpty()
                        && Collections.disjoint(group.fileGroups(), now.replaced()))
            .isEmpty();
  }
}
