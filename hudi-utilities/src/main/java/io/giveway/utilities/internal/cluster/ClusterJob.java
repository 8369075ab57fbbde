package io.giveway.utilities.internal.cluster;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.planning.Round;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.PlanOutcome.Kind;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.strategy.RoundResult;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.clustering.internal.strategy.Strategy;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.smallbatch.ServiceClient;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.apache.hudi.client.SparkRDDWriteClient;

/** One run of the offline clustering job. Prints a line for each plan and tracks the outcomes. */
final class ClusterJob {
  private final GuardedTable table;
  private final Strategy strategy;
  private final Planner planner;
  private final PlanRunner runner;
  private final int retries;
  private final Optional<Duration> deadAfter;
  private final Consumer<String> print;
  private final Set<Kind> seen = EnumSet.noneOf(Kind.class);
  private boolean failed;

  /** A plan that stock Hudi started counts as dead once it is {@code deadAfter} old. */
  ClusterJob(
      GuardedTable table, int retries, Optional<Duration> deadAfter, Consumer<String> print) {
    this.table = table;
    this.strategy = Strategy.of(table);
    this.planner = new Planner(table);
    this.runner = new PlanRunner(table);
    this.retries = retries;
    this.deadAfter = deadAfter;
    this.print = print;
  }

  void schedule(int commits) {
    Round round = planner.isDue(table.timeline(), commits) ? scheduleRound() : Round.EMPTY;
    if (round.plans().isEmpty() && round.hotFiles() == 0) {
      print.accept(nothingToSchedule(commits));
    }
    Timeline now = table.timeline();
    for (String id : round.plans()) {
      String files = now.plan(id).map(plan -> ": " + plan.slices().size() + " files").orElse("");
      print.accept("plan " + id + " scheduled" + files);
    }
  }

  PlanOutcome execute(String id) {
    return execute(table.timeline(), id, retries);
  }

  /** Fails if the plan that the user has named was removed without being run. */
  void executeNamed(String id) {
    Timeline now = table.timeline();
    Kind kind = execute(now, id, retries).kind();
    failed |= now.plan(id).isEmpty() && (kind == Kind.ABANDONED || kind == Kind.CANCELLED);
  }

  void scheduleAndExecute(int commits) {
    RoundObserver printer =
        new RoundObserver() {
          @Override
          public void ended(Optional<Plan> started, PlanOutcome outcome) {
            failed |= report(outcome) == Kind.FAILED;
          }

          @Override
          public void note(GuardedTable table, String line) {
            print.accept(line);
          }
        };
    RoundRunner rounds = new RoundRunner(table, this::execute, () -> false, printer);
    rounds.runPending(table.timeline().plans());
    if (deadAfter.isPresent() && any(Kind.ABANDONED)) {
      return;
    }
    if (!planner.isDue(table.timeline(), commits) && !strategy.hasWorkLeft(table)) {
      print.accept(nothingToSchedule(commits));
      return;
    }
    Round round = scheduleRound();
    rounds.run(round.plans());
    RoundResult rest = strategy.execute(rounds, now -> ConflictRisk.of(table, now));
    if (round.plans().isEmpty()
        && round.hotFiles() == 0
        && rest.outcomes().isEmpty()
        && rest.waitingFiles() == 0) {
      print.accept(nothingToSchedule(0));
    }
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

  private String nothingToSchedule(int commits) {
    Timeline now = table.timeline();
    String why;
    if (now.completed().isEmpty()) {
      why = "the table has no commit";
    } else if (!planner.isDue(now, commits)) {
      why =
          "there have been only %d of the %d commits required between two rounds; see %s and %s"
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

  private Round scheduleRound() {
    Timeline now = table.timeline();
    Round round = strategy.schedule(table, now, PlanningBudget.beside(ConflictRisk.of(table, now)));
    if (round.hotFiles() > 0) {
      print.accept(
          "%d files are put off, since the latest writes keep touching them"
              .formatted(round.hotFiles()));
    }
    return round;
  }

  /**
   * Runs a plan. An instant can run only once, so a dead or failed plan is retried as a new plan.
   */
  private PlanOutcome execute(Timeline now, String id, int retriesLeft) {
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
        successor ->
            execute(
                table.timeline(), successor, kind == Kind.FAILED ? retriesLeft - 1 : retriesLeft));
    failed |= kind == Kind.FAILED && next.isEmpty();
    return outcome;
  }

  private boolean isPastRetryAge(Timeline now, Plan plan) {
    return deadAfter
        .filter(age -> !table.now().isBefore(now.writtenAt(plan.instant()).plus(age)))
        .isPresent();
  }

  private Kind report(PlanOutcome outcome) {
    print.accept(outcome.line());
    seen.add(outcome.kind());
    return outcome.kind();
  }
}
