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
 * heartbeat. No safety rests on it: a write that does not wait costs the job its plan.
 */
public final class TurnFile {

  /** The longest that a writer can take a dead job for a live one. */
  public static final Duration LEASE = Duration.ofSeconds(3);

  private static final String LAST_PAUSE = "last-pause";

  /** How long a write waited for a turn, and when it went on. */
  public record Pause(long pausedMs, long atMs) {}

  private final PlanOwners holder;
  private final Folder notes;

  public TurnFile(GuardedTable table) {
    this(table.folder(TableLock.FOLDER), table::now);
  }

  /** Given Giveway's folder in the table. */
  public TurnFile(Folder giveway, InstantSource clock) {
    this.holder = new PlanOwners(giveway.child(PreparedGroups.FOLDER), LEASE, clock);
    this.notes = giveway;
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
    return Optional.of(Json.read(notes.read(LAST_PAUSE), Pause.class))
        .filter(pause -> pause.atMs() > 0);
  }

  public void notePause(Duration pause) {
    notes.write(
        LAST_PAUSE, Json.versioned(new Pause(pause.toMillis(), System.currentTimeMillis())));
  }
}
