package io.giveway.clustering.internal.turn;

import io.giveway.clustering.internal.state.PlanOwners;
import io.giveway.clustering.internal.state.PreparedGroups;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;

/**
 * A clustering job's request that writers start no write for a moment. The file is also the job's
 * heartbeat. Safety does not depend on it: if a write does not wait, the job's plan gives way.
 */
public final class TurnFile {

  /** The longest that a writer can mistake a dead job for a live one. */
  public static final Duration LEASE = Duration.ofSeconds(3);

  private static final String LAST_PAUSE = "last-pause";

  /** How long a write waited for a turn, and when it went on. */
  public record Pause(long pausedMs, long atMs) {}

  private final PlanOwners holder;
  private final Folder folder;

  public TurnFile(GuardedTable table) {
    this(table.folder(TableLock.FOLDER), table::now);
  }

  /** Creates the turn file under {@code giveway}, which is Giveway's folder in the table. */
  public TurnFile(Folder giveway, InstantSource clock) {
    this.holder = new PlanOwners(giveway.child(PreparedGroups.FOLDER), LEASE, clock);
    this.folder = giveway;
  }

  /** The id of the turn, if its job is alive. */
  public Optional<String> current() {
    return holder
        .find(PreparedGroups.TURN)
        .filter(PlanOwners.Owner::alive)
        .map(PlanOwners.Owner::name);
  }

  public void beat(String id) {
    holder.beat(PreparedGroups.TURN, id);
  }

  public void end() {
    holder.remove(PreparedGroups.TURN);
  }

  public Optional<Pause> lastPause() {
    return Optional.of(Json.read(folder.read(LAST_PAUSE), Pause.class))
        .filter(pause -> pause.atMs() > 0);
  }

  public void recordPause(Duration pause) {
    folder.write(
        LAST_PAUSE, Json.versioned(new Pause(pause.toMillis(), System.currentTimeMillis())));
  }
}
