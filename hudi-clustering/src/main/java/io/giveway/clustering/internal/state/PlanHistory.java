package io.giveway.clustering.internal.state;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hudi.exception.HoodieIOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records how the latest plans ended, for users and the planner. Safety does not depend on it. */
public record PlanHistory(Folder folder) {
  private static final Logger LOG = LoggerFactory.getLogger(PlanHistory.class);
  private static final int KEPT = 50;

  private record Stored(String outcome, @Nullable String write, String detail) {}

  private record Failure(List<String> partitions) {}

  public void record(PlanOutcome outcome) {
    write(outcome, stored(outcome));
  }

  /** Records a failure and its partitions, unless the plan already has another outcome. */
  public void recordFailure(PlanOutcome outcome, Collection<String> partitions) {
    if (find(outcome.plan()).filter(end -> end.kind() != PlanOutcome.Kind.FAILED).isEmpty()) {
      ObjectNode stored = stored(outcome);
      partitions.stream().limit(KEPT).forEach(stored.putArray("partitions")::add);
      write(outcome, stored);
    }
  }

  /** Returns some or all partitions of a failed plan, or none if they are not known. */
  public List<String> failedPartitions(String plan) {
    return Json.read(folder.read(plan), Failure.class).partitions();
  }

  private static ObjectNode stored(PlanOutcome outcome) {
    return Json.versioned(
        new Stored(outcome.kind().label(), outcome.write().orElse(null), outcome.detail()));
  }

  private void write(PlanOutcome outcome, ObjectNode stored) {
    try {
      folder.write(outcome.plan(), stored);
      plans().stream()
          .skip(KEPT)
          .filter(old -> !old.equals(outcome.plan()))
          .forEach(folder::delete);
    } catch (HoodieIOException e) {
      LOG.warn("{}: cannot record that {}", folder.path(), outcome.line(), e);
    }
  }

  public Optional<PlanOutcome> find(String plan) {
    Stored stored = Json.read(folder.read(plan), Stored.class);
    Optional<String> write = Optional.ofNullable(stored.write()).filter(time -> !time.isEmpty());
    return Arrays.stream(PlanOutcome.Kind.values())
        .filter(kind -> kind.label().equals(stored.outcome()))
        .findFirst()
        .map(kind -> new PlanOutcome(plan, kind, write, stored.detail()));
  }

  /** Returns the instant times of the recorded plans, newest first. */
  public List<String> plans() {
    return folder.names().stream().sorted(Comparator.reverseOrder()).toList();
  }
}
