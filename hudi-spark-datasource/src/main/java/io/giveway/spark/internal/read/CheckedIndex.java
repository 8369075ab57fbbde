package io.giveway.spark.internal.read;

import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.table.internal.adapter.scan.IncrementalScans;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.HoodieFileIndex;
import org.apache.hudi.HoodieIncrementalFileIndex;
import org.apache.hudi.util.Lazy;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Wraps Hudi's file index for one scan. Hudi lists the slices without seeing the row filters, and
 * {@link Skipping} decides which slices to leave out.
 */
@SuppressWarnings("MissingOverride") // Scala 2.12 and 2.13 each override one of two methods.
final class CheckedIndex implements FileIndex {
  private final HoodieFileIndex hudi;
  private final PartitionFolders folders;
  private final List<Expression> scanFilters;
  private final boolean partitionsFromFiles;
  private final Lazy<Long> size = Lazy.lazily(this::measure);

  /** {@code scanFilters} are the filters above the scan, for estimates at planning time. */
  CheckedIndex(HoodieFileIndex hudi, List<Expression> scanFilters) {
    this.hudi = hudi;
    this.folders = new PartitionFolders(hudi);
    this.scanFilters = scanFilters;
    this.partitionsFromFiles =
        SnapshotFiles.listing(hudi, () -> folders.areMisleading(onPartitions(scanFilters)));
  }

  /** If true, Spark sees an unpartitioned table whose files have all columns. */
  boolean readsPartitionsFromFiles() {
    return partitionsFromFiles;
  }

  public Seq<PartitionDirectory> listFiles(
      scala.collection.Seq<Expression> partitionFilters,
      scala.collection.Seq<Expression> dataFilters) {
    List<Expression> byFolder = ScalaCollections.list(partitionFilters);
    List<Expression> byRow = ScalaCollections.list(dataFilters);
    return ScalaCollections.seq(
        new Skipping(hudi)
            .apply(list(byFolder, byRow), byFolder, byRow).stream()
                .map(partitionsFromFiles ? ListedSlice::withoutPartitionValues : ListedSlice::entry)
                .toList());
  }

  public Seq<PartitionDirectory> listFiles(
      Seq<Expression> partitionFilters, Seq<Expression> dataFilters) {
    return listFiles((scala.collection.Seq<Expression>) partitionFilters, dataFilters);
  }

  @Override
  public Seq<Path> rootPaths() {
    return hudi.rootPaths().toList();
  }

  @Override
  public String[] inputFiles() {
    return hudi.inputFiles();
  }

  @Override
  public void refresh() {
    hudi.refresh();
  }

  @Override
  public long sizeInBytes() {
    return size.get();
  }

  @Override
  public StructType partitionSchema() {
    return partitionsFromFiles ? new StructType() : hudi.partitionSchema();
  }

  /** Spark reuses the result of a scan for an equal one. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CheckedIndex index && hudi.equals(index.hudi);
  }

  @Override
  public int hashCode() {
    return hudi.hashCode();
  }

  private long measure() {
    List<Expression> byFolder = partitionsFromFiles ? List.of() : onPartitions(scanFilters);
    return list(byFolder, scanFilters).stream().mapToLong(ListedSlice::bytes).sum();
  }

  private List<ListedSlice> list(List<Expression> partitionFilters, List<Expression> dataFilters) {
    // Spark treats a filter on a nested partition column as a data filter.
    List<Expression> byFolder =
        folders.areNested()
            ? dataFilters.stream().filter(CheckedIndex::isEvaluable).toList()
            : partitionFilters;
    Predicate<String> wanted =
        folders.matching(partitionsFromFiles ? onPartitions(dataFilters) : List.of());
    Supplier<List<PartitionDirectory>> listing =
        () -> SnapshotFiles.listing(hudi, () -> listWhole(byFolder));
    // Hudi casts each folder name to the column's type, even when the value is not used.
    return (partitionsFromFiles ? Catalyst.withLenientCasts(listing) : listing.get())
        .stream()
            .map(entry -> ListedSlice.of(entry, hudi.metaClient().getBasePath()))
            .filter(slice -> wanted.test(slice.partition()))
            .toList();
  }

  private List<PartitionDirectory> listWhole(List<Expression> byFolder) {
    List<PartitionDirectory> files =
        ScalaCollections.list(
            hudi.listFiles(ScalaCollections.seq(byFolder), ScalaCollections.seq(List.of())));
    // Other incremental queries read the files that their commits name, and fail if one is gone.
    if (!(hudi instanceof HoodieIncrementalFileIndex range) || IncrementalScans.scansTable(range)) {
      new SnapshotFiles(hudi, byFolder).requireAll();
    }
    return files;
  }

  private List<Expression> onPartitions(List<Expression> filters) {
    Set<String> names = Set.of(hudi.partitionSchema().fieldNames());
    return filters.stream()
        .filter(CheckedIndex::isEvaluable)
        .filter(filter -> filter.references().nonEmpty())
        .filter(filter -> filter.references().forall(column -> names.contains(column.name())))
        .toList();
  }

  /** Whether the filter can be evaluated while the query is planned. */
  private static boolean isEvaluable(Expression filter) {
    return filter.deterministic()
        && !filter.exists(
            part -> part instanceof PlanExpression || part instanceof UserDefinedExpression);
  }
}
