package io.giveway.spark.internal.read;

import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.adapter.StoredSettings;
import io.giveway.table.internal.adapter.scan.HudiScans;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.metadata.StoredRanges;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.table.Mergers;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.BucketIndexSupport;
import org.apache.hudi.DataSourceReadOptions;
import org.apache.hudi.HoodieFileIndex;
import org.apache.hudi.HoodieIncrementalFileIndex;
import org.apache.hudi.RecordLevelIndexSupport;
import org.apache.hudi.SecondaryIndexSupport;
import org.apache.hudi.SparkBaseIndexSupport;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.metadata.HoodieBackedTableMetadata;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;

/**
 * Skips the file slices that cannot hold a row of a query. It uses the column ranges of each file,
 * which never change. It does not use Hudi's partition statistics: those are aggregates that cannot
 * be checked, and are valid for the latest commit only.
 */
@SuppressWarnings("rawtypes") // Hudi's signatures.
final class Skipping {
  private static final String COLUMNS = MetadataPartitionType.COLUMN_STATS.getPartitionPath();
  private static final Set<String> KEY_INDEXES =
      Set.of(
          RecordLevelIndexSupport.INDEX_NAME(),
          SecondaryIndexSupport.INDEX_NAME(),
          BucketIndexSupport.INDEX_NAME());

  private final HoodieFileIndex hudi;
  private final HoodieTableMetaClient table;
  private final Settings options;

  Skipping(HoodieFileIndex hudi) {
    this.hudi = hudi;
    this.table = hudi.metaClient();
    this.options =
        Settings.of(Sessions.options(hudi.spark(), Optional.empty()))
            .with(ScalaCollections.map(hudi.options()));
  }

  List<ListedSlice> apply(
      List<ListedSlice> slices, List<Expression> partitionFilters, List<Expression> filters) {
    if (filters.isEmpty()
        || slices.isEmpty()
        || options.is(DataSourceReadOptions.ENABLE_DATA_SKIPPING().key(), "false")) {
      return slices;
    }
    return byKeys(partitionFilters, filters)
        .map(
            names ->
                slices.stream()
                    .filter(slice -> slice.files().stream().anyMatch(names::contains))
                    .toList())
        .orElseGet(() -> byRanges(slices, filters));
  }

  /** Returns the files that a record, secondary or bucket index finds for a filter on its key. */
  private Optional<Set<String>> byKeys(
      List<Expression> partitionFilters, List<Expression> filters) {
    List<Expression> lookups = filters.stream().filter(Skipping::isLookup).toList();
    if (lookups.isEmpty()
        || hudi instanceof HoodieIncrementalFileIndex
        || !hasBuiltInKeyGenerator()) {
      return Optional.empty();
    }
    return HudiScans.indexes(hudi).stream()
        .filter(index -> KEY_INDEXES.contains(index.getIndexName()))
        .filter(index -> index.isIndexAvailable() && index.supportsQueryType(hudi.options()))
        .flatMap(index -> lookUp(index, partitionFilters, lookups).stream())
        .findFirst();
  }

  /**
   * A record or secondary index describes only the latest commit. So it is read afresh, and its
   * answer counts only if the query's snapshot is still the latest.
   */
  private Optional<Set<String>> lookUp(
      SparkBaseIndexSupport index, List<Expression> partitionFilters, List<Expression> lookups) {
    if (index instanceof BucketIndexSupport) {
      return candidates(index, partitionFilters, lookups);
    }
    synchronized (index) { // The queries of a DataFrame share its reader of the index.
      index.metadataTable().reset();
      Optional<Set<String>> files = candidates(index, partitionFilters, lookups);
      if (files.isPresent() && !isLatestSnapshot()) { // guard: lookup-snapshot
        return Optional.empty();
      }
      return files;
    }
  }

  private Optional<Set<String>> candidates(
      SparkBaseIndexSupport index, List<Expression> partitionFilters, List<Expression> lookups) {
    List<String> columns =
        lookups.stream()
            .map(lookup -> ((AttributeReference) lookup.children().head()).name())
            .distinct()
            .toList();
    return ScalaCollections.optional(
            index.computeCandidateIsStrict(
                hudi.spark(),
                hudi,
                ScalaCollections.seq(lookups),
                ScalaCollections.seq(columns),
                hudi.filterFileSlices(
                    ScalaCollections.seq(List.of()), ScalaCollections.seq(partitionFilters), true),
                true))
        .map(names -> Set.copyOf(ScalaCollections.list(names.toList())));
  }

  private boolean isLatestSnapshot() {
    HoodieActiveTimeline loaded = table.getActiveTimeline();
    return commits(loaded).equals(commits(loaded.reload()));
  }

  private static List<HoodieInstant> commits(HoodieActiveTimeline timeline) {
    return timeline.getCommitsTimeline().filterCompletedInstants().getInstants();
  }

  /** Whether the filter is {@code =} or {@code IN}, with constants that a key stores unchanged. */
  private static boolean isLookup(Expression filter) {
    List<Expression> operands = ScalaCollections.list(filter.children());
    return (filter instanceof EqualTo || filter instanceof In)
        && operands.get(0) instanceof AttributeReference column
        && (column.dataType() instanceof IntegralType
            || column.dataType().equals(DataTypes.StringType))
        && operands.stream()
            .skip(1)
            .allMatch(
                operand ->
                    operand instanceof Literal constant
                        && constant.value() != null
                        && !constant.value().toString().isEmpty());
  }

  private boolean hasBuiltInKeyGenerator() {
    return Objects.toString(table.getTableConfig().getKeyGeneratorClassName(), "")
        .matches(
            "|org\\.apache\\.hudi\\.keygen\\.(Simple|Complex|Nonpartitioned|TimestampBased|Custom)(Avro)?KeyGenerator");
  }

  private List<ListedSlice> byRanges(List<ListedSlice> slices, List<Expression> filters) {
    RangeFilter filter = new RangeFilter(filters, indexedColumns());
    if (filter.columns().isEmpty()) {
      return slices;
    }
    Map<String, List<HoodieColumnRangeMetadata<Comparable>>> ranges =
        read(filter.columns(), slices);
    // A custom merger can produce values that are in no file.
    boolean keepsMerged = Mergers.areCustom(table.getTableConfig());
    return slices.stream()
        .filter(
            slice ->
                (keepsMerged && slice.hasLogs())
                    || filter.mayMatch(column -> bounds(slice, column, ranges)))
        .toList();
  }

  /** Returns the bounds over all files of the slice: a merged row can have columns from each. */
  private static Optional<Bounds> bounds(
      ListedSlice slice,
      AttributeReference column,
      Map<String, List<HoodieColumnRangeMetadata<Comparable>>> ranges) {
    List<Optional<Bounds>> ofFiles =
        slice.files().stream()
            .map(
                file ->
                    ranges.getOrDefault(file, List.of()).stream()
                        .filter(range -> range.getColumnName().equals(column.name()))
                        .findFirst()
                        .flatMap(range -> Bounds.of(range, column.dataType())))
            .toList();
    return ofFiles.stream().allMatch(Optional::isPresent)
        ? ofFiles.stream().flatMap(Optional::stream).reduce(Bounds::union)
        : Optional.empty();
  }

  private Set<String> indexedColumns() {
    if (options.is(HoodieMetadataConfig.ENABLE.key(), "false")
        || !table.getTableConfig().getMetadataPartitions().contains(COLUMNS)) {
      return Set.of();
    }
    Set<String> columns = new HashSet<>();
    table
        .getIndexForMetadataPartition(COLUMNS)
        .ifPresent(
            index ->
                columns.addAll(
                    HoodieTableMetadataUtil.getValidIndexedColumns(
                        index, hudi.rawHoodieSchema(), table.getTableConfig())));
    columns.removeAll(StoredSettings.reusedColumnNames(table));
    return columns;
  }

  private Map<String, List<HoodieColumnRangeMetadata<Comparable>>> read(
      Set<String> columns, List<ListedSlice> slices) {
    HoodieMetadataConfig config =
        HoodieMetadataConfig.newBuilder()
            .fromProperties(TypedProperties.fromMap(options.asMap()))
            .enable(true)
            .build();
    try (HoodieBackedTableMetadata metadata =
        new HoodieBackedTableMetadata(
            new HoodieLocalEngineContext(table.getStorageConf()),
            table.getStorage(),
            config,
            table.getBasePath().toString())) {
      return metadata.enabled()
          ? StoredRanges.read(
              metadata,
              columns,
              slices.stream().map(ListedSlice::partition).collect(Collectors.toSet()))
          : Map.of();
    }
  }
}
