package io.giveway.clustering.internal.plan;

import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Refusals;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.clustering.internal.table.Timeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.avro.model.HoodieRequestedReplaceMetadata;
import org.apache.hudi.avro.model.HoodieSliceInfo;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.common.util.StringUtils;
import org.apache.hudi.storage.StoragePath;

/**
 * Schedules a round of plans. It plans outside the lock, so that no write waits for it, and takes
 * the lock only to drop what has changed since and to publish the rest.
 */
public final class Planner {
  private final GuardedTable table;

  public Planner(GuardedTable table) {
    this.table = table;
  }

  /** Schedules a round if that many writes have committed since the last plan, however it ended. */
  public List<String> scheduleAfter(int commits) {
    Refusals.checkClusterable(table.settings());
    Timeline now = table.timeline();
    String last =
        Stream.concat(
                table.history().plans().stream().limit(1),
                now
                    .metaClient()
                    .getActiveTimeline()
                    .getLastClusteringInstant()
                    .toJavaOptional()
                    .stream()
                    .map(HoodieInstant::requestedTime))
            .max(Comparator.naturalOrder())
            .orElse("");
    if (now.completedAfter(last) < commits || now.completed().isEmpty()) {
      return List.of();
    }
    return Draft.of(table, now).map(draft -> publish(draft, now)).orElse(List.of());
  }

  /** Schedules the groups of a removed plan again: an instant has only one attempt. */
  public List<String> scheduleAgain(Plan plan) {
    return publish(plan.content(), table.timeline());
  }

  /** Publishes a draft that was made from the given timeline. Returns the plans, best first. */
  public List<String> publish(HoodieClusteringPlan draft, Timeline drafted) {
    List<HoodieClusteringGroup> worthwhile =
        draft.getInputGroups().stream().filter(group -> !isDone(group, draft, drafted)).toList();
    if (worthwhile.isEmpty()) {
      return List.of();
    }
    Step.PLAN_DRAFTED.reach("");
    return table.locked(
        now -> {
          // Hudi fails a drop that finds a plan, and a table that is being deleted must not get
          // one.
          if (now.pendingWrites().stream().anyMatch(Timeline::replaces)) {
            return List.of();
          }
          Set<HoodieFileGroupId> busy = busy(drafted, now);
          List<HoodieClusteringGroup> free =
              worthwhile.stream()
                  .filter(
                      group ->
                          ClusteringUtils.getFileGroupsFromClusteringGroup(group)
                              .noneMatch(busy::contains))
                  .limit(table.config().getClusteringMaxNumGroups())
                  .toList();
          List<String> owed = owed(draft, worthwhile, busy);
          List<String> plans = new ArrayList<>();
          for (List<HoodieClusteringGroup> part : split(free)) {
            plans.add(
                save(
                    now,
                    HoodieClusteringPlan.newBuilder(draft)
                        .setInputGroups(part)
                        .setMissingSchedulePartitions(owed)
                        .build()));
          }
          return plans;
        });
  }

  /** One file that clustering wrote, in the same order, would only be copied. */
  private static boolean isDone(
      HoodieClusteringGroup group, HoodieClusteringPlan draft, Timeline timeline) {
    if (group.getSlices().size() != 1 || group.getNumOutputFileGroups() != 1) {
      return false;
    }
    HoodieSliceInfo slice = group.getSlices().get(0);
    if (StringUtils.isNullOrEmpty(slice.getDataFilePath())
        || !slice.getDeltaFilePaths().isEmpty()) {
      return false;
    }
    return timeline
        .find(FSUtils.getCommitTime(new StoragePath(slice.getDataFilePath()).getName()))
        .filter(Timeline::replaces)
        .flatMap(
            writer ->
                ClusteringUtils.getClusteringPlan(timeline.metaClient(), writer).toJavaOptional())
        .filter(earlier -> earlier.getRight().getStrategy().equals(draft.getStrategy()))
        .isPresent();
  }

  /** File groups that another plan or a compaction has, or that a write has reached meanwhile. */
  private static Set<HoodieFileGroupId> busy(Timeline drafted, Timeline now) {
    Set<HoodieFileGroupId> busy = new HashSet<>(now.inCompaction());
    busy.addAll(now.inLogCompaction());
    now.plans().forEach(plan -> busy.addAll(plan.fileGroups()));
    now.pendingWrites().forEach(write -> now.declared(write).ifPresent(busy::addAll));
    Set<HoodieInstant> known = new HashSet<>(drafted.completed());
    now.completed().stream()
        .filter(instant -> !known.contains(instant))
        .forEach(instant -> busy.addAll(Timeline.touched(now.metadata(instant))));
    return busy;
  }

  /**
   * The partitions that the next round must look at again. Incremental planning starts from the
   * last plan that committed, so each plan lists all that its siblings may leave undone.
   */
  private static List<String> owed(
      HoodieClusteringPlan draft, List<HoodieClusteringGroup> groups, Set<HoodieFileGroupId> busy) {
    Set<String> owed =
        new TreeSet<>(Objects.requireNonNullElse(draft.getMissingSchedulePartitions(), List.of()));
    Stream.concat(
            groups.stream().flatMap(ClusteringUtils::getFileGroupsFromClusteringGroup),
            busy.stream())
        .forEach(group -> owed.add(group.getPartitionPath()));
    return List.copyOf(owed);
  }

  /** Neighbouring groups share a plan, since writes tend to touch neighbouring partitions. */
  private List<List<HoodieClusteringGroup>> split(List<HoodieClusteringGroup> groups) {
    int count = Math.min(groups.size(), table.settings().get(Options.PLANS_PER_ROUND));
    return IntStream.range(0, count)
        .mapToObj(i -> groups.subList(i * groups.size() / count, (i + 1) * groups.size() / count))
        .toList();
  }

  private String save(Timeline now, HoodieClusteringPlan plan) {
    HoodieTableMetaClient metaClient = now.metaClient();
    String id = metaClient.createNewInstantTime(false);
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
    Step.PLAN_SCHEDULED.reach(id);
    return id;
  }
}
