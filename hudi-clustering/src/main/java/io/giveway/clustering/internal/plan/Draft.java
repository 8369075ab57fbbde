package io.giveway.clustering.internal.plan;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Timeline;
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
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieSparkTable;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.cluster.ClusteringPlanActionExecutor;

/** Asks the user's plan strategy what to cluster, and writes nothing. */
final class Draft extends ClusteringPlanActionExecutor<Object, Object, Object, Object> {
  /** Incremental planning looks at commits before this time: at all of them. */
  private static final String END_OF_TIME = "99999999999999999";

  /** A plan strategy's proposal, and its groups with the sizes of their files. */
  record Drafted(HoodieClusteringPlan plan, List<Selection.Group> groups) {}

  private Draft(HoodieTable<Object, Object, Object, Object> table) {
    super(table.getContext(), table.getConfig(), table, END_OF_TIME, Option.empty());
  }

  /** Every group that the strategy would cluster. The planner applies the limit on their number. */
  @SuppressWarnings("unchecked") // Planning does not touch the table's record types.
  static Optional<Drafted> of(GuardedTable table, Timeline timeline) {
    checkSortColumns(table.config());
    HoodieWriteConfig unlimited =
        HoodieWriteConfig.newBuilder()
            .withProperties(table.config().getProps())
            .withProps(
                Map.of(
                    HoodieClusteringConfig.PLAN_STRATEGY_MAX_GROUPS.key(),
                    String.valueOf(Integer.MAX_VALUE)))
            .build();
    HoodieTable<?, ?, ?, ?> hudi =
        HoodieSparkTable.create(unlimited, table.context(), timeline.metaClient());
    try {
      return new Draft((HoodieTable<Object, Object, Object, Object>) hudi)
          .createClusteringPlan()
          .toJavaOptional()
          .map(plan -> new Drafted(plan, weigh(table, hudi, plan)));
    } finally {
      hudi.getViewManager().close();
    }
  }

  private static List<Selection.Group> weigh(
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
                new Selection.Group(
                    group,
                    group.getSlices().stream()
                        .map(
                            slice ->
                                new Selection.File(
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

  /** Hudi would schedule such a plan, and fail each time it runs one. */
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
