package io.giveway.utilities.internal.cluster;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.planning.Round;
import io.giveway.clustering.internal.rounds.CatchUpObserver;
import io.giveway.clustering.internal.rounds.CatchUpRound;
import io.giveway.clustering.internal.rounds.PlanRunner;
import io.giveway.clustering.internal.rounds.RoundRunner;
import io.giveway.clustering.internal.smallbatch.ServiceClient;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.PlanOutcome.Kind;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.timeline.Plan;
import io.giveway.clustering.internal.timeline.Timeline;
import io.giveway.clustering.internal.util.GivewayClock;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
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
    if (CatchUpRound.appliesTo(table)) {
      print.accept(
          "nothing to schedule: with the catch-up strategy, the job that executes makes the plans");
      return;
    }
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

  void scheduleAndExecute(int commits) {
    if (CatchUpRound.appliesTo(table)) {
      execute(table.timeline().plans().stream().map(Plan::id).toList());
      catchUp(commits);
      return;
    }
    new RoundRunner(table, id -> execute(id, retries), () -> false)
        .run(
            table.timeline().plans(),
            unused ->
                retryLastFailed.isPresent() && any(Kind.ABANDONED)
                    ? List.of()
                    : scheduleRound(commits));
  }

  void purge(List<String> plans) {
    for (String id : plans) {
      Kind kind = report(runner.purge(PlanOutcome.of(id, Kind.CANCELLED, "purged")));
      failed |= kind == Kind.BUSY || kind == Kind.COMMITTED;
    }
  }

  void clean() {
    try (SparkRDDWriteClient<Object> client = new ServiceClient(table.context(), table.config())) {
      client.clean();
    }
  }

  boolean failed() {
    return failed;
  }

  boolean any(Kind kind) {
    return seen.contains(kind);
  }

  /** Groups that an earlier job has sorted are finished whether or not a round is due. */
  private void catchUp(int commits) {
    if (table.prepared().all().isEmpty() && !planner.isDue(table.timeline(), commits)) {
      print.accept(nothingToSchedule(commits));
      return;
    }
    CatchUpRound.Result round =
        new RoundRunner(table, id -> execute(id, retries), () -> false)
            .catchUp(
                now -> ConflictRisk.of(table, now),
                new CatchUpObserver() {
                  @Override
                  public void ended(Optional<Plan> started, PlanOutcome outcome) {
                    failed |= report(outcome) == Kind.FAILED;
                  }

                  @Override
                  public void note(GuardedTable table, String line) {
                    print.accept(line);
                  }
                });
    if (round.outcomes().isEmpty() && round.waitingFiles() == 0) {
      print.accept(nothingToSchedule(0));
    }
  }

  private String nothingToSchedule(int commits) {
    Timeline now = table.timeline();
    String why;
    if (now.completed().isEmpty()) {
      why = "the table has no commit";
    } else if (!planner.isDue(now, commits)) {
      why =
          "only %d of the %d commits between two rounds have come; see %s and %s"
              .formatted(
                  planner.commitsSinceRound(now),
                  commits,
                  Options.INLINE_COMMITS.key(),
                  Options.ASYNC_COMMITS.key());
    } else if (now.isRestoring() || now.pendingWrites().stream().anyMatch(Timeline::replaces)) {
      why = "a restore, an overwrite or a drop is pending";
    } else if (!now.plans().isEmpty() || !now.inCompaction().isEmpty()) {
      why = "the small files that are left are in a pending plan or compaction";
    } else {
      why =
          "the chosen partitions have no files under %s that clustering would improve"
              .formatted(
                  FileUtils.byteCountToDisplaySize(table.config().getClusteringSmallFileLimit()));
    }
    return "nothing to schedule: " + why;
  }

  private List<String> scheduleRound(int commits) {
    Round round = planner.scheduleAroundHeat(commits);
    List<String> scheduled = round.plans();
    if (round.hotFiles() > 0) {
      print.accept(
          "%d files are put off, since the latest writes keep touching them"
              .formatted(round.hotFiles()));
    } else if (scheduled.isEmpty()) {
      print.accept(nothingToSchedule(commits));
    }
    return scheduled;
  }

  /** An instant has one attempt, so a dead or failed plan is tried again as a new plan. */
  private PlanOutcome execute(String id, int retriesLeft) {
    Timeline now = table.timeline();
    Optional<Plan> plan = now.plan(id);
    PlanOutcome outcome = runner.run(id);
    if (outcome.kind() == Kind.BUSY
        && plan.filter(started -> isPastRetryAge(now, started)).isPresent()) {
      outcome = runner.purge(PlanOutcome.died(id));
    }
    Kind kind = report(outcome);
    boolean again = kind == Kind.ABANDONED || (kind == Kind.FAILED && retriesLeft > 0);
    List<String> next = again ? plan.map(planner::scheduleAgain).orElse(List.of()) : List.of();
    next.forEach(
        successor -> execute(successor, kind == Kind.FAILED ? retriesLeft - 1 : retriesLeft));
    boolean goneBeforeWeCame = plan.isEmpty() && (kind == Kind.ABANDONED || kind == Kind.CANCELLED);
    failed |= goneBeforeWeCame || (kind == Kind.FAILED && next.isEmpty());
    return outcome;
  }

  private boolean isPastRetryAge(Timeline now, Plan plan) {
    return retryLastFailed
        .filter(age -> !GivewayClock.now().isBefore(now.writtenAt(plan.instant()).plus(age)))
        .isPresent();
  }

  private Kind report(PlanOutcome outcome) {
    print.accept(outcome.line());
    seen.add(outcome.kind());
    return outcome.kind();
  }
}
