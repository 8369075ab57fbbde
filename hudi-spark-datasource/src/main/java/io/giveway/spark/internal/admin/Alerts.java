package io.giveway.spark.internal.admin;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.ingest.StreamerHealth;
import io.giveway.table.internal.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the problems in a table's status that need an operator. Giving way is not a problem. */
final class Alerts {
  /** Hudi's writers wait one minute in each attempt to take the lock. */
  private static final Duration LONG_HOLD = Duration.ofMinutes(1);

  private Alerts() {}

  /** Returns the latest failed plan whose partitions no later plan has clustered. */
  private static Optional<PlanOutcome> unresolvedFailure(GuardedTable table, Timeline now) {
    return table.history().plans().stream()
        .filter(id -> !now.isCompleted(id))
        .flatMap(id -> table.history().find(id).stream())
        .filter(outcome -> outcome.kind() == PlanOutcome.Kind.FAILED)
        .filter(outcome -> !isClusteredSince(table, now, outcome.plan()))
        .findFirst();
  }

  private static boolean isClusteredSince(GuardedTable table, Timeline now, String failed) {
    List<String> partitions = table.history().failedPartitions(failed);
    boolean archivedSince =
        table.history().plans().stream()
            .filter(id -> id.compareTo(failed) > 0 && !now.contains(id))
            .flatMap(id -> table.history().find(id).stream())
            .anyMatch(outcome -> outcome.kind() == PlanOutcome.Kind.COMMITTED);
    return archivedSince
        || now.completed().stream()
            .filter(
                commit ->
                    commit.requestedTime().compareTo(failed) > 0 && now.isCommittedPlan(commit))
            .flatMap(commit -> Timeline.replaced(now.metadata(commit)).stream())
            .anyMatch(
                group -> partitions.isEmpty() || partitions.contains(group.getPartitionPath()));
  }

  static List<String> of(Status status, GuardedTable table, Timeline now) {
    Optional<PlanOutcome> failure = unresolvedFailure(table, now);
    long maxAge = table.settings().get(Options.PLAN_AGE).toSeconds();
    List<String> alerts = new ArrayList<>();
    Optional.ofNullable(status.streamer()).flatMap(Alerts::of).ifPresent(alerts::add);
    for (Status.Pending plan : status.pending()) {
      if (plan.owner() != null && !plan.ownerAlive()) {
        alerts.add("the job of plan %s has died".formatted(plan.plan()));
      } else if (plan.ageSeconds() >= maxAge) {
        alerts.add("plan %s has been pending for %d s".formatted(plan.plan(), plan.ageSeconds()));
      }
    }
    failure.ifPresent(
        outcome ->
            alerts.add(
                "plan %s has failed, and no later plan has clustered its partition yet: %s"
                    .formatted(outcome.plan(), outcome.detail())));
    if (!status.starved().isEmpty()) {
      alerts.add(
          "files are starved, such as those of partition '%s'"
              .formatted(status.starved().get(0).path()));
    }
    Status.Lock lock = status.lock();
    if (lock != null && lock.ageSeconds() >= LONG_HOLD.toSeconds()) {
      alerts.add(
          "process %s has held the lock for %d s".formatted(lock.holder(), lock.ageSeconds()));
    }
    Status.Compaction compaction = status.compaction();
    if (compaction != null && compaction.pending() > 0 && compaction.oldestSeconds() >= maxAge) {
      alerts.add("a compaction has been pending for %d s".formatted(compaction.oldestSeconds()));
    }
    for (Status.WriterPartitions writer : status.partitionCommit()) {
      if (!writer.waiting().isEmpty() && writer.waitingSeconds() >= maxAge) {
        alerts.add(
            "the event of partition '%s' has waited for delivery for %d s"
                .formatted(writer.waiting().get(0), writer.waitingSeconds()));
      }
    }
    return alerts;
  }

  private static Optional<String> of(StreamerHealth streamer) {
    long silent = Status.age(Instant.ofEpochMilli(streamer.seenMs()));

    if (streamer.state().equals(StreamerHealth.FAILED)) {
      return Optional.of(
          "the streamer of %s has failed: %s".formatted(streamer.name(), streamer.failure()));
    } else if (!streamer.state().equals(StreamerHealth.RUNNING)) {
      return Optional.empty();
    } else if (silent >= 5 * StreamerHealth.HEARTBEAT.toSeconds()) {
      return Optional.of(
          "the streamer of %s has died: it has shown no sign of life for %d s"
              .formatted(streamer.name(), silent));
    }
    return Optional.empty();
  }
}
