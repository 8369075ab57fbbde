package io.giveway.clustering.internal.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** Records who runs which plan. An owner rewrites its file as its heartbeat. */
public record PlanOwners(Folder folder, Duration timeout, InstantSource clock) {
  /** An owner as others see it. */
  public record Owner(String name, boolean alive) {}

  /** Returns the owner. Its own timeout, not the reader's, decides whether it is alive. */
  public Optional<Owner> find(String plan) {
    return folder
        .modified(plan)
        .map(
            beat -> {
              JsonNode content = folder.read(plan);
              // Empty content means that a heartbeat is being written, or its writer died.
              Instant last = content.has("timeoutMs") ? beat : folder.modified(plan).orElse(beat);
              long limit = content.path("timeoutMs").asLong(timeout.toMillis());
              return new Owner(
                  Json.text(content, "owner").orElse("unknown"),
                  clock.instant().isBefore(last.plusMillis(limit)));
            });
  }

  public boolean isAlive(String plan) {
    return find(plan).filter(Owner::alive).isPresent();
  }

  public boolean exists(String plan) {
    return folder.modified(plan).isPresent();
  }

  public void beat(String plan, String owner) {
    folder.write(plan, Json.versioned().put("owner", owner).put("timeoutMs", timeout.toMillis()));
  }

  public List<String> plans() {
    return folder.names();
  }

  public void remove(String plan) {
    folder.delete(plan);
  }
}
