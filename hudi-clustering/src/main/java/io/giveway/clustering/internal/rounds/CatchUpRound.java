package io.giveway.clustering.internal.rounds;

import io.giveway.clustering.internal.catchup.GroupSort;
import io.giveway.clustering.internal.catchup.TableState;
import io.giveway.clustering.internal.columns.UnsupportedLayoutException;
import io.giveway.clustering.internal.config.OptionValidator;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Strategies;
import io.giveway.clustering.internal.config.TimelineServer;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.protocol.HeldGroups;
import io.giveway.clustering.internal.shim.Tasks;
import io.giveway.clustering.internal.state.ClusteredFiles;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.PreparedGroup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.timeline.Timeline;
import io.giveway.clustering.internal.util.Failures;
import io.giveway.clustering.internal.util.ProtocolStep;
import io.giveway.clustering.internal.util.Setback;
import java.io.FileNotFoundException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.common.function.FunctionWrapper;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A round of the catch-up strategy: sorts groups, or takes up sorted ones, and has them finished.
 */
public final class CatchUpRound {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUpRound.class);

  /** What a turn is taken to copy in a second, on any storage. */
  private static final long SLOW_BYTES_PER_SECOND = 32L << 20;

  private static final long MIN_GROUP_BYTES = 128L << 20;

  /** The tables that cannot catch up, and of which the log has said so. */
  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  /**
   * What a round did.
   *
   * @param waitingFiles the files that the plan strategy wants clustered, and that still are not
   * @param partitions those in which it wanted files clustered
   * @param hasMore whether another round would find work at once
   */
  public record Result(
      List<PlanOutcome> outcomes, long waitingFiles, Set<String> partitions, boolean hasMore) {}

  private final GuardedTable table;
  private final Function<String, PlanOutcome> runPlan;
  private final BooleanSupplier stopped;
  private final CatchUpObserver observer;
  private final List<PlanOutcome> outcomes = new ArrayList<>();

  CatchUpRound(
      GuardedTable table,
      Function<String, PlanOutcome> runPlan,
      BooleanSupplier stopped,
      CatchUpObserver observer) {
    this.table = table;
    this.runPlan = runPlan;
    this.stopped = stopped;
    this.observer = observer;
  }

  /** Whether the table's strategy is catch-up, and its files allow that. */
  public static boolean appliesTo(GuardedTable table) {
    if (!Strategies.catchesUp(table.settings())) {
      return false;
    }
    Optional<String> obstacle = GroupSort.obstacle(table, table.timeline());
    if (obstacle.isPresent() && WARNED.add(table.config().getBasePath())) {
      Setback.PLAN_THAT_GIVES_WAY.report(obstacle.get());
      LOG.warn(
          "Clustering of {} cannot catch up with the writes, because of {}. Its plans give way to them instead.",
          table.config().getBasePath(),
          obstacle.get());
    }
    return obstacle.isEmpty();
  }

  /** {@code heat} says whether writes go on. */
  Result run(Function<Timeline, ConflictRisk> heat) {
    OptionValidator.checkClusterable(table.settings());
    Timeline drafted = table.timeline();
    HoodieClusteringPlan draft =
        new Planner(withBoundedGroups()).draft(drafted, heat.apply(drafted)).orElse(null);
    if (draft == null) {
      return new Result(outcomes, 0, Set.of(), false);
    }
    Set<HoodieFileGroupId> wanted =
        ClusteringUtils.getFileGroupsFromClusteringPlan(draft).collect(Collectors.toSet());
    Result result;
    boolean passedOver;
    try (HeldGroups held = new HeldGroups(table)) {
      Turns turns = new Turns(table, held, draft, drafted, stopped, observer);
      Set<HoodieFileGroupId> taken = adopt(draft, wanted, held, turns);
      List<HoodieClusteringGroup> free =
          draft.getInputGroups().stream()
              .filter(
                  group ->
                      ClusteringUtils.getFileGroupsFromClusteringGroup(group)
                          .noneMatch(taken::contains))
              .toList();
      int most = table.config().getClusteringMaxNumGroups();
      for (HoodieClusteringGroup group : free.subList(0, Math.min(most, free.size()))) {
        if (turns.isFull()) {
          outcomes.addAll(turns.finish());
        }
        if (stopped.getAsBoolean() || turns.isStuck()) {
          break;
        }
        prepare(draft, drafted, group, held).ifPresent(turns::add);
      }
      outcomes.addAll(turns.finish());
      passedOver =
          draft.getInputGroups().stream()
              .anyMatch(group -> isPassedOver(group, taken, turns.clustered()));
      result =
          new Result(
              outcomes,
              wanted.stream().filter(id -> !turns.clustered().contains(id)).count(),
              wanted.stream().map(HoodieFileGroupId::getPartitionPath).collect(Collectors.toSet()),
              free.size() > most && !turns.clustered().isEmpty() && !stopped.getAsBoolean());
    } finally {
      observer.holding(0, 0);
    }
    if (!passedOver || stopped.getAsBoolean()) {
      return result;
    }
    Result rest = run(heat);
    Set<String> partitions = new HashSet<>(result.partitions());
    partitions.addAll(rest.partitions());
    return new Result(outcomes, rest.waitingFiles(), partitions, rest.hasMore());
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

  /**
   * Takes up the groups that earlier rounds left. Returns the file groups that any job has in hand.
   */
  private Set<HoodieFileGroupId> adopt(
      HoodieClusteringPlan draft, Set<HoodieFileGroupId> wanted, HeldGroups held, Turns turns) {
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
        if (turns.adopt(group)) {
          taken.addAll(group.fileGroups());
        }
      }
    }
    return taken;
  }

  /** A group whose files are known not to suit catch-up gets an ordinary plan. */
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
        return begun.flatMap(
            empty ->
                sort(
                    sort,
                    empty,
                    Objects.requireNonNullElse(group.getNumOutputFileGroups(), 1),
                    held,
                    tasks));
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        tasks.stop();
        begun.ifPresent(failed -> held.remove(failed.id()));
        // A file that the cleaner or a rollback has taken is no reason to give up on the group.
        if (stopped.getAsBoolean() || Failures.find(e, FileNotFoundException.class).isPresent()) {
          return Optional.empty();
        }
        Optional<String> expected = UnsupportedLayoutException.reasonIn(e);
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
        .forEach(plan -> outcomes.add(runPlan.apply(plan)));
    return Optional.empty();
  }

  private Optional<PreparedGroup> sort(
      GroupSort sort, PreparedGroup empty, int outputs, HeldGroups held, Tasks tasks) {
    held.hold(empty.id());
    table.prepared().save(empty);
    observer.holding(held.count(), 0);
    PreparedGroup group;
    Future<?> lookout = held.lookOut(stopped, tasks::cancel);
    try {
      group =
          FunctionWrapper.<Integer, PreparedGroup>throwingMapWrapper(
                  files -> sort.sort(empty, files))
              .apply(Math.max(1, outputs));
    } finally {
      lookout.cancel(false);
    }
    ProtocolStep.GROUP_SORTED.reach(group.id());

    if (group.files().isEmpty()) {
      throw new UnsupportedLayoutException("files without rows");
    }
    table.prepared().save(group);
    ProtocolStep.GROUP_PREPARED.reach(group.id());
    return Optional.of(group);
  }

  /** A turn copies whole groups, so a group must be copied well within the longest pause. */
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
