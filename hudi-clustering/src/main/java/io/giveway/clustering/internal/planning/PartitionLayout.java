package io.giveway.clustering.internal.planning;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.files.BaseFileCache;
import io.giveway.table.internal.shim.OnDriver;
import io.giveway.table.internal.timeline.Timeline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hudi.avro.model.HoodieClusteringStrategy;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * How well a partition is clustered. The components' names are in the JSON of {@code status}, and
 * so are API.
 *
 * @param overlap with how many other files a file shares values of the sort columns, on average;
 *     null if it was not measured
 */
public record PartitionLayout(String path, int files, long smallFiles, @Nullable Double overlap) {
  private static final int MAX_FOOTERS = 5000;
  private static final int READERS = 8;

  /**
   * Returns the layouts sorted by path. Measures the overlap only for the last partitions, up to
   * {@link #MAX_FOOTERS} files.
   */
  public static List<PartitionLayout> of(
      GuardedTable table, Collection<FileSlice> slices, List<String> sortBy) {
    TreeMap<String, List<FileSlice>> byPath =
        new TreeMap<>(slices.stream().collect(Collectors.groupingBy(FileSlice::getPartitionPath)));
    long limit = table.config().getClusteringSmallFileLimit();
    List<PartitionLayout> layouts = new ArrayList<>();
    int footers = 0;
    for (Map.Entry<String, List<FileSlice>> partition : byPath.descendingMap().entrySet()) {
      List<FileSlice> files = partition.getValue();
      footers += files.size() > 1 ? files.size() : 0;
      layouts.add(
          new PartitionLayout(
              partition.getKey(),
              files.size(),
              files.stream()
                  .filter(
                      slice ->
                          slice.getBaseFile().map(HoodieBaseFile::getFileSize).orElse(0L) < limit)
                  .count(),
              sortBy.isEmpty() || footers > MAX_FOOTERS ? null : overlap(table, files, sortBy)));
    }
    Collections.reverse(layouts);
    return layouts;
  }

  /** Returns the configured sort columns, or else those of the latest committed plan. */
  public static List<String> sortColumns(GuardedTable table, Timeline now) {
    String key = HoodieClusteringConfig.PLAN_STRATEGY_SORT_COLUMNS.key();
    return Settings.split(
        table
            .settings()
            .text(key)
            .or(
                () ->
                    now.completed().stream()
                        .filter(now::isCommittedPlan)
                        .reduce((first, last) -> last)
                        .flatMap(
                            commit ->
                                ClusteringUtils.getClusteringPlan(now.metaClient(), commit)
                                    .toJavaOptional())
                        .map(plan -> plan.getRight().getStrategy())
                        .map(HoodieClusteringStrategy::getStrategyParams)
                        .map(options -> options.get(key)))
            .orElse(""));
  }

  private static double overlap(GuardedTable table, List<FileSlice> files, List<String> sortBy) {
    if (files.size() == 1) {
      return 0;
    }
    List<Map<String, Statistics<?>>> ranges =
        OnDriver.map(files, READERS, slice -> ranges(table, slice, sortBy));
    long pairs = 0;
    for (int i = 0; i < ranges.size(); i++) {
      Map<String, Statistics<?>> one = ranges.get(i);
      pairs +=
          ranges.subList(0, i).stream()
              .filter(
                  other ->
                      sortBy.stream()
                          .noneMatch(column -> areApart(one.get(column), other.get(column))))
              .count();
    }
    return Math.round(200.0 * pairs / files.size()) / 100.0;
  }

  /** A base file's least and greatest values, for the columns whose statistics it has. */
  private static Map<String, Statistics<?>> ranges(
      GuardedTable table, FileSlice slice, List<String> sortBy) throws IOException {
    Map<String, Statistics<?>> ranges = new HashMap<>();
    HoodieBaseFile base = slice.getBaseFile().orElse(null);
    if (base == null || !base.getFileName().endsWith(HoodieFileFormat.PARQUET.getFileExtension())) {
      return ranges;
    }
    try (ColumnFile file =
        BaseFileCache.open(table.storage(), base.getStoragePath(), base.getFileSize())) {
      for (BlockMetaData group : file.footer().getBlocks()) {
        for (ColumnChunkMetaData chunk : group.getColumns()) {
          String column = chunk.getPath().toDotString();
          if (sortBy.contains(column) && chunk.getStatistics().hasNonNullValue()) {
            ranges
                .computeIfAbsent(column, unused -> Statistics.createStats(chunk.getPrimitiveType()))
                .mergeStatistics(chunk.getStatistics());
          }
        }
      }
    } catch (UnsupportedLayoutException encrypted) {
      return Map.of();
    }
    return ranges;
  }

  /** Whether both ranges are known and do not overlap. */
  @SuppressWarnings("unchecked") // The two are of one class.
  private static <T extends Comparable<T>> boolean areApart(
      @Nullable Statistics<T> one, @Nullable Statistics<?> other) {
    return one != null
        && other != null
        && one.getClass() == other.getClass()
        && (one.compareMaxToValue((T) other.genericGetMin()) < 0
            || one.compareMinToValue((T) other.genericGetMax()) > 0);
  }
}
