package io.giveway.clustering.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.clustering.internal.Json;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hudi.exception.HoodieIOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How the latest plans ended. It informs people and paces planning; no safety rests on it. */
public final class History {
  private static final Logger LOG = LoggerFactory.getLogger(History.class);
  private static final int KEPT = 50;

  private final Folder folder;

  History(Folder folder) {
    this.folder = folder;
  }

  public void record(Outcome outcome) {
    try {
      folder.write(
          outcome.plan(),
          Json.versioned()
              .put("outcome", outcome.kind().label())
              .put("write", outcome.write().orElse(null))
              .put("detail", outcome.detail()));
      plans().stream()
          .skip(KEPT)
          .filter(old -> !old.equals(outcome.plan()))
          .forEach(folder::delete);
    } catch (HoodieIOException e) {
      LOG.warn("Cannot record that {}", outcome.line(), e);
    }
  }

  public Optional<Outcome> find(String plan) {
    JsonNode content = folder.read(plan);
    return Arrays.stream(Outcome.Kind.values())
        .filter(kind -> kind.label().equals(content.path("outcome").asText()))
        .findFirst()
        .map(
            kind ->
                new Outcome(
                    plan, kind, Json.text(content, "write"), content.path("detail").asText()));
  }

  /** Newest first. */
  public List<String> plans() {
    return folder.names().stream().sorted(Comparator.reverseOrder()).toList();
  }

  public boolean anyEndedAfter(Instant time) {
    return plans().stream()
        .flatMap(plan -> folder.modified(plan).stream())
        .anyMatch(time::isBefore);
  }
}
