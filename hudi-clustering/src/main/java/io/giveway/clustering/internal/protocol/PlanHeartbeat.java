package io.giveway.clustering.internal.protocol;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.runtime.TableRuntime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.IORunnable;

/** Keeps the heartbeat of a plan's owner, and polls for reasons to stop the plan early. */
public final class PlanHeartbeat implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(500);

  private final GuardedTable table;
  private final String plan;
  private final String name;
  private final List<TableRuntime.Use> timers = new CopyOnWriteArrayList<>();
  private boolean closed;

  /** Takes ownership of the plan. The caller holds the lock, and has seen that it has no owner. */
  public PlanHeartbeat(GuardedTable table, String plan) {
    this.table = table;
    this.plan = plan;
    this.name = table.processName();
    table.owners().beat(plan, name);
    every(table.settings().get(TableOptions.HEARTBEAT).dividedBy(3), this::beat);
  }

  /** Calls {@code stop} once the plan is cancelled, has a reject marker or loses its owner file. */
  public void cancelWhen(BooleanSupplier cancelled, Runnable stop) {
    every(
        POLL,
        () -> {
          if (cancelled.getAsBoolean()
              || table.markers().find(plan).isPresent()
              || !table.owners().exists(plan)) {
            stop.run();
          }
        });
  }

  /** Stops the heartbeat. Its file stays until it is removed with the plan, or expires. */
  @Override
  public synchronized void close() {
    closed = true;
    timers.forEach(TableRuntime.Use::close);
  }

  private synchronized void beat() {
    // Never renew an expired heartbeat: other processes may have acted on it.
    if (!closed && table.owners().isAlive(plan)) { // guard: owner-expired
      table.owners().beat(plan, name);
    }
  }

  private void every(Duration interval, IORunnable task) {
    timers.add(table.runtime().every(interval, "access the files of plan " + plan, task));
  }
}
