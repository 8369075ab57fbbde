package io.giveway.clustering.internal.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.exception.HoodieIOException;

/**
 * Stores the groups that are sorted but not yet committed, each in a folder. Safety does not depend
 * on their owners: two jobs that take the same group only waste work.
 */
public final class PreparedGroups {
  /** Short, so that a restarted job soon takes over. */
  public static final Duration LEASE = Duration.ofSeconds(15);

  public static final String FOLDER = "prepared";

  /** The file of a turn, which shares the folder with the groups. */
  public static final String TURN = "turn";

  private static final String MANIFEST = "manifest";
  private static final String OWNER = "owner";

  private final Folder folder;

  private final InstantSource clock;

  /** Creates the store under {@code giveway}, which is Giveway's folder in the table. */
  public PreparedGroups(Folder giveway, InstantSource clock) {
    this.clock = clock;
    this.folder = giveway.child(FOLDER);
  }

  /** The ids of the groups, and {@link #TURN} if there is a turn. */
  public List<String> names() {
    return folder.names();
  }

  public List<PreparedGroup> all() {
    return names().stream()
        .filter(name -> !name.equals(TURN))
        .flatMap(id -> find(id).stream())
        .toList();
  }

  /** Returns the group, or empty if its manifest is missing, incomplete or of a later release. */
  public Optional<PreparedGroup> find(String id) {
    try {
      JsonNode manifest = folder(id).require(MANIFEST);
      return Optional.of(Json.read(manifest, PreparedGroup.class))
          .filter(group -> manifest.path("version").asInt() == 1 && id.equals(group.id()));
    } catch (HoodieIOException gone) {
      return Optional.empty();
    }
  }

  public void save(PreparedGroup group) {
    folder(group.id()).write(MANIFEST, Json.versioned(group));
  }

  /** Deletes the group's files that its manifest does not list. */
  public void tidy(PreparedGroup group) {
    Set<String> kept = new HashSet<>(Set.of(MANIFEST, OWNER));
    group.files().forEach(file -> kept.add(file.name()));
    Folder files = folder(group.id());
    files.names().stream().filter(name -> !kept.contains(name)).forEach(files::delete);
  }

  public void remove(String id) {
    folder.deleteTree(id);
  }

  public Folder folder(String id) {
    return folder.child(id);
  }

  public boolean hasOwner(String id) {
    return new PlanOwners(folder(id), LEASE, clock).isAlive(OWNER);
  }

  public Optional<Instant> lastHeld(String id) {
    return folder(id).modified(OWNER);
  }

  public void beat(String id, String owner) {
    new PlanOwners(folder(id), LEASE, clock).beat(OWNER, owner);
  }

  /** Lets any job take the group at once. */
  public void release(String id) {
    new PlanOwners(folder(id), Duration.ZERO, clock).beat(OWNER, "nobody");
  }
}
