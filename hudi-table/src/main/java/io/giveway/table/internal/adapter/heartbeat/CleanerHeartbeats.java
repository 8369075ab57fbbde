package io.giveway.table.internal.adapter.heartbeat;

import io.giveway.table.internal.adapter.ClientFields;
import io.giveway.table.internal.table.HudiTable;
import java.io.IOException;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.client.heartbeat.HoodieHeartbeatClient;

/**
 * The heartbeat client for Hudi's cleaner. When a write's heartbeat has expired, the cleaner
 * rechecks that the write is pending and then rolls it back, even if it has committed since. So
 * this class waits for the table lock before that recheck: a commit in progress finishes, and a
 * later commit finds its heartbeat lost.
 */
public final class CleanerHeartbeats extends HoodieHeartbeatClient {
  private static final long serialVersionUID = 1L;

  private final transient HudiTable table;

  private CleanerHeartbeats(HudiTable table) {
    super(
        table.storage(),
        table.config().getBasePath(),
        table.config().getHoodieClientHeartbeatIntervalInMs(),
        table.config().getHoodieClientHeartbeatTolerableMisses());
    this.table = table;
  }

  /** Installs this class in a client that runs table services. */
  public static void attach(BaseHoodieClient client) {
    ClientFields.setHeartbeats(
        client,
        new CleanerHeartbeats(new HudiTable(client.getEngineContext(), client.getConfig())));
  }

  @Override
  public boolean isHeartbeatExpired(String instant) throws IOException {
    // Hudi would log a warning for an instant without a heartbeat, such as a scheduled compaction.
    boolean expired =
        !HoodieHeartbeatClient.heartbeatExists(
                table.storage(), table.config().getBasePath(), instant)
            || super.isHeartbeatExpired(instant);
    // Only for writes: Hudi already holds the lock when it asks about a rollback or a compaction.
    if (expired && isPendingWrite(instant)) { // guard: cleaner-waits
      return table.locked(now -> !now.isCompleted(instant));
    }
    return expired;
  }

  private boolean isPendingWrite(String instant) {
    return table.timeline().pendingWrites().stream()
        .anyMatch(write -> write.requestedTime().equals(instant));
  }
}
