package io.giveway.spark.internal.read;

import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.HoodieFileIndex;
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
 * Hudi's file index for one scan. Hudi lists the slices, and is shown no filter on their rows:
 * {@link Skipping} decides which to leave out.
 */
@SuppressWarnings("MissingOverride") // Scala 2.12 and 2.13 each override one of two methods.
final class CheckedIndex implements FileIndex {
  private final HoodieFileIndex hudi;
  private final PartitionFolders folders;
  private final List<Expression> scanFilters;
  private final boolean partitionsFromFiles;
  private final Lazy<Long> size = Lazy.lazily(this::measure);

  /** The filters are those above the scan. They serve only to estimate its size. */
  CheckedIndex(HoodieFileIndex hudi, List<Expression> scanFilters) {
    this.hudi = hudi;
    this.folders = new PartitionFolders(hudi);
    this.scanFilters = scanFilters;
    this.partitionsFromFiles = folders.mislead(onPartitions(scanFilters));
  }

  /** If so, Spark sees a table without partitions, whose files have all columns. */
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
    // Spark takes a filter on a nested partition column for one on rows.
    List<Expression> byFolder =
        folders.areNested()
            ? dataFilters.stream().filter(CheckedIndex::isPlain).toList()
            : partitionFilters;
    Predicate<String> wanted =
        folders.matching(partitionsFromFiles ? onPartitions(dataFilters) : List.of());
    Supplier<List<PartitionDirectory>> listing =
        () ->
            ScalaCollections.list(
                hudi.listFiles(ScalaCollections.seq(byFolder), ScalaCollections.seq(List.of())));
    // Hudi parses each folder's name, though its value is not used.
    return (partitionsFromFiles ? Catalyst.withLenientCasts(listing) : listing.get())
        .stream()
            .map(entry -> ListedSlice.of(entry, hudi.metaClient().getBasePath()))
            .filter(slice -> wanted.test(slice.partition()))
            .toList();
  }

  private List<Expression> onPartitions(List<Expression> filters) {
    Set<String> names = Set.of(hudi.partitionSchema().fieldNames());
    return filters.stream()
        .filter(CheckedIndex::isPlain)
        .filter(filter -> filter.references().nonEmpty())
        .filter(filter -> filter.references().forall(column -> names.contains(column.name())))
        .toList();
  }

  /** Whether the filter can be evaluated while the query is planned. */
  private static boolean isPlain(Expression filter) {
    return filter.deterministic()
        && !filter.exists(
            part -> part instanceof PlanExpression || part instanceof UserDefinedExpression);
  }
}
