package io.giveway.clustering.internal.rewrite;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.SortColumns;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.merge.ColumnWriters;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.shim.TaskValues;
import io.giveway.table.internal.table.InstantSchema;
import io.giveway.table.internal.timeline.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.HoodieSchemaConversionUtils;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieSliceInfo;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.function.FunctionWrapper;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.util.StringUtils;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.execution.bulkinsert.BulkInsertSortMode;
import org.apache.hudi.table.HoodieTable;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sorts a plan's groups by column where possible: each in one task, or on the calling thread if the
 * plan is tiny. The rows, their order and their meta fields are those that Hudi would write.
 */
final class ColumnRewrite {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnRewrite.class);

  /** The files that were written, and the groups that are left to Hudi. */
  record Result(List<HoodieWriteStat> written, List<HoodieClusteringGroup> left) {}

  private final GuardedTable table;
  private final Plan plan;
  private final InstantSchema schema;
  private @Nullable GroupRewrite running;
  private boolean cancelled;

  ColumnRewrite(GuardedTable table, Plan plan, InstantSchema schema) {
    this.table = table;
    this.plan = plan;
    this.schema = schema;
  }

  Result write(HoodieTable<?, ?, ?, ?> hudi) {
    List<HoodieWriteStat> written = new ArrayList<>();
    List<HoodieClusteringGroup> tried = new ArrayList<>();
    List<HoodieClusteringGroup> left = new ArrayList<>();
    Set<String> reasons = new TreeSet<>();
    Optional<String> general = obstacle(hudi);
    for (HoodieClusteringGroup group : plan.content().getInputGroups()) {
      Optional<String> obstacle = general.or(() -> obstacle(group));
      obstacle.ifPresent(reasons::add);
      (obstacle.isPresent() ? left : tried).add(group);
    }
    List<GroupRewrite.Result> results = tried.isEmpty() ? List.of() : run(hudi, tried);
    for (int i = 0; i < tried.size(); i++) {
      written.addAll(results.get(i).written());
      String obstacle = results.get(i).obstacle();
      if (obstacle != null) {
        reasons.add(obstacle);
        left.add(tried.get(i));
      }
    }
    if (!left.isEmpty()) {
      LOG.info(
          "Plan {} leaves {} of its {} groups to Hudi's Spark jobs, because of {}",
          plan.id(),
          left.size(),
          plan.content().getInputGroups().size(),
          String.join("; ", reasons));
    }
    return new Result(written, left);
  }

  /** Cancels a sort on the driver, from any thread. The caller cancels Spark tasks. */
  synchronized void cancel() {
    cancelled = true;
    if (running != null) {
      running.cancel();
    }
  }

  private List<GroupRewrite.Result> run(
      HoodieTable<?, ?, ?, ?> hudi, List<HoodieClusteringGroup> groups) {
    GroupRewrite rewrite = begin(hudi);
    List<GroupRewrite.Input> inputs = groups.stream().map(ColumnRewrite::input).toList();
    int onDriver = table.settings().get(TableOptions.DRIVER_BYTES);
    // A plan that does not state its size is not treated as tiny.
    if (plan.bytes() > 0 && plan.bytes() <= onDriver) {
      return inputs.stream().map(FunctionWrapper.throwingMapWrapper(rewrite::write)).toList();
    }
    return HoodieSparkEngineContext.getSparkContext(table.context())
        .parallelize(inputs.stream().map(TaskValues::pack).toList(), inputs.size())
        .map(
            input ->
                TaskValues.pack(rewrite.write(TaskValues.unpack(input, GroupRewrite.Input.class))))
        .collect()
        .stream()
        .map(result -> TaskValues.unpack(result, GroupRewrite.Result.class))
        .toList();
  }

  private synchronized GroupRewrite begin(HoodieTable<?, ?, ?, ?> hudi) {
    StructType columns =
        HoodieSchemaConversionUtils.convertHoodieSchemaToStructType(
            HoodieSchemaUtils.addMetadataFields(HoodieSchema.parse(schema.avro())));
    List<String> sortBy = new ArrayList<>(SortColumns.of(plan.content().getStrategy()));
    if (!sortBy.isEmpty()
        && table
            .config()
            .getBooleanOrDefault(HoodieWriteConfig.BULKINSERT_SUFFIX_RECORD_KEY_SORT_COLUMNS)) {
      sortBy.add(HoodieRecord.RECORD_KEY_METADATA_FIELD);
    }
    GroupRewrite rewrite = new GroupRewrite(hudi, plan.id(), columns, sortBy);
    if (cancelled) {
      rewrite.cancel();
    }
    running = rewrite;
    return rewrite;
  }

  /** Returns the reason, if any, why none of the plan's groups can be sorted by column. */
  private Optional<String> obstacle(HoodieTable<?, ?, ?, ?> hudi) {
    HoodieWriteConfig config = table.config();
    if (!config
        .getClusteringExecutionStrategyClass()
        .equals(HoodieClusteringConfig.SPARK_SORT_AND_SIZE_EXECUTION_STRATEGY)) {
      return Optional.of("the execution strategy");
    }
    if (SortColumns.of(plan.content().getStrategy()).isEmpty()
        ? config.getBulkInsertSortMode() != BulkInsertSortMode.NONE
        : config.getLayoutOptimizationStrategy()
            != HoodieClusteringConfig.LayoutOptimizationStrategy.LINEAR) {
      return Optional.of("an order that is not by columns");
    }
    // In an old file, a dropped column looks the same as a new column with its name.
    if (schema.internal().isPresent()) { // guard: group-history
      return Optional.of("schema on read");
    }
    if (!config.populateMetaFields()
        || Boolean.FALSE.equals(plan.content().getPreserveHoodieMetadata())) {
      return Optional.of("meta fields that are off or not kept");
    }
    if (hudi.getBaseFileFormat() != HoodieFileFormat.PARQUET) {
      return Optional.of("the base file format");
    }
    return ColumnWriters.obstacle(config, hudi.getStorageConf().unwrapAs(Configuration.class));
  }

  private Optional<String> obstacle(HoodieClusteringGroup group) {
    List<HoodieSliceInfo> slices = group.getSlices();
    if (slices.stream()
        .anyMatch(slice -> !slice.getDeltaFilePaths().isEmpty())) { // guard: group-logs
      return Optional.of("log files");
    }
    if (slices.stream()
        .anyMatch(
            slice ->
                !StringUtils.isNullOrEmpty(slice.getBootstrapFilePath())
                    || !Objects.toString(slice.getDataFilePath(), "")
                        .endsWith(HoodieFileFormat.PARQUET.getFileExtension()))) {
      return Optional.of("bootstrapped files or files of another format");
    }
    if (slices.stream().map(HoodieSliceInfo::getPartitionPath).distinct().count() != 1) {
      return Optional.of("a group of several partitions");
    }
    int most = table.settings().get(Options.COLUMN_SORT_BYTES);
    return most == 0 || Plan.bytes(group) > most
        ? Optional.of("a group larger than " + Options.COLUMN_SORT_BYTES.key())
        : Optional.empty();
  }

  private static GroupRewrite.Input input(HoodieClusteringGroup group) {
    return new GroupRewrite.Input(
        group.getSlices().get(0).getPartitionPath(),
        group.getSlices().stream().map(HoodieSliceInfo::getDataFilePath).toList(),
        Objects.requireNonNullElse(group.getNumOutputFileGroups(), 1));
  }
}
