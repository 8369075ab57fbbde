package io.giveway.clustering.internal.guard;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.WriteRefusedException;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.protocol.Reaper;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.turn.Turn;
import io.giveway.table.internal.adapter.exceptions.StaleWriteException;
import io.giveway.table.internal.metadata.KnownFiles;
import io.giveway.table.internal.metadata.StatisticsRepair;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.shim.Tasks;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import io.giveway.table.internal.write.PartitionCheck;
import java.io.FileNotFoundException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.exception.HoodieWriteConflictException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a write under the protocol: sets the required Hudi options, reruns the write if clustering
 * made it stale, and runs the reaper afterwards. The body of a write is everything from reading its
 * input to the commit.
 *
 * @param awaitTurn runs before the first attempt. A write that commits a pending instant must not
 *     wait in it.
 */
public record GuardedWrite(
    HoodieEngineContext context, TableSetup setup, BeforeCommit beforeCommit, Runnable awaitTurn) {
  private static final Logger LOG = LoggerFactory.getLogger(GuardedWrite.class);
  private static final int MAX_RUNS = 10;
  private static final Pattern TIMELINE_FILE =
      Pattern.compile(Timeline.FOLDER + "/(?<time>\\d+)[._]");

  private enum Next {
    RUN_AGAIN,
    RETURN,
    THROW
  }

  public GuardedWrite(HoodieEngineContext context, TableSetup setup) {
    this(context, setup, BeforeCommit.NOTHING, () -> Turn.awaitEnd(context, setup));
  }

  /**
   * Returns the body's result, or empty if the write committed but a later step failed on a file
   * that clustering or the archiver had removed.
   */
  public <T> Optional<T> run(Function<WriteAttempt, T> body) {
    return run(body, () -> {});
  }

  /** Like {@link #run(Function)}, for a write that may delete and recreate the table's folder. */
  public <T> Optional<T> runWiping(Function<WriteAttempt, T> body) {
    return TableWipe.run(context, setup, recreated -> run(body, recreated));
  }

  private <T> Optional<T> run(Function<WriteAttempt, T> body, Runnable ready) {
    for (int run = 1; ; run++) {
      try (WriteAttempt attempt = new WriteAttempt(run, setup.overrides(), ready, beforeCommit);
          Tasks tasks = Tasks.follow(context, setup.path())) {
        try {
          if (run == 1) {
            awaitTurn.run();
          }
          ProtocolStep.WRITE_BEGINS.reach("");
          T result = body.apply(attempt);
          tasks.close();
          tidy(attempt);
          return Optional.of(result);
        } catch (Exception e) { // Spark throws checked exceptions without declaring them.
          Next next = Failures.uninterrupted(() -> recover(attempt, tasks, e));
          if (next == Next.RETURN) {
            LOG.warn(
                "The write to {} has committed; cleaning and sync are left to the next write",
                setup.path(),
                e);
            return Optional.empty();
          }
          if (next == Next.THROW || run == MAX_RUNS) {
            Optional<RuntimeException> clearer =
                attempt
                    .explanation()
                    .or(() -> Failures.find(e, WriteRefusedException.class))
                    .or(() -> Failures.find(e, GivewayException.class))
                    .or(
                        () ->
                            PartitionCheck.explain(e)
                                .filter(unused -> !attempt.instants().isEmpty()));
            if (clearer.isPresent()) {
              throw clearer.get();
            }
            throw e;
          }
          LOG.info("Retrying a write to {}: {}", setup.path(), Failures.describe(e));
          GuardedTable.find(context, setup).ifPresent(TableWipe::awaitNone);
        }
      }
    }
  }

  /** Hudi can return with its instant pending: after row errors, or if empty commits are off. */
  private void tidy(WriteAttempt attempt) {
    try {
      GuardedTable seen = attempt.table().orElseGet(() -> GuardedTable.open(context, setup));
      Timeline now = seen.timeline();
      for (String write : attempt.instants()) {
        if (now.hasCommitted(write)) {
          ProtocolStep.WRITE_COMMITTED.reach(write);
        } else if (!attempt.isStaged(write)) {
          rollBack(GuardedTable.open(context, setup), write);
          now = seen.timeline();
        }
      }
      if (new Reaper(seen).hasWork(now)) {
        new Reaper(GuardedTable.open(context, setup)).reap();
      }
      StatisticsRepair repair = new StatisticsRepair(seen);
      if (repair.isDue(now)) {
        if (now.completed().stream()
            .allMatch(commit -> attempt.instants().contains(commit.requestedTime()))) {
          repair.markDone(now);
        } else {
          new StatisticsRepair(GuardedTable.open(context, setup)).run();
        }
      }
    } catch (Exception e) {
      LOG.warn(
          "The write to {} is done, but its cleanup is left to the next write", setup.path(), e);
    }
  }

  /** Finds out whether a failed attempt committed, and rolls it back if that is safe. */
  private Next recover(WriteAttempt attempt, Tasks tasks, Exception failure) {
    attempt.closeClients();
    KnownFiles.forget(setup.path());
    boolean committing = attempt.instants().stream().anyMatch(attempt::isCommitting);
    try {
      boolean stopped = tasks.stop();
      GuardedTable table = GuardedTable.open(context, setup);
      boolean orphaned = removeOrphans(table);
      Timeline now = table.timeline();
      if (committing
          && TableWipe.erases(table, now, attempt.instant())) { // guard: overwritten-write
        return Next.RETURN;
      }
      // Hudi drops the cause of a validator's failure; the attempt has kept it.
      boolean lostFile =
          Stream.concat(Stream.of(failure), attempt.explanation().stream())
              .flatMap(cause -> Failures.find(cause, FileNotFoundException.class).stream())
              .map(missing -> String.valueOf(missing.getMessage()))
              .anyMatch(missing -> isLostToPlan(table, now, missing) || isArchived(now, missing));
      boolean stale =
          Failures.find(failure, StaleWriteException.class).isPresent()
              || attempt.explanation().filter(StaleWriteException.class::isInstance).isPresent();
      boolean isFinal =
          stale
              || table.failuresAreFinal()
              || Failures.find(failure, HoodieWriteConflictException.class).isPresent();
      // There are several instants if Hudi retried after a conflict with another writer.
      for (String write : attempt.instants()) {
        if (now.hasCommitted(write)) {
          return lostFile ? Next.RETURN : Next.THROW;
        }
        if (attempt.isCommitting(write) && !isFinal) { // guard: unknown-write
          new Rollbacks(table).leaveToExpire(write);
          return Next.THROW;
        }
        stale |= attempt.hasLostHeartbeat(write);
        // On copy-on-write, a stale location fails the task long before the check.
        stale |= new WriteCheck(table).mayHaveLostItsFiles(now, write);
        if (stopped) {
          rollBack(table, write);
        } else {
          new Rollbacks(table).leaveToExpire(write);
        }
      }
      return stale || lostFile || orphaned ? Next.RUN_AGAIN : Next.THROW;
    } catch (Exception e) {
      if (committing && TableWipe.isDeleted(context, setup)) { // guard: deleted-table
        return Next.RETURN;
      }
      if (!attempt.instants().isEmpty()) {
        LOG.warn(
            "{}: cannot tell whether failed write {} committed",
            setup.path(),
            attempt.instant(),
            e);
      }
      return Next.THROW;
    }
  }

  /**
   * Whether the message names a file that is missing because of a plan. Either a rolled-back plan
   * wrote the file, whose name then has the plan's instant, or a plan replaced it and it was
   * cleaned.
   */
  private static boolean isLostToPlan(GuardedTable table, Timeline now, String missing) {
    return table.history().plans().stream()
            .filter(missing::contains)
            .flatMap(plan -> table.history().find(plan).stream())
            .anyMatch(outcome -> outcome.kind() != PlanOutcome.Kind.COMMITTED)
        || now.replaced().stream().anyMatch(group -> missing.contains(group.getFileId()));
  }

  /** Whether the message names a timeline file that was archived after the write had listed it. */
  private static boolean isArchived(Timeline now, String missing) {
    Matcher file = TIMELINE_FILE.matcher(missing);
    return file.find()
        && now.find(file.group("time")).isEmpty()
        && now.hasCommitted(file.group("time"));
  }

  /** An orphaned instant fails every write and listing, so no write would get to run the reaper. */
  private static boolean removeOrphans(GuardedTable table) {
    Timeline now = table.timeline();
    List<HoodieInstant> orphans = now.pendingWrites().stream().filter(now::isOrphan).toList();
    if (!orphans.isEmpty()) { // guard: orphaned-write
      orphans.forEach(orphan -> rollBack(table, orphan.requestedTime()));
      return true;
    }
    return false;
  }

  private static void rollBack(GuardedTable table, String write) {
    Rollbacks rollbacks = new Rollbacks(table);
    try {
      boolean presumedDead =
          table.locked(
              now -> {
                boolean byAnother = now.hasRollbackOf(write) && !now.hasCommitted(write);
                rollbacks.removeWrite(now, write);
                return byAnother;
              });
      if (presumedDead) { // guard: late-files
        rollbacks.sweepWrite(write);
      }
    } catch (Exception e) {
      LOG.warn(
          "{}: cannot roll back write {}; a later write will",
          table.config().getBasePath(),
          write,
          e);
      rollbacks.leaveToExpire(write);
    }
  }
}
