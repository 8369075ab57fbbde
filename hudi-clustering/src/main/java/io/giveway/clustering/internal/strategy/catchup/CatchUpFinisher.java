package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.plans.FailedPlans;
import io.giveway.clustering.internal.plans.HudiPlanCommitter;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.PreparedGroup;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.turn.Turn;
import io.giveway.clustering.internal.turn.TurnBudget;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.runtime.MemoryBudget;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.Registry;
import io.giveway.table.internal.shim.JobPriority;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.exception.HoodieException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Catches prepared groups up and commits them, as many per turn as fit in a short pause. */
final class CatchUpFinisher {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUpFinisher.class);
  private static final int MAX_TRIES = 3;
  private static final int MAX_PASSES = 5;

  /** The changes of so few writes are applied about as quickly as those of one. */
  private static final int FEW_WRITES = 4;

  /** The fixed cost of writing a file, as the bytes that could be copied in that time. */
  private static final long BYTES_PER_GROUP = 1 << 20;

  private static final Duration MIN_COPY = Duration.ofMillis(200);
  private static final int RECENT_WRITES = 5;

  /** A JVM's first splice loads and compiles its code, which no writer should wait for. */
  private static final String HAS_SPLICED = "catch-up has spliced";

  /** A JVM's first turn loads and compiles its code too, and so takes few groups. */
  private static final String HAS_HAD_TURN = "catch-up has had a turn";

  private final GuardedTable table;
  private final HeldGroups held;
  private final HoodieClusteringPlan draft;
  private final Timeline drafted;
  private final BooleanSupplier stopped;
  private final RoundObserver observer;
  private final Map<String, PreparedGroup> ready = new LinkedHashMap<>();
  private final Set<HoodieFileGroupId> clustered = new HashSet<>();

  /** The plans and failures that {@link #finish} has yet to return. */
  private final List<PlanOutcome> outcomes = new ArrayList<>();

  /** The copy rate, as measured in the latest turn. */
  private double bytesPerSecond = Registry.flags().contains(HAS_HAD_TURN) ? 64 << 20 : 8 << 20;

  /** Saves up no time, so that no write has to wait for two turns in a row. */
  private final TurnBudget budget;

  /** The heap of the changes that have been read, and not yet written. */
  private final MemoryBudget.Reservation memory = new MemoryBudget.Reservation();

  private boolean stuck;

  CatchUpFinisher(
      RoundRunner rounds, HeldGroups held, HoodieClusteringPlan draft, Timeline drafted) {
    this.table = rounds.table();
    this.held = held;
    this.draft = draft;
    this.drafted = drafted;
    this.stopped = rounds.stopped();
    this.observer = rounds.observer();
    this.budget = new TurnBudget(table.settings(), Duration.ZERO, System::nanoTime);
  }

  void add(PreparedGroup group) {
    ready.put(group.id(), group);
  }

  /** Adds a group from an earlier round. Returns false if the group is obsolete or busy. */
  boolean adopt(PreparedGroup group) {
    add(group);
    usable(state(table.timeline(), List.of(group)), List.of(group));
    return ready.containsKey(group.id());
  }

  /** Whether a turn could take no further group. */
  boolean isFull() {
    return cost(ready.values()) >= bytesPerTurn();
  }

  /** Whether writes have kept several turns in a row from committing. */
  boolean isStuck() {
    return stuck;
  }

  Set<HoodieFileGroupId> clustered() {
    return clustered;
  }

  /** Takes turns until all groups are committed, or the rest have to be left to a later round. */
  List<PlanOutcome> finish() {
    for (int tries = 0; !ready.isEmpty() && !stuck && !stopped.getAsBoolean(); ) {
      while (budget.balance().isNegative() && !stopped.getAsBoolean()) {
        ProtocolStep.TURN_WAITING.pause("");
      }
      int before;
      try (memory) {
        List.copyOf(ready.values()).forEach(this::catchUp);
        before = ready.size();
        if (!ready.isEmpty()) {
          JobPriority.urgently(table.context(), this::takeTurn).ifPresent(outcomes::add);
        }
      }
      tries = ready.size() < before ? 0 : tries + 1;
      stuck |= tries == MAX_TRIES;
    }
    if (stuck && !ready.isEmpty()) {
      observer.note(
          table,
          "%d sorted groups are kept for the next round, because they could not be committed in a turn. If writes have not waited, give every writer the catch-up strategy, or raise %s."
              .formatted(ready.size(), Options.TURN_PAUSE.key()));
      ready.clear();
    }
    List<PlanOutcome> ended = List.copyOf(outcomes);
    outcomes.clear();
    return ended;
  }

  /** Splices changes into the prepared files while writes run, as long as the backlog shrinks. */
  private void catchUp(PreparedGroup first) {
    long before = Long.MAX_VALUE;
    for (int pass = 0;
        pass < MAX_PASSES && ready.containsKey(first.id()) && !stopped.getAsBoolean();
        pass++) {
      PreparedGroup group = ready.getOrDefault(first.id(), first);
      Timeline now = table.timeline();
      long writes = group.behind(now).count();
      if (writes == 0
          || writes >= before
          || (!Registry.flags().add(HAS_SPLICED) && writes <= FEW_WRITES)) {
        return;
      }
      before = writes;
      TableState state = state(now, List.of(group));
      for (GroupChanges changes : changes(state, usable(state, List.of(group)))) {
        try {
          PreparedGroup next = changes.catchUp();
          ProtocolStep.GROUP_CAUGHT_UP.reach(group.id());
          if (next.files().isEmpty()) {
            discard(group, "all its rows are deleted");
            return;
          }
          table.prepared().save(next);
          table.prepared().tidy(next);
          add(next);
        } catch (IOException | RuntimeException e) {
          giveUp(group, e);
        }
      }
    }
  }

  private Optional<PlanOutcome> takeTurn() {
    Timeline seen = table.timeline();
    observer.holding(
        held.count(), ready.values().stream().flatMapToLong(group -> group.behind(seen)).sum());
    List<PreparedGroup> chosen = new ArrayList<>();
    long room = bytesPerTurn();
    ready.values().stream().takeWhile(group -> cost(chosen) < room).forEachOrdered(chosen::add);
    Optional<PlanOutcome> outcome;
    try (Turn turn = new Turn(table)) {
      Timeline now = turn.await(stopped, observer::awaiting).orElse(null);
      if (now == null) {
        stuck = !stopped.getAsBoolean();
        return Optional.empty();
      }
      budget.balance();
      long began = System.nanoTime();
      TableState state = state(now, chosen);
      List<GroupChanges> changes = changes(state, usable(state, chosen));
      ProtocolStep.TURN_TAKEN.reach("");
      chosen.clear();
      changes.forEach(one -> chosen.add(one.group()));
      outcome =
          changes.isEmpty()
              ? Optional.empty()
              : new Planner(table)
                  .requestAlone(plan(now, changes), now)
                  .map(plan -> run(plan, state, changes, began, turn));
      if (now.completedSince(drafted).stream().anyMatch(commit -> !now.isCommittedPlan(commit))) {
        budget.spend(Duration.ofNanos(System.nanoTime() - began));
      }
    }
    outcome.ifPresent(end -> conclude(end, chosen));
    return outcome;
  }

  private PlanOutcome run(
      String id, TableState state, List<GroupChanges> changes, long began, Turn turn) {
    List<Plan> started = new ArrayList<>();
    PlanOutcome outcome =
        new PlanRunner(
                table,
                plan -> {
                  started.add(plan);
                  return new CatchUpRewrite(state, id, changes);
                },
                () -> new HudiPlanCommitter(table),
                write -> {
                  turn.close(); // A write has not waited, so others need not either.
                  observer.awaiting(write);
                })
            .run(id, stopped);
    double seconds = (System.nanoTime() - began) / 1e9;
    bytesPerSecond =
        Math.max(
            bytesPerSecond / 2, cost(changes.stream().map(GroupChanges::group).toList()) / seconds);
    Registry.flags().add(HAS_HAD_TURN);
    LOG.info("A turn of {} groups took {} ms", changes.size(), (long) (seconds * 1000));
    observer.ended(started.stream().findFirst(), outcome);
    return outcome;
  }

  private void conclude(PlanOutcome outcome, List<PreparedGroup> groups) {
    for (PreparedGroup group : groups) {
      switch (outcome.kind()) {
        case COMMITTED -> {
          clustered.addAll(group.fileGroups());
          drop(group);
        }
        case FAILED -> drop(group);
        default -> {}
      }
    }
  }

  /** Lists the partitions written since the draft too: incremental planning resumes from here. */
  private HoodieClusteringPlan plan(Timeline now, List<GroupChanges> changes) {
    Set<String> revisit = new TreeSet<>(draft.getMissingSchedulePartitions());
    now.completedSince(drafted)
        .forEach(commit -> revisit.addAll(now.metadata(commit).getWritePartitionPaths()));
    if (drafted.completed().stream().noneMatch(commit -> now.contains(commit.requestedTime()))) {
      revisit.addAll(table.partitions(now)); // Some of those commits may be archived.
    }
    return Planner.withGroups(
        draft, changes.stream().map(GroupChanges::planned).toList(), List.copyOf(revisit));
  }

  /** Removes obsolete groups, postpones those in a compaction or a plan, and returns the rest. */
  private List<PreparedGroup> usable(TableState state, List<PreparedGroup> groups) {
    for (PreparedGroup group : groups) {
      state.obsolescence(group).ifPresent(why -> discard(group, why));
      if (state.isBusy(group.fileGroups())) { // guard: compacting-source
        ready.remove(group.id());
      }
    }
    return groups.stream().filter(group -> ready.containsKey(group.id())).toList();
  }

  /**
   * Reads the changes of the groups, skipping unreadable ones. If they do not fit in memory
   * together, tries the first group alone. Returns none if other clustering is using the memory.
   */
  private List<GroupChanges> changes(TableState state, List<PreparedGroup> groups) {
    memory.close();
    try {
      return GroupChanges.of(state, groups, memory);
    } catch (HoodieException wrapped) {
      GroupChanges.Unreadable e =
          Failures.find(wrapped, GroupChanges.Unreadable.class).orElseThrow(() -> wrapped);
      boolean gone = Failures.find(e, FileNotFoundException.class).isPresent();
      boolean crowded =
          groups.size() > 1 && Failures.find(e, UnsupportedLayoutException.class).isPresent();
      if (Failures.find(e, SliceDiff.MemoryTaken.class).isPresent()) {
        observer.note(
            table,
            "the changes of partition '%s' are postponed, since other clustering in this process is using the memory"
                .formatted(e.group().partition()));
        return List.of();
      }
      if (crowded) {
        return changes(state, groups.subList(0, 1));
      }
      if (!gone) { // If a file is gone, the next try reads the new slice.
        giveUp(e.group(), e);
      }
      return changes(state, groups.stream().filter(group -> !group.equals(e.group())).toList());
    }
  }

  /** Drops a group that cannot be caught up. Records a failure unless the cause is expected. */
  private void giveUp(PreparedGroup group, Exception failure) {
    Optional<String> expected =
        Failures.unsupportedLayout(failure)
            .or(
                () ->
                    Failures.find(failure, FileNotFoundException.class)
                        .map(gone -> "a file was deleted"));
    if (expected.isEmpty()) { // guard: failed-catch-up
      PlanOutcome failed = FailedPlans.record(table, List.of(group.partition()), failure);
      outcomes.add(failed);
      observer.wasted(group.bytes());
      observer.ended(Optional.empty(), failed);
      drop(group);
    } else {
      discard(group, expected.orElse(""));
    }
  }

  private void discard(PreparedGroup group, String why) {
    Setback.SORTED_IN_VAIN.report(why);
    observer.note(
        table,
        "the sorted files of partition '%s' are dropped: %s".formatted(group.partition(), why));
    observer.wasted(group.bytes());
    drop(group);
  }

  private void drop(PreparedGroup group) {
    ready.remove(group.id());
    held.remove(group.id());
  }

  private TableState state(Timeline now, List<PreparedGroup> groups) {
    return new TableState(table, now, groups.stream().map(PreparedGroup::partition).toList());
  }

  /** Returns how many bytes a turn can copy in half the time of a typical recent write. */
  private long bytesPerTurn() {
    List<Duration> writes =
        drafted.completed().stream()
            .sorted(Comparator.comparing(HoodieInstant::requestedTime).reversed())
            .filter(commit -> !Timeline.replaces(commit))
            .limit(RECENT_WRITES)
            .map(Timeline::duration)
            .sorted()
            .toList();
    Duration write = writes.isEmpty() ? Duration.ZERO : writes.get(writes.size() / 2);
    Duration pause =
        Collections.min(List.of(write, table.settings().get(Options.TURN_PAUSE))).dividedBy(2);
    return (long) (bytesPerSecond * Math.max(MIN_COPY.toMillis(), pause.toMillis()) / 1000);
  }

  private static long cost(Collection<PreparedGroup> groups) {
    return groups.stream().mapToLong(group -> group.bytes() + BYTES_PER_GROUP).sum();
  }
}
