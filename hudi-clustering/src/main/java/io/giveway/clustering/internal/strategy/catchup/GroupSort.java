package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.SortColumns;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.clustering.internal.state.ClusteredFiles;
import io.giveway.clustering.internal.state.PreparedGroup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.adapter.merge.ColumnWriters;
import io.giveway.table.internal.changes.SliceReader;
import io.giveway.table.internal.config.SpliceOptions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.files.Calendar;
import io.giveway.table.internal.shim.LayoutTasks;
import io.giveway.table.internal.shim.SparkLine;
import io.giveway.table.internal.shim.TaskValues;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Failures;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.avro.model.HoodieClusteringGroup;
import org.apache.hudi.avro.model.HoodieClusteringStrategy;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.data.CloseableIteratorListener;
import org.apache.hudi.execution.bulkinsert.RowSpatialCurveSortPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sorts a group's slices into prepared files: by column where it can, and else with Spark. */
public record GroupSort(TableState state, HoodieClusteringStrategy order) {
  private static final Logger LOG = LoggerFactory.getLogger(GroupSort.class);

  /** Returns the reason, if any, why catch-up does not support the table. */
  public static Optional<String> obstacle(GuardedTable table, Timeline now) {
    HoodieWriteConfig config = table.config();
    HoodieTableConfig stored = now.metaClient().getTableConfig();
    if (!stored.populateMetaFields() || config.allowOperationMetadataField()) {
      return Optional.of("meta fields that are off, or the operation meta field");
    }
    if (stored.getBaseFileFormat() != HoodieFileFormat.PARQUET
        || stored.isMultipleBaseFileFormatsEnabled()
        || stored.getBootstrapBasePath().isPresent()) {
      return Optional.of("bootstrapped files or another format than Parquet");
    }
    if (!config
        .getClusteringExecutionStrategyClass()
        .equals(HoodieClusteringConfig.SPARK_SORT_AND_SIZE_EXECUTION_STRATEGY)) {
      return Optional.of(
          "the option " + HoodieClusteringConfig.EXECUTION_STRATEGY_CLASS_NAME.key());
    }
    Configuration hadoop = table.hadoop();
    return Calendar.ofRecords(hadoop) == Calendar.LEGACY
        ? Optional.of("the option " + SpliceOptions.RECORD_CALENDAR)
        : ColumnWriters.obstacle(config, hadoop);
  }

  /** Returns the manifest of a group to sort, or empty if its files cannot be used right now. */
  public Optional<PreparedGroup> begin(HoodieClusteringGroup group) {
    Set<HoodieFileGroupId> ids =
        ClusteringUtils.getFileGroupsFromClusteringGroup(group).collect(Collectors.toSet());
    if (ids.stream().map(HoodieFileGroupId::getPartitionPath).distinct().count() > 1) {
      throw new UnsupportedLayoutException("a group of several partitions");
    }
    if (!state.has(ids) || state.isBusy(ids) || state.schema.lacksWrittenColumn(state.now)) {
      return Optional.empty();
    }
    String partition = group.getSlices().get(0).getPartitionPath();
    List<FileSlice> slices =
        group.getSlices().stream().map(slice -> state.slice(partition, slice.getFileId())).toList();
    return Optional.of(
        new PreparedGroup(
            UUID.randomUUID().toString(),
            partition,
            ClusteredFiles.name(order),
            state.schema.avro(),
            state.schema.internal().orElse(""),
            state.now.latestCompletion(),
            slices.stream().mapToLong(FileSlice::getTotalFileSize).sum(),
            slices.stream().map(slice -> Sources.describe(state.now, slice)).toList(),
            List.of()));
  }

  /** Writes the files of a group that {@link #begin} has returned. */
  public PreparedGroup sort(PreparedGroup group, int outputs)
      throws IOException, InterruptedException {
    List<FileSlice> slices =
        group.sources().stream()
            .map(source -> state.slice(group.partition(), source.fileId()))
            .toList();
    SortedFiles files = new SortedFiles(state, state.table.prepared().folder(group.id()).path());
    boolean linear =
        SortColumns.of(order).isEmpty()
            || state.table.config().getLayoutOptimizationStrategy()
                == HoodieClusteringConfig.LayoutOptimizationStrategy.LINEAR;
    if (linear
        && slices.stream().allMatch(state::isPlain)
        && group.bytes() <= state.table.settings().get(Options.COLUMN_SORT_BYTES)) {
      try {
        return group.with(
            state.now, group.sources(), byColumn(files, slices, group.bytes(), outputs));
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        String why = Failures.unsupportedLayout(e).orElse(null);
        if (why == null) {
          throw e;
        }
        Setback.SORTED_BY_SPARK.report(why);
        LOG.info("Spark sorts a group of partition '{}', because of {}", group.partition(), why);
      }
    }
    SliceReader reader = state.reader();
    List<PreparedGroup.File> written =
        sorted(read(reader, slices), linear, outputs)
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(
                rows -> files.write(rows, reader).stream().map(TaskValues::pack).iterator())
            .collect()
            .stream()
            .map(file -> TaskValues.unpack(file, PreparedGroup.File.class))
            .toList();
    return group.with(state.now, group.sources(), written);
  }

  private List<PreparedGroup.File> byColumn(
      SortedFiles files, List<FileSlice> slices, long bytes, int outputs)
      throws IOException, InterruptedException {
    List<String> sortBy = SortColumns.of(order);
    if (spark().isLocal() || bytes <= state.table.settings().get(TableOptions.DRIVER_BYTES)) {
      return files.sort(slices, sortBy, outputs);
    }
    return LayoutTasks.collect(
        spark().parallelize(List.of(0), 1), unused -> files.sort(slices, sortBy, outputs));
  }

  private Dataset<Row> read(SliceReader reader, List<FileSlice> slices) {
    JavaRDD<InternalRow> rows =
        spark()
            .parallelize(slices.stream().map(TaskValues::pack).toList(), slices.size())
            .flatMap(
                slice ->
                    CloseableIteratorListener.addListener(
                        reader.rows(TaskValues.unpack(slice, FileSlice.class))));
    return SparkLine.frame(
        ((HoodieSparkEngineContext) state.table.context()).getSqlContext().sparkSession(),
        rows.rdd(),
        reader.columns());
  }

  private Dataset<Row> sorted(Dataset<Row> rows, boolean linear, int outputs) {
    List<String> sortBy = SortColumns.of(order);
    if (sortBy.isEmpty()) {
      return rows.coalesce(outputs);
    }
    if (!linear) {
      HoodieWriteConfig config = state.table.config();
      return new RowSpatialCurveSortPartitioner(
              sortBy.toArray(String[]::new),
              config.getLayoutOptimizationStrategy(),
              config.getLayoutOptimizationCurveBuildMethod())
          .repartitionRecords(rows, outputs);
    }
    org.apache.spark.sql.Column[] columns =
        sortBy.stream().map(functions::col).toArray(org.apache.spark.sql.Column[]::new);
    return rows.repartitionByRange(outputs, columns).sortWithinPartitions(columns);
  }

  private JavaSparkContext spark() {
    return HoodieSparkEngineContext.getSparkContext(state.table.context());
  }
}
