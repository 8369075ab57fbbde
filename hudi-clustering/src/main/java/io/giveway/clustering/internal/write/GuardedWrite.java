package io.giveway.clustering.internal.write;

import io.giveway.clustering.WriteRefusedException;
import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plan.Reaper;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Rollbacks;
import io.giveway.clustering.internal.table.Tasks;
import io.giveway.clustering.internal.table.Timeline;
import java.io.FileNotFoundException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.exception.HoodieWriteConflictException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a write under the protocol: with the derived options, again if clustering made it stale, and
 * with the reaper after it. The body is the whole write, from reading its input to the commit.
 */
public final class GuardedWrite {
  private static final Logger LOG = LoggerFactory.getLogger(GuardedWrite.class);
  private static final int MOST_RUNS = 10;

  private enum Next {
    RUN_AGAIN,
    RETURN,
    THROW
  }

  private final HoodieEngineContext context;
  private final TableSetup setup;
  private final BeforeCommit beforeCommit;

  public GuardedWrite(HoodieEngineContext context, TableSetup setup) {
    this(context, setup, BeforeCommit.NOTHING);
  }

  public GuardedWrite(HoodieEngineContext context, TableSetup setup, BeforeCommit beforeCommit) {
    this.context = context;
    this.setup = setup;
    this.beforeCommit = beforeCommit;
  }

  /** Returns the body's result; empty if it committed and then tripped over a plan's removal. */
  public <T> Optional<T> run(Function<WriteAttempt, T> body) {
    return run(body, () -> {});
  }

  /** The same for a write that may delete the table's folder and create it anew. */
  public <T> Optional<T> runWiping(Function<WriteAttempt, T> body) {
    return TableWipe.run(context, setup, recreated -> run(body, recreated));
  }

  private <T> Optional<T> run(Function<WriteAttempt, T> body, Runnable ready) {
    for (int run = 1; ; run++) {
      Instant began = Instant.now();
      try (WriteAttempt attempt = new WriteAttempt(run, setup.overrides(), ready, beforeCommit);
          Tasks tasks = Tasks.follow(context)) {
        try {
          Step.WRITE_BEGINS.reach("");
          T result = body.apply(attempt);
          tasks.close();
          tidy(attempt);
          return Optional.of(result);
        } catch (Exception e) { // Spark throws checked exceptions without declaring them.
          Next next = Failures.uninterrupted(() -> recover(attempt, tasks, e, began));
          if (next == Next.RETURN) {
            LOG.warn(
                "The write to {} has committed; cleaning and sync are left to the next one",
                setup.path(),
                e);
            return Optional.empty();
          }
          if (next == Next.THROW || run == MOST_RUNS) {
            Optional<RuntimeException> clearer =
                attempt.explanation().or(() -> Failures.find(e, WriteRefusedException.class));
            if (clearer.isPresent()) {
              throw clearer.get();
            }
            throw e;
          }
          LOG.info("Clustering changed {} under a write, which runs again", setup.path());
        }
      }
    }
  }

  /** Hudi can return with its instant pending: after row errors, or if empty commits are off. */
  private void tidy(WriteAttempt attempt) {
    try {
      GuardedTable table = GuardedTable.open(context, setup);
      Timeline now = table.timeline();
      for (String write : attempt.instants()) {
        if (now.isCompleted(write)) {
          Step.WRITE_COMMITTED.reach(write);
        } else if (!attempt.isStaged(write)) {
          rollBack(table, write);
        }
      }
      new Reaper(table).reap();
    } catch (Exception e) {
      LOG.warn("The write to {} is done, but tidying up is left to the next one", setup.path(), e);
    }
  }

  /** Reads what became of a failed attempt, and rolls it back where that is safe. */
  private Next recover(WriteAttempt attempt, Tasks tasks, Exception failure, Instant began) {
    attempt.closeClients();
    try {
      boolean stopped = tasks.stop();
      GuardedTable table = GuardedTable.open(context, setup);
      Timeline now = table.timeline();
      boolean tripped = trippedOverPlan(table, failure, began);
      boolean stale = Failures.find(failure, StaleWriteException.class).isPresent();
      boolean isFinal =
          table.failuresAreFinal()
              || Failures.find(failure, HoodieWriteConflictException.class).isPresent();
      // Earlier instants lost to another writer, and were retried by Hudi.
      for (String write : attempt.instants()) {
        if (now.isCompleted(write)) {
          return tripped ? Next.RETURN : Next.THROW;
        }
        if (attempt.isCommitting(write) && !isFinal) { // guard: unknown-write
          new Rollbacks(table).leaveToExpire(write);
          return Next.THROW;
        }
        // On copy-on-write, a stale location fails the task long before the check.
        stale |= !new WriteCheck(table).deadTargets(now, write).isEmpty();
        if (stopped) {
          rollBack(table, write);
        }
      }
      return stale || tripped ? Next.RUN_AGAIN : Next.THROW;
    } catch (Exception e) {
      if (!attempt.instants().isEmpty()) {
        LOG.warn("Cannot read what became of failed write {}", attempt.instant(), e);
      }
      return Next.THROW;
    }
  }

  /** Hudi lists the timeline and then reads it, so it can miss a file of a plan that is removed. */
  private static boolean trippedOverPlan(GuardedTable table, Exception failure, Instant began) {
    return Failures.find(failure, FileNotFoundException.class).isPresent()
        && table.history().anyEndedAfter(began.minusSeconds(10));
  }

  private static void rollBack(GuardedTable table, String write) {
    Rollbacks rollbacks = new Rollbacks(table);
    try {
      table.locked(
          now -> {
            rollbacks.removeWrite(now, write);
            return write;
          });
    } catch (Exception e) {
      LOG.warn("Cannot roll back write {}; a later write will", write, e);
      rollbacks.leaveToExpire(write);
    }
  }
}
