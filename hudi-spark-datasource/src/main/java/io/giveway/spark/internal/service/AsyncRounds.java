package io.giveway.spark.internal.service;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.PartitionLayout;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.planning.Round;
import io.giveway.clustering.internal.planning.Starvation;
import io.giveway.clustering.internal.state.HotPartitions;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.strategy.ClusteringMode;
import io.giveway.clustering.internal.strategy.RoundResult;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.clustering.internal.strategy.Strategy;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.turn.TurnBudget;
import io.giveway.spark.internal.service.Counters.Counter;
import io.giveway.table.internal.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.hudi.common.model.WriteOperationType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when a stream's async clustering is due, and runs the rounds. Not for concurrent use. */
final class AsyncRounds {
  private static final Logger LOG = LoggerFactory.getLogger(AsyncRounds.class);

  /** Kept small: a queued plan can be rejected, and every write has to read each pending plan. */
  private static final int PLANS_AT_ONCE = 4;

  private static final int SHOWN_PARTITIONS = 20;

  /** The timeline from which a round was planned, and how many plans had given way until then. */
  private record Snapshot(Timeline timeline, long plansGivenWay) {}

  private final TableSetup setup;
  private final StreamPlanRunner runner;
  private final Counters counters;
  private final int commits;
  private final TurnBudget turns;
  private volatile Optional<Instant> starvedSince = Optional.empty();
  private volatile Instant nextIdleCheck = Instant.EPOCH;

  private Round last = Round.EMPTY;
  private Optional<Snapshot> lastSnapshot = Optional.empty();
  private long plannedAtBatch = Integer.MIN_VALUE;
  private boolean warned;

  AsyncRounds(TableSetup setup, StreamPlanRunner runner, Counters counters) {
    this.setup = setup;
    this.runner = runner;
    this.counters = counters;
    this.turns =
        new TurnBudget(
            setup.settings(), setup.settings().get(Options.TURN_PAUSE), System::nanoTime);
    this.commits = ClusteringMode.ASYNC.commits(setup.settings());
    counters.follow(
        Counter.OLDEST_STARVED_SECONDS,
        () ->
            starvedSince
                .map(since -> Duration.between(since, Instant.now()).toSeconds())
                .orElse(0L));
    postponeIdleRound();
  }

  /** Postpones the next idle round by the quiet period, because the stream was just active. */
  void postponeIdleRound() {
    nextIdleCheck = Instant.now().plus(setup.settings().get(Options.QUIET));
  }

  boolean isIdleRoundDue() {
    return Instant.now().isAfter(nextIdleCheck);
  }

  /** Clusters after a batch. Calls {@code scheduled} once the round's plans are on the timeline. */
  void afterBatch(GuardedTable table, long batches, Duration gap, Runnable scheduled) {
    Instant nextBatch = Instant.now().plus(gap);
    Timeline now = table.timeline();
    Strategy strategy = Strategy.of(table);
    RoundRunner rounds = runner.rounds(table);
    boolean due = isDue(strategy, table, now, batches);
    List<String> later = new ArrayList<>();
    strategy.useGap(
        table,
        new Strategy.Gap(now, gap, due, runner.estimator().of(0), turns),
        overrun -> {
          plannedAtBatch = batches;
          Round round =
              schedule(
                  strategy,
                  table,
                  now,
                  new PlanningBudget(
                      ConflictRisk.of(table, now),
                      runner.estimator(),
                      gap,
                      overrun,
                      PLANS_AT_ONCE));
          scheduled.run();
          rounds.run(round.plans().subList(0, round.urgent()));
          later.addAll(round.plans().subList(round.urgent(), round.plans().size()));
        });
    scheduled.run();
    rounds.runPending(now.plans());
    rounds.run(later);
    if (due) {
      execute(strategy, table, timeline -> ConflictRisk.of(table, timeline));
    }
    boolean progress = true;
    // A long gap has room for more cold files than one round takes.
    while (progress && last.hasMore() && Instant.now().isBefore(nextBatch)) {
      progress = runRound(strategy, table, ConflictRisk.of(table, table.timeline()), PLANS_AT_ONCE);
    }
    report(strategy, table);
  }

  /** Runs a round while the stream is idle. Another is due at once if a plan has committed. */
  void whenQuiet(GuardedTable table) {
    Instant asked = nextIdleCheck;
    Timeline now = table.timeline();
    ConflictRisk risk = ConflictRisk.of(table, now);
    runner.rounds(table).runPending(now.plans());
    boolean progress = false;
    if (risk.isNone()) {
      Strategy strategy = Strategy.of(table);
      progress = runRound(strategy, table, risk, PLANS_AT_ONCE);
      report(strategy, table);
    }
    if (!progress && nextIdleCheck.equals(asked)) {
      // Plans that failed or gave way are retried later. If there were none, wait for a batch.
      nextIdleCheck =
          !risk.isNone()
              ? risk.quietAt()
              : last.plans().isEmpty()
                  ? Instant.MAX
                  : Instant.now().plus(setup.settings().get(Options.QUIET).multipliedBy(10));
    }
  }

  /** Runs any round that is due or was put off, hot files included, after the input has ended. */
  void atEnd(GuardedTable table, long batches) {
    Timeline now = table.timeline();
    Strategy strategy = Strategy.of(table);
    runner.rounds(table).runPending(now.plans());
    if (isDue(strategy, table, now, batches)
        || strategy.hasWorkLeft(table)
        || !table.backlog().entries().isEmpty()
        || mayHaveLeftFiles(now)) {
      runRound(strategy, table, ConflictRisk.NONE, Integer.MAX_VALUE);
    }
    report(strategy, table);
  }

  /** Delays the next attempt after a failure. */
  void backOff() {
    last = Round.EMPTY;
    nextIdleCheck = Instant.now().plus(setup.settings().get(Options.QUIET).multipliedBy(10));
  }

  /** Whether a plan has given way, or a compaction completed, since the last round was planned. */
  private boolean mayHaveLeftFiles(Timeline now) {
    return lastSnapshot
        .filter(
            snapshot ->
                counters.get(Counter.PLANS_GIVEN_WAY) > snapshot.plansGivenWay()
                    || now.completedSince(snapshot.timeline()).stream()
                        .anyMatch(
                            commit ->
                                now.metadata(commit).getOperationType()
                                    == WriteOperationType.COMPACT))
        .isPresent();
  }

  private void recordSnapshot(Timeline timeline) {
    lastSnapshot = Optional.of(new Snapshot(timeline, counters.get(Counter.PLANS_GIVEN_WAY)));
  }

  private boolean isDue(Strategy strategy, GuardedTable table, Timeline now, long batches) {
    return last.hasMore()
        || (batches - plannedAtBatch >= commits
            && strategy.isDue(table, now, commits, plannedAtBatch <= 0));
  }

  /** Runs a round that relies on no gap or turn. Returns true if any of its plans committed. */
  private boolean runRound(Strategy strategy, GuardedTable table, ConflictRisk risk, int maxPlans) {
    PlanningBudget budget =
        new PlanningBudget(risk, runner.estimator(), Duration.ZERO, Duration.ZERO, maxPlans);
    List<PlanOutcome> outcomes =
        new ArrayList<>(
            runner.rounds(table).run(schedule(strategy, table, table.timeline(), budget).plans()));
    outcomes.addAll(execute(strategy, table, timeline -> risk));
    return outcomes.stream().anyMatch(outcome -> outcome.kind() == PlanOutcome.Kind.COMMITTED);
  }

  /** Repeats {@link Strategy#execute} for as long as it reports more work. */
  private List<PlanOutcome> execute(
      Strategy strategy, GuardedTable table, Function<Timeline, ConflictRisk> risk) {
    List<PlanOutcome> outcomes = new ArrayList<>();
    Set<String> partitions = new TreeSet<>(Comparator.reverseOrder());
    RoundResult round;
    do {
      round =
          strategy.execute(
              runner.rounds(table),
              timeline -> {
                recordSnapshot(timeline);
                return risk.apply(timeline);
              });
      outcomes.addAll(round.outcomes());

      partitions.addAll(round.partitions());
    } while (round.hasMore());
    if (!partitions.isEmpty()) {
      counters.set(Counter.SMALL_FILES_LEFT, round.waitingFiles());
      last = new Round(outcomes.stream().map(PlanOutcome::plan).toList(), 0, false, 0, 0);
      Timeline now = table.timeline();
      counters.setLayouts(
          PartitionLayout.of(
              table,
              table.slices(now, partitions.stream().limit(SHOWN_PARTITIONS).toList()).values(),
              PartitionLayout.sortColumns(table, now)));
    }
    return outcomes;
  }

  private Round schedule(
      Strategy strategy, GuardedTable table, Timeline now, PlanningBudget budget) {
    recordSnapshot(now);
    last = strategy.schedule(table, now, budget);
    counters.set(Counter.SMALL_FILES_LEFT, last.waitingFiles());
    return last;
  }

  private void report(Strategy strategy, GuardedTable table) {
    List<HotPartitions.Entry> starved =
        table.backlog().entries().isEmpty() ? List.of() : Starvation.of(table, table.timeline());
    starvedSince = starved.stream().findFirst().map(HotPartitions.Entry::since);
    if (!warned && !starved.isEmpty() && !strategy.takesTurns()) {
      warned = true;
      LOG.warn(
          "Clustering of {} is starved in {} partitions, such as '{}': the writes keep touching their files. They are clustered once the writes move on. If they never do, set {}={}. On an enabled table, give that option to Giveway's enable command instead, and restart the stream.",
          setup.path(),
          starved.size(),
          starved.get(0).partition(),
          Options.STRATEGY.key(),
          ClassNames.CATCH_UP);
    }
  }
}
