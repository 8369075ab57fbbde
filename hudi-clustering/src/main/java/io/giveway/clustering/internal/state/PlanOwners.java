package io.giveway.clustering.internal.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** Who runs which plan. An owner's file is also its heartbeat: it rewrites the file. */
public final class PlanOwners {
  /** An owner as others see it. */
  public record Owner(String name, boolean alive) {}

  private final Folder folder;
  private final Duration timeout;

  private final InstantSource clock;

  public PlanOwners(Folder folder, Duration timeout, InstantSource clock) {
    this.clock = clock;
    this.folder = folder;
    this.timeout = timeout;
  }

  /** An owner is judged by its own time-out, which may be longer than the reader's. */
  public Optional<Owner> find(String plan) {
    return folder
        .modified(plan)
        .map(
            beat -> {
              JsonNode content = folder.read(plan);
              // No content means that a beat is being written, or that its writer died doing so.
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
