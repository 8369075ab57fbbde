package io.giveway.table.internal.adapter.heartbeat;

import io.giveway.table.internal.adapter.exceptions.StaleWriteException;
import io.giveway.table.internal.table.HudiTable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.hudi.client.heartbeat.HeartbeatUtils;
import org.apache.hudi.client.heartbeat.HoodieHeartbeatClient;
import org.apache.hudi.common.heartbeat.HoodieHeartbeatUtils;
import org.apache.hudi.exception.HoodieIOException;

/**
 * A write client's heartbeats. Once a heartbeat has expired, or may have, it stays lost. Stock Hudi
 * resumes it after a pause, although a cleaner may by then have decided to roll the write back, and
 * would do so even after the commit.
 */
public final class WriteHeartbeats extends HoodieHeartbeatClient {
  private static final long serialVersionUID = 1L;

  private final transient HudiTable table;
  private final transient Consumer<String> started;
  private final transient Map<String, Instant> lastBeats = new ConcurrentHashMap<>();
  private final transient Set<String> lost = ConcurrentHashMap.newKeySet();

  /** {@code started} is called for each new instant. Hudi has no other callback for that. */
  public WriteHeartbeats(HudiTable table, Consumer<String> started) {
    super(
        table.storage(),
        table.config().getBasePath(),
        Math.max(1000, table.settings().heartbeatTimeout().toMillis() / 4),
        table.config().getHoodieClientHeartbeatTolerableMisses());
    this.table = table;
    this.started = started;
  }

  @Override
  public void start(String instant) {
    started.accept(instant);
    lastBeats.put(instant, table.now());
    super.start(instant);
  }

  /** Resumes the heartbeat of an instant that another client staged. Throws if it is lost. */
  public void resume(String instant) {
    started.accept(instant);
    lastBeats.put(instant, lastBeat(instant));
    confirm(instant);
    super.start(instant);
    confirm(instant);
  }

  /** Stops the heartbeat. The instant stays alive until its latest beat expires. */
  public void suspend(String instant) {
    stopHeartbeatTimers();
    confirm(instant);
  }

  /** Throws if the heartbeat is lost. The write then runs again. */
  public void confirm(String instant) {
    if (lastBeats.containsKey(instant) && isHeartbeatExpired(instant)) { // guard: heartbeat-lost
      throw StaleWriteException.presumedDead(instant);
    }
  }

  /** Hudi calls this after each beat, so it sees every gap between two beats. */
  @Override
  public synchronized boolean isHeartbeatExpired(String instant) {
    Instant latest = lastBeat(instant);
    Instant before = lastBeats.replace(instant, latest);
    boolean expired = hasRunOut(latest) || (before != null && hasRunOut(before));
    if (expired && before != null && lost.add(instant)) {
      // A late beat must not make a staged instant look alive to the process that publishes it.
      stopHeartbeatTimers();
      HeartbeatUtils.deleteHeartbeatFile(table.storage(), table.config().getBasePath(), instant);
    }
    return expired || isLost(instant);
  }

  public boolean isLost(String instant) {
    return lost.contains(instant);
  }

  /** Treats a beat as expired 10% before the timeout, to allow for clock skew. */
  private boolean hasRunOut(Instant beat) {
    Duration timeout = table.settings().heartbeatTimeout();
    return table.now().isAfter(beat.plus(timeout).minus(timeout.dividedBy(10)));
  }

  private Instant lastBeat(String instant) {
    try {
      return Instant.ofEpochMilli(
          HoodieHeartbeatUtils.getLastHeartbeatTime(
              table.storage(), table.config().getBasePath(), instant));
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read the heartbeat of " + instant, e);
    }
  }
}
