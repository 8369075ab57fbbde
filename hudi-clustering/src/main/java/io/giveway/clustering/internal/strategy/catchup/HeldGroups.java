package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.state.PreparedGroups;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.runtime.TableRuntime;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The prepared groups that one job works on. It keeps their heartbeats, and flags their ids in the
 * table's runtime, so that writers of this process need not read those heartbeats.
 */
public final class HeldGroups implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HeldGroups.class);

  private final GuardedTable table;
  private final Set<String> ids = new HashSet<>();
  private final TableRuntime.Use heartbeat;

  HeldGroups(GuardedTable table) {
    this.table = table;
    this.heartbeat =
        table
            .runtime()
            .every(
                PreparedGroups.LEASE.dividedBy(3),
                "renew its prepared groups",
                () -> forEach(id -> table.prepared().beat(id, table.processName())));
  }

  public synchronized void hold(String id) {
    ids.add(id);
    table.runtime().flags().add(id);
    table.prepared().beat(id, table.processName());
  }

  public synchronized int count() {
    return ids.size();
  }

  /** Deletes a group that is committed, or of no more use. */
  public synchronized void remove(String id) {
    ids.remove(id);
    table.runtime().flags().remove(id);
    table.prepared().remove(id);
  }

  /** Releases the remaining groups. Their files stay in the table for the next job. */
  @Override
  public synchronized void close() {
    heartbeat.close();
    forEach(table.prepared()::release);
    table.runtime().flags().removeAll(ids);
    ids.clear();
  }

  /** Skips groups that are gone, since the table's folder may be in the middle of a deletion. */
  private synchronized void forEach(Consumer<String> action) {
    try {
      ids.stream().filter(id -> table.prepared().lastHeld(id).isPresent()).forEach(action);
    } catch (RuntimeException e) {
      LOG.warn("Cannot access the prepared groups of {}", table.config().getBasePath(), e);
    }
  }
}
