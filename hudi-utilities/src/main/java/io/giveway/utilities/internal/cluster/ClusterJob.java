package io.giveway.utilities.internal.cluster;

import io.giveway.clustering.internal.plan.PlanRunner;
import io.giveway.clustering.internal.plan.Planner;
import io.giveway.clustering.internal.plan.Round;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Outcome;
import io.giveway.clustering.internal.table.Outcome.Kind;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.clustering.internal.table.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hudi.client.SparkRDDWriteClient;

/** One run of the offline job. It prints a line for each plan, and keeps score. */
final class ClusterJob {
  private final GuardedTable table;
  private final Planner planner;
  private final PlanRunner runner;
  private final int retries;
  private final Optional<Duration> retryLastFailed;
  private final Consumer<String> print;
  private final Set<Kind> seen = EnumSet.noneOf(Kind.class);
  private boolean failed;

  /**
   * {@code retryLastFailed} is the age from which a plan that stock Hudi started counts as dead.
   */
  ClusterJob(
      GuardedTable table, int retries, Optional<Duration> retryLastFailed, Consumer<String> print) {
    this.table = table;
    this.planner = new Planner(table);
    this.runner = new PlanRunner(table);
    this.retries = retries;
    this.retryLastFailed = retryLastFailed;
    this.print = print;
  }

  void schedule(int commits) {
    List<String> scheduled = scheduleRound(commits);
    Timeline now = table.timeline();
    for (String id : scheduled) {
      print.accept(
          "plan %s scheduled%s"
              .formatted(
                  id,
                  now.plan(id)
                      .map(plan -> ": %d files".formatted(plan.slices().size()))
                      .orElse("")));
    }
  }

  void execute(List<String> plans) {
    plans.forEach(id -> execute(id, retries));
  }

  /** Pending plans go first, so that the round can use the files of those that give way. */
  void scheduleAndExecute(int commits) {
    execute(table.timeline().plans().stream().map(Plan::id).toList());
    if (retryLastFailed.isEmpty() || !any(Kind.ABANDONED)) {
      execute(scheduleRound(commits));
    }
  }

  void purge(List<String> plans) {
    for (String id : plans) {
      Kind kind = report(runner.purge(Outcome.of(id, Kind.CANCELLED, "purged")));
      failed |= kind == Kind.BUSY || kind == Kind.COMMITTED;
    }
  }

  void clean() {
    try (SparkRDDWriteClient<Object> client =
        new SparkRDDWriteClient<>(table.context(), table.config())) {
      client.clean();
    }
  }

  boolean failed() {
    return failed;
  }

  boolean any(Kind kind) {
    return seen.contains(kind);
  }

  private List<String> scheduleRound(int commits) {
    Round round = planner.scheduleAroundHeat(commits);
    List<String> scheduled = round.plans();
    if (round.hotFiles() > 0) {
      print.accept(
          "%d files are put off, since the latest writes keep touching them"
              .formatted(round.hotFiles()));
    } else if (scheduled.isEmpty()) {
      print.accept("nothing to schedule");
    }
    return scheduled;
  }

  /** An instant has one attempt, so a dead or failed plan is tried again as a new plan. */
  private void execute(String id, int retriesLeft) {
    Timeline now = table.timeline();
    Optional<Plan> plan = now.plan(id);
    Outcome outcome = runner.run(id);
    if (outcome.kind() == Kind.BUSY
        && plan.filter(started -> isPastRetryAge(now, started)).isPresent()) {
      outcome = runner.purge(Outcome.died(id));
    }
    Kind kind = report(outcome);
    boolean again = kind == Kind.ABANDONED || (kind == Kind.FAILED && retriesLeft > 0);
    List<String> next = again ? plan.map(planner::scheduleAgain).orElse(List.of()) : List.of();
    next.forEach(
        successor -> execute(successor, kind == Kind.FAILED ? retriesLeft - 1 : retriesLeft));
    boolean goneBeforeWeCame = plan.isEmpty() && (kind == Kind.ABANDONED || kind == Kind.CANCELLED);
    failed |= goneBeforeWeCame || (kind == Kind.FAILED && next.isEmpty());
  }

  private boolean isPastRetryAge(Timeline now, Plan plan) {
    return retryLastFailed
        .filter(age -> !Instant.now().isBefore(now.writtenAt(plan.instant()).plus(age)))
        .isPresent();
  }

  private Kind report(Outcome outcome) {
    print.accept(outcome.line());
    seen.add(outcome.kind());
    return outcome.kind();
  }
}
