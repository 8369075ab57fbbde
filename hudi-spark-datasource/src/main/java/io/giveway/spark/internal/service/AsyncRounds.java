package io.giveway.spark.internal.service;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.PartitionLayout;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.planning.Round;
import io.giveway.clustering.internal.planning.Starvation;
import io.giveway.clustering.internal.rounds.CatchUpRound;
import io.giveway.clustering.internal.rounds.ClusteringMode;
import io.giveway.clustering.internal.state.HotPartitions;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.timeline.Timeline;
import io.giveway.clustering.internal.util.GivewayClock;
import io.giveway.spark.internal.service.Counters.Counter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.hudi.common.model.WriteOperationType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when a stream's async clustering plans, and runs the rounds. One thread at a time. */
final class AsyncRounds {
  private static final Logger LOG = LoggerFactory.getLogger(AsyncRounds.class);

  /** Plans that wait their turn can be rejected, and each costs the writes a little to read. */
  private static final int PLANS_AT_ONCE = 4;

  private static final int SHOWN_PARTITIONS = 20;

  /** The timeline from which a round was planned, and how many plans had given way until then. */
  private record Draft(Timeline timeline, long plansGivenWay) {}

  private final TableSetup setup;
  private final StreamPlanRunner work;
  private final Counters counters;
  private final int commits;
  private volatile Optional<Instant> starvedSince = Optional.empty();
  private volatile Instant lookAgain = Instant.EPOCH;
  private volatile boolean takesTurns;
  private Round last = Round.EMPTY;
  private Optional<Draft> lastDraft = Optional.empty();
  private long plannedAtBatch = Integer.MIN_VALUE;
  private boolean warned;

  AsyncRounds(TableSetup setup, StreamPlanRunner work, Counters counters) {
    this.setup = setup;
    this.work = work;
    this.counters = counters;
    this.commits = ClusteringMode.ASYNC.commits(setup.settings());
    counters.follow(
        Counter.OLDEST_STARVED_SECONDS,
        () ->
            starvedSince
                .map(since -> Duration.between(since, GivewayClock.now()).toSeconds())
                .orElse(0L));
    expectQuiet();
  }

  /** The stream has just been active. */
  void expectQuiet() {
    lookAgain = GivewayClock.now().plus(setup.settings().get(Options.QUIET));
  }

  /** What the strategy said after the latest batch. */
  boolean takesTurns() {
    return takesTurns;
  }

  boolean mayBeQuiet() {
    return GivewayClock.now().isAfter(lookAgain);
  }

  /**
   * After a batch. It completes {@code planned}, and {@code urgent} once those plans have ended.
   */
  void afterBatch(
      GuardedTable table,
      long batches,
      Duration gap,
      Duration allowance,
      CompletableFuture<Void> planned,
      CompletableFuture<Void> urgent) {
    Instant nextBatch = GivewayClock.now().plus(gap);
    Timeline now = table.timeline();
    if (CatchUpRound.appliesTo(table)) {
      work.rounds(table).run(now.plans(), planner -> List.of());

      if (isCatchUpDue(table, now, batches)) {
        plannedAtBatch = batches;
        catchUp(table, drafted -> ConflictRisk.of(table, drafted));
      }
      return;
    }
    takesTurns = table.strategy(now).takesTurns();
    Duration turn = takesTurns ? allowance : Duration.ZERO;
    boolean hasTurn =
        turn.compareTo(work.pace().of(0).multipliedBy(2)) >= 0
            && !table.backlog().starved(now).isEmpty();
    work.rounds(table)
        .runUrgentFirst(
            now.plans(),
            planner -> {
              Round round = Round.EMPTY;
              if (hasTurn || isDue(planner, now, batches)) {
                plannedAtBatch = batches;
                round =
                    plan(
                        planner,
                        now,
                        new PlanningBudget(
                            ConflictRisk.of(table, now), work.pace(), gap, turn, PLANS_AT_ONCE));
              }
              planned.complete(null);
              return round;
            },
            () -> urgent.complete(null));
    boolean progress = true;
    // A long gap has room for more cold files than one round takes.
    while (progress && last.hasMore() && GivewayClock.now().isBefore(nextBatch)) {
      progress = runRound(table, ConflictRisk.of(table, table.timeline()));
    }
    report(table);
  }

  /** With no batch in sight. It goes on, call by call, for as long as plans commit. */
  void whenQuiet(GuardedTable table) {
    Instant asked = lookAgain;
    Timeline now = table.timeline();
    ConflictRisk heat = ConflictRisk.of(table, now);
    work.rounds(table).run(now.plans(), planner -> List.of());
    boolean progress = false;
    if (heat.isNone()) {
      progress = runRound(table, heat);
      report(table);
    }
    if (!progress && lookAgain.equals(asked)) {
      // What failed, or lost to another writer, is tried again; after that, only a batch brings
      // work.
      lookAgain =
          !heat.isNone()
              ? heat.quietAt()
              : last.plans().isEmpty()
                  ? Instant.MAX
                  : GivewayClock.now().plus(setup.settings().get(Options.QUIET).multipliedBy(10));
    }
  }

  /** When the input has ended: a round that is due or was put off, with no regard for heat. */
  void atEnd(GuardedTable table, long batches) {
    Timeline now = table.timeline();
    if (CatchUpRound.appliesTo(table)) {
      work.rounds(table).run(now.plans(), planner -> List.of());
      if (isCatchUpDue(table, now, batches)
          || !table.prepared().all().isEmpty()
          || mayHaveLeftFiles(now)) {
        catchUp(table, drafted -> ConflictRisk.NONE);
      }
      return;
    }
    work.rounds(table)
        .run(
            now.plans(),
            planner ->
                isDue(planner, now, batches)
                        || !table.backlog().entries().isEmpty()
                        || mayHaveLeftFiles(now)
                    ? plan(planner, table.timeline(), PlanningBudget.clear()).plans()
                    : List.of());
    report(table);
  }

  /** After a failure, so that the next try is not at once. */
  void backOff() {
    last = Round.EMPTY;
    lookAgain = GivewayClock.now().plus(setup.settings().get(Options.QUIET).multipliedBy(10));
  }

  /** The latest round could not cluster the files of a plan that gave way, or of a compaction. */
  private boolean mayHaveLeftFiles(Timeline now) {
    return lastDraft
        .filter(
            draft ->
                counters.get(Counter.PLANS_GIVEN_WAY) > draft.plansGivenWay()
                    || now.completedSince(draft.timeline()).stream()
                        .anyMatch(
                            commit ->
                                now.metadata(commit).getOperationType()
                                    == WriteOperationType.COMPACT))
        .isPresent();
  }

  private void noteDraft(Timeline timeline) {
    lastDraft = Optional.of(new Draft(timeline, counters.get(Counter.PLANS_GIVEN_WAY)));
  }

  /** Its plans come some batches after their round began, so only the first round goes by them. */
  private boolean isCatchUpDue(GuardedTable table, Timeline now, long batches) {
    return batches - plannedAtBatch >= commits
        && (plannedAtBatch > 0 || new Planner(table).isDue(now, commits));
  }

  private boolean isDue(Planner planner, Timeline now, long batches) {
    return last.hasMore() || (batches - plannedAtBatch >= commits && planner.isDue(now, commits));
  }

  /** Plans and runs a round that counts on no gap or turn. True if any of its plans committed. */
  private boolean runRound(GuardedTable table, ConflictRisk heat) {
    if (CatchUpRound.appliesTo(table)) {
      return catchUp(table, drafted -> heat);
    }
    PlanningBudget outlook =
        new PlanningBudget(heat, work.pace(), Duration.ZERO, Duration.ZERO, PLANS_AT_ONCE);
    return work
        .rounds(table)
        .run(List.of(), planner -> plan(planner, table.timeline(), outlook).plans())
        .stream()
        .anyMatch(outcome -> outcome.kind() == PlanOutcome.Kind.COMMITTED);
  }

  /** Runs rounds of catch-up for as long as each leaves groups out. True if any plan committed. */
  private boolean catchUp(GuardedTable table, Function<Timeline, ConflictRisk> heat) {
    List<PlanOutcome> outcomes = new ArrayList<>();
    Set<String> partitions = new TreeSet<>(Comparator.reverseOrder());
    CatchUpRound.Result round;
    do {
      round =
          work.rounds(table)
              .catchUp(
                  drafted -> {
                    noteDraft(drafted);
                    return heat.apply(drafted);
                  },
                  work.observer(table));
      outcomes.addAll(round.outcomes());
      counters.set(Counter.SMALL_FILES_LEFT, round.waitingFiles());
      partitions.addAll(round.partitions());
    } while (round.hasMore());
    if (!partitions.isEmpty()) {
      Timeline now = table.timeline();
      counters.setLayouts(
          PartitionLayout.of(
              table,
              table.slices(now, partitions.stream().limit(SHOWN_PARTITIONS).toList()).values(),
              PartitionLayout.sortColumns(table, now)));
    }
    last =
        new Round(
            outcomes.stream().map(PlanOutcome::plan).toList(), 0, false, round.waitingFiles(), 0);
    return outcomes.stream().anyMatch(outcome -> outcome.kind() == PlanOutcome.Kind.COMMITTED);
  }

  private Round plan(Planner planner, Timeline now, PlanningBudget outlook) {
    noteDraft(now);
    last = planner.schedule(now, outlook);
    counters.set(Counter.SMALL_FILES_LEFT, last.waitingFiles());
    return last;
  }

  private void report(GuardedTable table) {
    List<HotPartitions.Entry> starved = Starvation.of(table, table.timeline());
    starvedSince = starved.stream().findFirst().map(HotPartitions.Entry::since);
    if (!warned && !starved.isEmpty() && !table.strategy(table.timeline()).takesTurns()) {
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
