package io.giveway.clustering.internal.protocol;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.util.Threads;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A plan's owner at work: it keeps the heartbeat, and looks out for a reason to stop early. */
public final class PlanHeartbeat implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PlanHeartbeat.class);
  private static final long LOOKOUT_MS = 500;

  private final GuardedTable table;
  private final String plan;
  private final String name;
  private final ScheduledExecutorService timer =
      Executors.newScheduledThreadPool(2, Threads.daemons("giveway-owner"));
  private boolean closed;

  /** Takes the plan. The caller holds the lock, and has seen that it has no owner. */
  public PlanHeartbeat(GuardedTable table, String plan) {
    this.table = table;
    this.plan = plan;
    this.name = table.processName();
    table.owners().beat(plan, name);
    every(table.settings().get(Options.HEARTBEAT).toMillis() / 3, this::beat);
  }

  /** Calls {@code stop} once the plan has a marker, was taken away, or is cancelled. */
  public void lookOut(BooleanSupplier cancelled, Runnable stop) {
    every(
        LOOKOUT_MS,
        () -> {
          if (cancelled.getAsBoolean()
              || table.markers().find(plan).isPresent()
              || !table.owners().exists(plan)) {
            stop.run();
          }
        });
  }

  /** Stops the heartbeat. Its file stays, to be removed with the plan or else to run out. */
  @Override
  public synchronized void close() {
    closed = true;
    timer.shutdown();
  }

  private synchronized void beat() {
    // Others may have acted on a heartbeat that ran out, so it stays that way.
    if (!closed && table.owners().isAlive(plan)) { // guard: owner-expired
      table.owners().beat(plan, name);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the timer, and logs its failures.
  private void every(long millis, Runnable task) {
    timer.scheduleWithFixedDelay(
        () -> {
          try {
            task.run();
          } catch (RuntimeException e) {
            LOG.warn(
                "{}: the owner of plan {} cannot reach the table, and will try again",
                table.config().getBasePath(),
                plan,
                e);
          }
        },
        millis,
        millis,
        TimeUnit.MILLISECONDS);
  }
}
