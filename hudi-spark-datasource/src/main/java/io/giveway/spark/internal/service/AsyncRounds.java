package io.giveway.spark.internal.service;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plan.Heat;
import io.giveway.clustering.internal.plan.Mode;
import io.giveway.clustering.internal.plan.Outlook;
import io.giveway.clustering.internal.plan.Planner;
import io.giveway.clustering.internal.plan.Round;
import io.giveway.clustering.internal.table.Backlog;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Timeline;
import io.giveway.spark.internal.service.Counters.Counter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when a stream's async clustering plans, and runs the rounds. One thread at a time. */
final class AsyncRounds {
  private static final Logger LOG = LoggerFactory.getLogger(AsyncRounds.class);

  /** Plans that wait their turn can be rejected, and each costs the writes a little to read. */
  private static final int PLANS_AT_ONCE = 4;

  private final TableSetup setup;
  private final PlanWork work;
  private final Counters counters;
  private final int commits;
  private volatile Optional<Instant> starvedSince = Optional.empty();
  private volatile Instant lookAgain = Instant.EPOCH;
  private Round last = Round.EMPTY;
  private long plannedAtBatch = Integer.MIN_VALUE;
  private boolean warned;

  AsyncRounds(TableSetup setup, PlanWork work, Counters counters) {
    this.setup = setup;
    this.work = work;
    this.counters = counters;
    this.commits = Mode.ASYNC.commits(setup.settings());
    counters.follow(
        Counter.OLDEST_STARVED_SECONDS,
        () ->
            starvedSince
                .map(since -> Duration.between(since, Instant.now()).toSeconds())
                .orElse(0L));
    expectQuiet();
  }

  /** The stream has just been active. */
  void expectQuiet() {
    lookAgain = Instant.now().plus(setup.settings().get(Options.QUIET));
  }

  boolean mayBeQuiet() {
    return Instant.now().isAfter(lookAgain);
  }

  /**
   * After a batch. It completes {@code planned}, and {@code urgent} once those plans have ended.
   */
  void afterBatch(
      GuardedTable table,
      long batches,
      Duration gap,
      Duration turn,
      CompletableFuture<Void> planned,
      CompletableFuture<Void> urgent) {
    Instant nextBatch = Instant.now().plus(gap);
    Timeline now = table.timeline();
    boolean hasTurn =
        turn.compareTo(work.pace().of(0).multipliedBy(2)) >= 0
            && !table.backlog().starved(now).isEmpty();
    Round round = Round.EMPTY;
    if (hasTurn || isDue(table, now, batches)) {
      plannedAtBatch = batches;
      round =
          plan(table, now, new Outlook(Heat.of(table, now), work.pace(), gap, turn, PLANS_AT_ONCE));
    }
    planned.complete(null);
    round.plans().stream().limit(round.urgent()).forEachOrdered(plan -> work.run(table, plan));
    urgent.complete(null);
    work.runLeftOver(table, now.plans());
    round.plans().stream().skip(round.urgent()).forEachOrdered(plan -> work.run(table, plan));
    boolean progress = true;
    // A long gap has room for more cold files than one round takes.
    while (progress && last.hasMore() && Instant.now().isBefore(nextBatch)) {
      Timeline later = table.timeline();
      progress = runRound(table, later, Heat.of(table, later));
    }
    report(table);
  }

  /** With no batch in sight. It goes on, call by call, for as long as plans commit. */
  void whenQuiet(GuardedTable table) {
    Instant asked = lookAgain;
    Timeline now = table.timeline();
    Heat heat = Heat.of(table, now);
    work.runLeftOver(table, now.plans());
    boolean progress = false;
    if (heat.isNone()) {
      progress = runRound(table, table.timeline(), heat);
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
                  : Instant.now().plus(setup.settings().get(Options.QUIET).multipliedBy(10));
    }
  }

  /** When the input has ended: a round that is due or was put off, with no regard for heat. */
  void atEnd(GuardedTable table, long batches) {
    Timeline now = table.timeline();
    work.runLeftOver(table, now.plans());
    if (isDue(table, now, batches) || !table.backlog().entries().isEmpty()) {
      plan(table, table.timeline(), Outlook.clear()).plans().forEach(plan -> work.run(table, plan));
      report(table);
    }
  }

  /** After a failure, so that the next try is not at once. */
  void backOff() {
    last = Round.EMPTY;
    lookAgain = Instant.now().plus(setup.settings().get(Options.QUIET).multipliedBy(10));
  }

  private boolean isDue(GuardedTable table, Timeline now, long batches) {
    return last.hasMore()
        || (batches - plannedAtBatch >= commits && new Planner(table).isDue(now, commits));
  }

  /** Plans and runs a round that counts on no gap or turn. True if any of its plans committed. */
  private boolean runRound(GuardedTable table, Timeline now, Heat heat) {
    Outlook outlook = new Outlook(heat, work.pace(), Duration.ZERO, Duration.ZERO, PLANS_AT_ONCE);
    boolean progress = false;
    for (String plan : plan(table, now, outlook).plans()) {
      progress |= work.run(table, plan);
    }
    return progress;
  }

  private Round plan(GuardedTable table, Timeline now, Outlook outlook) {
    last = new Planner(table).schedule(now, outlook);
    counters.set(Counter.SMALL_FILES_LEFT, last.waitingFiles());
    return last;
  }

  private void report(GuardedTable table) {
    List<Backlog.Entry> starved = table.backlog().starved(table.timeline());
    starvedSince = starved.stream().findFirst().map(Backlog.Entry::since);
    if (!warned
        && !starved.isEmpty()
        && !setup.settings().get(Options.STRATEGY).equals(ClassNames.TAKE_TURNS)) {
      warned = true;
      LOG.warn(
          "Clustering of {} is starved in {} partitions, such as '{}': the writes keep touching their files. They are clustered once the writes move on. If they never do, set {}={}.",
          setup.path(),
          starved.size(),
          starved.get(0).partition(),
          Options.STRATEGY.key(),
          ClassNames.TAKE_TURNS);
    }
  }
}
