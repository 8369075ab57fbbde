package io.giveway.clustering.internal.planning;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.HudiActions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TimelineServer;
import io.giveway.table.internal.timeline.Timeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieSparkTable;
import org.apache.hudi.table.HoodieTable;

/** Asks the user's plan strategy what to cluster, and writes nothing. */
final class CandidateGroups {

  /** A plan strategy's proposal, and its groups with the sizes of their files. */
  record Drafted(HoodieClusteringPlan plan, List<GroupSelector.Group> groups) {}

  private CandidateGroups() {}

  /** Returns all groups that the plan strategy would cluster. The planner limits their number. */
  static Optional<Drafted> of(GuardedTable table, Timeline timeline) {
    checkSortColumns(table.config());
    HoodieWriteConfig unlimited =
        TimelineServer.rebuild(
            Settings.of(table.config().getProps())
                .with(
                    Map.of(
                        HoodieClusteringConfig.PLAN_STRATEGY_MAX_GROUPS.key(),
                        String.valueOf(Integer.MAX_VALUE)))
                .asMap());
    HoodieTable<?, ?, ?, ?> hudi =
        HoodieSparkTable.create(unlimited, table.context(), timeline.metaClient());
    try {
      return HudiActions.draftPlan(hudi)
          .map(plan -> new Drafted(plan, withSizes(table, hudi, plan)));
    } finally {
      hudi.getViewManager().close();
    }
  }

  private static List<GroupSelector.Group> withSizes(
      GuardedTable table, HoodieTable<?, ?, ?, ?> hudi, HoodieClusteringPlan plan) {
    List<String> partitions =
        ClusteringUtils.getFileGroupsFromClusteringPlan(plan)
            .map(HoodieFileGroupId::getPartitionPath)
            .distinct()
            .toList();
    hudi.getHoodieView().loadPartitions(partitions);
    Map<HoodieFileGroupId, Long> bytes = new HashMap<>();
    Map<String, Map<String, Long>> clustered = new HashMap<>();
    for (String partition : partitions) {
      hudi.getSliceView()
          .getLatestFileSlices(partition)
          .forEach(slice -> bytes.put(slice.getFileGroupId(), slice.getTotalFileSize()));
      clustered.put(partition, table.clustered().sizes(partition, plan.getStrategy()));
    }
    return plan.getInputGroups().stream()
        .map(
            group ->
                new GroupSelector.Group(
                    group,
                    group.getSlices().stream()
                        .map(
                            slice ->
                                new GroupSelector.File(
                                    slice,
                                    bytes.getOrDefault(
                                        new HoodieFileGroupId(
                                            slice.getPartitionPath(), slice.getFileId()),
                                        1L),
                                    clustered
                                        .getOrDefault(slice.getPartitionPath(), Map.of())
                                        .getOrDefault(slice.getFileId(), 0L)))
                        .toList()))
        .toList();
  }

  /** Hudi would schedule a plan with an unknown sort column, and fail each time it ran the plan. */
  private static void checkSortColumns(HoodieWriteConfig config) {
    if (config.getSchema() == null) {
      return;
    }
    Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    HoodieSchema.parse(config.getSchema()).getFields().forEach(field -> columns.add(field.name()));
    for (String sort :
        Settings.split(Objects.requireNonNullElse(config.getClusteringSortColumns(), ""))) {
      if (!columns.contains(sort.split("\\.", 2)[0])
          && !HoodieRecord.HOODIE_META_COLUMNS.contains(sort)) {
        throw new GivewayException(
            "Option %s names %s, which the table does not have. Use some of: %s."
                .formatted(
                    HoodieClusteringConfig.PLAN_STRATEGY_SORT_COLUMNS.key(),
                    sort,
                    String.join(", ", columns)));
      }
    }
  }
}
