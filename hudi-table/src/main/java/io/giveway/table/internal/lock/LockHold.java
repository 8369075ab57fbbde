package io.giveway.table.internal.lock;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.table.internal.util.Json;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/**
 * The process that has a table's default lock, and since when by its clock.
 *
 * @param startedMs when the process started, which distinguishes it from a later process with the
 *     same id; 0 if unknown
 */
public record LockHold(String process, long sinceMs, long startedMs) {
  /** As {@code <id>@<host>}. */
  private static final String THIS_PROCESS = ManagementFactory.getRuntimeMXBean().getName();

  private static final long STARTED_MS =
      ProcessHandle.current().info().startInstant().map(Instant::toEpochMilli).orElse(0L);

  static LockHold ofThisProcess() {
    return new LockHold(THIS_PROCESS, System.currentTimeMillis(), STARTED_MS);
  }

  /** Parses a hold. Returns empty if the JSON is incomplete or names no holder. */
  static Optional<LockHold> of(JsonNode json) {
    return Optional.of(Json.read(json, LockHold.class)).filter(hold -> hold.sinceMs() > 0);
  }

  /** Returns whether the process is known to have ended. False for a process on another host. */
  boolean hasEnded() {
    return localId().filter(id -> ProcessHandle.of(id).isEmpty()).isPresent();
  }

  /** Returns whether the holder is another process on this host, and is known to be running. */
  boolean isOfRunningRival() {
    return localId()
        .filter(id -> id != ProcessHandle.current().pid())
        .flatMap(LockHold::running)
        .flatMap(ProcessHandle.Info::startInstant)
        .filter(started -> started.toEpochMilli() == startedMs)
        .isPresent();
  }

  private Optional<Long> localId() {
    String id = StringUtils.removeEnd(process, THIS_PROCESS.substring(THIS_PROCESS.indexOf('@')));
    return Optional.of(id).filter(StringUtils::isNumeric).map(Long::parseLong);
  }

  /** Returns empty also for a zombie process, which has an id but no command line. */
  private static Optional<ProcessHandle.Info> running(long id) {
    return ProcessHandle.of(id)
        .map(ProcessHandle::info)
        .filter(info -> info.commandLine().isPresent());
  }
}
