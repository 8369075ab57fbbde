package io.giveway.clustering.internal.planning;

import io.giveway.clustering.internal.config.OptionValidator;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.protocol.Reaper;
import io.giveway.clustering.internal.state.HotPartitions;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.HudiActions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.avro.model.HoodieRequestedReplaceMetadata;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.ClusteringUtils;

/**
 * Schedules a round of plans. It drafts them outside the lock, so that no write waits. It takes the
 * lock only to drop the groups that have changed since the draft and to request the rest.
 */
public record Planner(GuardedTable table) {
  /** Whether that many writes have committed since the last plan, however it ended. */
  public boolean isDue(Timeline now, int commits) {
    return commitsSinceRound(now) >= commits;
  }

  public long commitsSinceRound(Timeline now) {
    // Hudi would read the plan of each pending overwrite, which a rollback can delete.
    List<HoodieInstant> writes = now.pendingWrites();
    String last =
        Stream.concat(
                table.history().plans().stream().limit(1),
                now
                    .metaClient()
                    .getActiveTimeline()
                    .filter(instant -> !writes.contains(instant))
                    .getLastClusteringInstant()
                    .toJavaOptional()
                    .stream()
                    .map(HoodieInstant::requestedTime))
            .max(Comparator.naturalOrder())
            .orElse("");
    return now.completedAfter(last);
  }

  public Round schedule(Timeline now, PlanningBudget budget) {
    OptionValidator.checkClusterable(table.settings());
    return new Reaper(table)
        .againIfFileGone(first -> scheduleOnce(first ? now : table.timeline(), budget));
  }

  private Round scheduleOnce(Timeline now, PlanningBudget budget) {
    Optional<CandidateGroups.Drafted> draft =
        now.completed().isEmpty() ? Optional.empty() : CandidateGroups.of(table, now);
    Set<String> starved =
        table.backlog().starved(now).stream()
            .map(HotPartitions.Entry::partition)
            .collect(Collectors.toSet());
    GroupSelector selection =
        new GroupSelector(
            draft.map(CandidateGroups.Drafted::groups).orElse(List.of()),
            budget,
            table.settings().get(Options.MAX_RISK) / 100.0,
            starved);
    if (!budget.heat().isNone() || (selection.files() == 0 && !now.completed().isEmpty())) {
      table.backlog().update(now, selection.hot());
    }
    long hot = selection.hot().values().stream().mapToLong(List::size).sum();
    List<HoodieClusteringGroup> chosen = selection.groups();
    if (chosen.isEmpty()) {
      return new Round(List.of(), 0, false, selection.files(), hot);
    }
    HoodieClusteringPlan drafted = draft.orElseThrow().plan();

    int most = Math.max(budget.maxPlans(), selection.urgent().size());
    Map<String, List<HoodieClusteringGroup>> plans =
        request(withGroups(drafted, chosen, toRevisit(drafted, selection)), now, most);
    int urgent =
        (int)
            plans.values().stream()
                .filter(groups -> selection.urgent().contains(groups.get(0)))
                .count();
    boolean hasMore =
        !plans.isEmpty() && plans.values().stream().mapToInt(List::size).sum() < chosen.size();
    return new Round(List.copyOf(plans.keySet()), urgent, hasMore, selection.files(), hot);
  }

  /**
   * Drafts the groups for catch-up, including hot files. Writes nothing to the timeline.
   *
   * @param heat says only whether writes continue, in which case large sorted files are skipped
   * @return the groups, best first, in a plan that lists all partitions with work left
   */
  public Optional<HoodieClusteringPlan> draft(Timeline now, ConflictRisk heat) {
    if (now.completed().isEmpty()) {
      return Optional.empty();
    }
    table.backlog().update(now, Map.of());
    return CandidateGroups.of(table, now)
        .map(
            draft -> {
              GroupSelector selection =
                  new GroupSelector(draft.groups(), PlanningBudget.beside(heat), 1, Set.of());
              return withGroups(
                  draft.plan(), selection.groups(), toRevisit(draft.plan(), selection));
            });
  }

  /** Requests one plan of all groups, unless a write is pending or any commit has come since. */
  public Optional<String> requestAlone(HoodieClusteringPlan plan, Timeline drafted) {
    ProtocolStep.PLAN_DRAFTED.reach("");
    return table.locked(
        now -> {
          Set<HoodieFileGroupId> busy = busy(drafted, now);
          if (!now.pendingWrites().isEmpty()
              || !now.completedSince(drafted).isEmpty()
              || now.isRestoring()
              || ClusteringUtils.getFileGroupsFromClusteringPlan(plan).anyMatch(busy::contains)) {
            return Optional.empty();
          }
          String id = newInstantTimes(now, 1).get(0);
          save(now, id, withGroups(plan, plan.getInputGroups(), toRevisit(plan, busy)));
          return Optional.of(id);
        });
  }

  /** Schedules the groups of a removed plan under new instants, since a plan runs only once. */
  public List<String> scheduleAgain(Plan plan) {
    return request(plan.content(), table.timeline());
  }

  /** Requests plans for a draft made from the given timeline. Returns their ids, best first. */
  public List<String> request(HoodieClusteringPlan draft, Timeline drafted) {
    return List.copyOf(request(draft, drafted, Integer.MAX_VALUE).keySet());
  }

  private Map<String, List<HoodieClusteringGroup>> request(
      HoodieClusteringPlan draft, Timeline drafted, int maxPlans) {
    if (draft.getInputGroups().isEmpty()) {
      return Map.of();
    }
    ProtocolStep.PLAN_DRAFTED.reach("");
    return table.locked(
        now -> {
          // A plan would fail a pending partition drop, and must not enter a table being deleted.
          if (now.pendingWrites().stream().anyMatch(Timeline::replaces)) {
            return Map.of();
          }
          // A restore undoes one commit after another, and would not know of this plan.
          if (now.isRestoring()) { // guard: restoring
            return Map.of();
          }
          Set<HoodieFileGroupId> busy = busy(drafted, now);
          List<HoodieClusteringGroup> free =
              draft.getInputGroups().stream()
                  .filter(
                      group ->
                          ClusteringUtils.getFileGroupsFromClusteringGroup(group)
                              .noneMatch(busy::contains))
                  .limit(table.config().getClusteringMaxNumGroups())
                  .toList();
          List<String> revisit = toRevisit(draft, busy);
          List<List<HoodieClusteringGroup>> parts = split(free).stream().limit(maxPlans).toList();
          List<String> ids = newInstantTimes(now, parts.size());
          Map<String, List<HoodieClusteringGroup>> plans = new LinkedHashMap<>();
          for (int i = 0; i < parts.size(); i++) {
            save(now, ids.get(i), withGroups(draft, parts.get(i), revisit));
            plans.put(ids.get(i), parts.get(i));
          }
          return plans;
        });
  }

  /** Returns a copy of the draft with other groups. The draft's own, maybe many, are not copied. */
  public static HoodieClusteringPlan withGroups(
      HoodieClusteringPlan draft, List<HoodieClusteringGroup> groups, List<String> revisit) {
    HoodieClusteringPlan plan = new HoodieClusteringPlan();
    draft.getSchema().getFields().forEach(field -> plan.put(field.pos(), draft.get(field.pos())));
    plan.setInputGroups(groups);
    plan.setMissingSchedulePartitions(revisit);
    return plan;
  }

  /**
   * Hudi sleeps after making an instant time, to allow for clock skew. Under the lock, one sleep
   * after the last is enough.
   */
  private static List<String> newInstantTimes(Timeline now, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                i == count - 1
                    ? now.metaClient().createNewInstantTime(false)
                    : HudiActions.unusedInstantTime())
        .toList();
  }

  /** Returns the file groups in a plan or a compaction, or touched by a write since the draft. */
  private static Set<HoodieFileGroupId> busy(Timeline drafted, Timeline now) {
    Set<HoodieFileGroupId> busy = new HashSet<>(now.inCompaction());
    busy.addAll(now.inLogCompaction());
    now.plans().forEach(plan -> busy.addAll(plan.fileGroups()));
    now.pendingWrites().forEach(write -> now.declared(write).ifPresent(busy::addAll));
    now.completedSince(drafted)
        .forEach(instant -> busy.addAll(Timeline.touched(now.metadata(instant))));
    return busy;
  }

  /**
   * Returns the partitions that the next round must revisit. Incremental planning starts from the
   * last committed plan, so each plan lists everything that the rest of its round may leave undone.
   */
  private static List<String> toRevisit(HoodieClusteringPlan draft, Set<HoodieFileGroupId> busy) {
    Set<String> revisit =
        new TreeSet<>(Objects.requireNonNullElse(draft.getMissingSchedulePartitions(), List.of()));
    Stream.concat(ClusteringUtils.getFileGroupsFromClusteringPlan(draft), busy.stream())
        .forEach(group -> revisit.add(group.getPartitionPath()));
    return List.copyOf(revisit);
  }

  private static List<String> toRevisit(HoodieClusteringPlan draft, GroupSelector selection) {
    Set<String> revisit = new TreeSet<>(selection.unfinished());
    revisit.addAll(Objects.requireNonNullElse(draft.getMissingSchedulePartitions(), List.of()));
    return List.copyOf(revisit);
  }

  /** Makes one plan per group, or merges groups if the user allows fewer plans than that. */
  private List<List<HoodieClusteringGroup>> split(List<HoodieClusteringGroup> groups) {
    int count = Math.min(groups.size(), table.settings().get(Options.PLANS_PER_ROUND));
    return IntStream.range(0, count)
        .mapToObj(i -> groups.subList(i * groups.size() / count, (i + 1) * groups.size() / count))
        .toList();
  }

  private void save(Timeline now, String id, HoodieClusteringPlan plan) {
    HoodieTableMetaClient metaClient = now.metaClient();

    String action =
        now.version().lesserThan(HoodieTableVersion.EIGHT)
            ? HoodieTimeline.REPLACE_COMMIT_ACTION
            : HoodieTimeline.CLUSTERING_ACTION;
    table.confirmLock();
    metaClient
        .getActiveTimeline()
        .saveToPendingClusterCommit(
            metaClient.createNewInstant(HoodieInstant.State.REQUESTED, action, id),
            HoodieRequestedReplaceMetadata.newBuilder()
                .setOperationType(WriteOperationType.CLUSTER.name())
                .setExtraMetadata(Map.of())
                .setClusteringPlan(plan)
                .build());
    ProtocolStep.PLAN_SCHEDULED.reach(id);
  }
}
