package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.config.OptionValidator;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.plans.FailedPlans;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.clustering.internal.state.ClusteredFiles;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.PreparedGroup;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.strategy.RoundResult;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.config.TimelineServer;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.TableRuntime;
import io.giveway.table.internal.shim.Tasks;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.config.HoodieClusteringConfig;

/** A catch-up round: sorts groups or adopts sorted ones, and passes them to the finisher. */
final class CatchUpRound {

  /** The copy rate that a turn is assumed to reach on any storage. */
  private static final long SLOW_BYTES_PER_SECOND = 32L << 20;

  private static final long MIN_GROUP_BYTES = 128L << 20;

  private final GuardedTable table;
  private final RoundRunner rounds;
  private final BooleanSupplier stopped;
  private final RoundObserver observer;
  private final List<PlanOutcome> outcomes = new ArrayList<>();

  CatchUpRound(RoundRunner rounds) {
    this.table = rounds.table();
    this.rounds = rounds;
    this.stopped = rounds.stopped();
    this.observer = rounds.observer();
  }

  RoundResult run(Function<Timeline, ConflictRisk> heat) {
    OptionValidator.checkClusterable(table.settings());
    Timeline drafted = table.timeline();
    HoodieClusteringPlan draft =
        new Planner(withBoundedGroups()).draft(drafted, heat.apply(drafted)).orElse(null);
    if (draft == null) {
      return new RoundResult(outcomes, 0, Set.of(), false);
    }
    Set<HoodieFileGroupId> wanted =
        ClusteringUtils.getFileGroupsFromClusteringPlan(draft).collect(Collectors.toSet());
    RoundResult result;
    boolean passedOver;
    try (HeldGroups held = new HeldGroups(table)) {
      CatchUpFinisher finisher = new CatchUpFinisher(rounds, held, draft, drafted);
      Set<HoodieFileGroupId> taken = adopt(draft, wanted, held, finisher);
      List<HoodieClusteringGroup> free =
          draft.getInputGroups().stream()
              .filter(
                  group ->
                      ClusteringUtils.getFileGroupsFromClusteringGroup(group)
                          .noneMatch(taken::contains))
              .toList();
      int most = table.config().getClusteringMaxNumGroups();
      for (HoodieClusteringGroup group : free.subList(0, Math.min(most, free.size()))) {
        if (finisher.isFull()) {
          outcomes.addAll(finisher.finish());
        }
        if (stopped.getAsBoolean() || finisher.isStuck()) {
          break;
        }
        prepare(draft, drafted, group, held).ifPresent(finisher::add);
      }
      outcomes.addAll(finisher.finish());
      passedOver =
          draft.getInputGroups().stream()
              .anyMatch(group -> isPassedOver(group, taken, finisher.clustered()));
      result =
          new RoundResult(
              outcomes,
              wanted.stream().filter(id -> !finisher.clustered().contains(id)).count(),
              wanted.stream().map(HoodieFileGroupId::getPartitionPath).collect(Collectors.toSet()),
              free.size() > most && !finisher.clustered().isEmpty() && !stopped.getAsBoolean());
    } finally {
      observer.holding(0, 0);
    }
    if (!passedOver || stopped.getAsBoolean()) {
      return result;
    }
    RoundResult rest = run(heat);
    Set<String> partitions = new HashSet<>(result.partitions());
    partitions.addAll(rest.partitions());
    return new RoundResult(outcomes, rest.waitingFiles(), partitions, rest.hasMore());
  }

  /**
   * Whether the group was left out because an earlier round had prepared some of its files, which
   * are now clustered. Its other files then need a new draft.
   */
  private static boolean isPassedOver(
      HoodieClusteringGroup group, Set<HoodieFileGroupId> taken, Set<HoodieFileGroupId> clustered) {
    List<HoodieFileGroupId> files =
        ClusteringUtils.getFileGroupsFromClusteringGroup(group).toList();
    return !taken.containsAll(files)
        && files.stream().filter(taken::contains).anyMatch(clustered::contains);
  }

  /** Adopts the groups left by earlier rounds. Returns the file groups that any job now holds. */
  private Set<HoodieFileGroupId> adopt(
      HoodieClusteringPlan draft,
      Set<HoodieFileGroupId> wanted,
      HeldGroups held,
      CatchUpFinisher finisher) {
    Set<HoodieFileGroupId> taken = new HashSet<>();
    for (PreparedGroup group : table.prepared().all()) {
      if (table.prepared().hasOwner(group.id())) {
        taken.addAll(group.fileGroups());
        if (!Collections.disjoint(wanted, group.fileGroups())) {
          observer.note(
              table,
              "%d files of partition '%s' are being prepared by another job"
                  .formatted(group.sources().size(), group.partition()));
        }
      } else if (!group.files().isEmpty()
          && group.order().equals(ClusteredFiles.name(draft.getStrategy()))
          && wanted.containsAll(group.fileGroups())
          && Collections.disjoint(taken, group.fileGroups())) {
        held.hold(group.id());
        if (finisher.adopt(group)) {
          taken.addAll(group.fileGroups());
        }
      }
    }
    return taken;
  }

  /** Sorts the group. If catch-up does not support its files, runs an ordinary plan instead. */
  private Optional<PreparedGroup> prepare(
      HoodieClusteringPlan draft, Timeline drafted, HoodieClusteringGroup group, HeldGroups held) {
    String partition = group.getSlices().get(0).getPartitionPath();
    Optional<PreparedGroup> begun = Optional.empty();
    try (Tasks tasks = Tasks.follow(table.context(), table.config().getBasePath())) {
      try {
        GroupSort sort =
            new GroupSort(
                new TableState(table, table.timeline(), List.of(partition)), draft.getStrategy());
        begun = sort.begin(group);
        if (begun.isEmpty()) {
          return Optional.empty();
        }
        int outputs = Objects.requireNonNullElse(group.getNumOutputFileGroups(), 1);
        return Optional.of(sort(sort, begun.get(), outputs, held, tasks));
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        tasks.stop();
        begun.ifPresent(failed -> held.remove(failed.id()));
        // A file that the cleaner or a rollback has deleted does not count as a failure.
        if (stopped.getAsBoolean() || Failures.find(e, FileNotFoundException.class).isPresent()) {
          return Optional.empty();
        }
        Optional<String> expected = Failures.unsupportedLayout(e);
        if (expected.isEmpty()) { // guard: failed-sort
          PlanOutcome failed = FailedPlans.record(table, List.of(partition), e);
          outcomes.add(failed);
          observer.ended(Optional.empty(), failed);
          return Optional.empty();
        }
        String why = expected.orElse("");
        Setback.PLAN_THAT_GIVES_WAY.report(why);
        observer.fellBack();
        observer.note(
            table,
            "partition '%s' gets a plan that gives way to writes, because of %s"
                .formatted(partition, why));
      }
    }
    new Planner(table)
        .request(
            Planner.withGroups(draft, List.of(group), draft.getMissingSchedulePartitions()),
            drafted)
        .forEach(plan -> outcomes.add(rounds.runPlan().apply(plan)));
    return Optional.empty();
  }

  private PreparedGroup sort(
      GroupSort sort, PreparedGroup empty, int outputs, HeldGroups held, Tasks tasks)
      throws IOException, InterruptedException {
    held.hold(empty.id());
    table.prepared().save(empty);
    observer.holding(held.count(), 0);
    PreparedGroup group;
    try (TableRuntime.Use unused =
        table
            .runtime()
            .every(
                Duration.ofMillis(500),
                "cancel a sort",
                () -> {
                  if (stopped.getAsBoolean()) {
                    tasks.cancel();
                  }
                })) {
      group = sort.sort(empty, Math.max(1, outputs));
    }
    ProtocolStep.GROUP_SORTED.reach(group.id());

    if (group.files().isEmpty()) {
      throw new UnsupportedLayoutException("files without rows");
    }
    table.prepared().save(group);
    ProtocolStep.GROUP_PREPARED.reach(group.id());
    return group;
  }

  /** Limits the group size, since a turn must copy a whole group well within the longest pause. */
  private GuardedTable withBoundedGroups() {
    long most =
        Math.max(
            MIN_GROUP_BYTES,
            SLOW_BYTES_PER_SECOND * table.settings().get(Options.TURN_PAUSE).toSeconds());
    if (table.config().getClusteringMaxBytesInGroup() <= most) {
      return table;
    }
    return new GuardedTable(
        table.context(),
        TimelineServer.rebuild(
            table
                .settings()
                .with(
                    Map.of(
                        HoodieClusteringConfig.PLAN_STRATEGY_MAX_BYTES_PER_OUTPUT_FILEGROUP.key(),
                        String.valueOf(most)))
                .asMap()));
  }
}
