package io.giveway.spark.internal.read;

import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.table.internal.adapter.scan.HudiScans;
import io.giveway.table.internal.adapter.scan.IncrementalScans;
import io.giveway.table.internal.adapter.storage.TimelineListing;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.shim.SparkLine;
import io.giveway.table.internal.table.Mergers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.DataSourceReadOptions;
import org.apache.hudi.HoodieFileIndex;
import org.apache.hudi.HoodieIncrementalFileIndex;
import org.apache.hudi.cdc.HoodieCDCFileIndex;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.HoodieFileGroupReaderBasedFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.StructType;
import scala.runtime.BoxedUnit;

/**
 * The optimizer rule that gives each scan of a Hudi table a {@link CheckedIndex} and a {@link
 * CheckedFormat}. It runs after Spark has looked for cached results and has pushed the filters
 * down, and it sees the scans inside Hudi's commands too.
 */
public final class CheckScans extends Rule<LogicalPlan> {
  /**
   * Runs before any file is listed. It completes each scan's timeline, and keeps Hudi's own
   * optimizer rule from pruning partitions by their statistics.
   */
  private static final class ClaimScans extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      ScalaCollections.list(plan.subqueriesAll()).forEach(ClaimScans::claim);
      claim(plan);
      return plan;
    }

    private static void claim(LogicalPlan plan) {
      plan.foreach(
          node -> {
            index(node).ifPresent(ClaimScans::claim);
            return BoxedUnit.UNIT;
          });
    }

    private static void claim(HoodieFileIndex index) {
      HudiScans.markPruned(index);
      TimelineListing.fillGaps(index.metaClient());
    }
  }

  private CheckScans() {}

  public static void install(SparkSessionExtensions extensions) {
    extensions.injectPlanNormalizationRule(spark -> new ClaimScans());
    extensions.injectPreCBORule(spark -> new CheckScans());
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof Filter filter && index(filter.child()).isPresent()) {
      return filter.copy(
          filter.condition(), checked(filter.child(), Catalyst.conjuncts(filter.condition())));
    }
    return index(plan).isPresent() ? checked(plan, List.of()) : plan.mapChildren(this::apply);
  }

  private static Optional<HoodieFileIndex> index(LogicalPlan plan) {
    return plan instanceof LogicalRelation scan
            && scan.relation() instanceof HadoopFsRelation files
            && files.fileFormat() instanceof HoodieFileGroupReaderBasedFileFormat
            && files.location() instanceof HoodieFileIndex index
            && !index.metaClient().isMetadataTable()
        ? Optional.of(index)
        : Optional.empty();
  }

  private static LogicalPlan checked(LogicalPlan plan, List<Expression> filters) {
    LogicalRelation scan = (LogicalRelation) plan;
    HadoopFsRelation files = (HadoopFsRelation) scan.relation();
    HoodieFileIndex hudi = (HoodieFileIndex) files.location();
    ParquetFileFormat format = (ParquetFileFormat) files.fileFormat();
    HoodieTableConfig table = hudi.metaClient().getTableConfig();
    ScalaCollections.optional(scan.catalogTable())
        .ifPresent(
            entry -> new CatalogSchema(entry, hudi.metaClient()).requireTypes(scan.schema()));
    boolean changes = hudi instanceof HoodieCDCFileIndex;
    if (hudi instanceof HoodieCDCFileIndex feed && !scan.isStreaming()) {
      CdcRanges.requireNoOvertakenWrite(feed);
    }
    if (hudi instanceof HoodieIncrementalFileIndex range) {
      PastRange.correct(range, scan.isStreaming());
      MergedRange.correct(range, format);
    } else if (!changes
        && !hudi.options().contains(DataSourceReadOptions.TIME_TRAVEL_AS_OF_INSTANT().key())) {
      // A refresh moves the index to the latest commit, but not the reader of log files.
      hudi.metaClient()
          .getCommitsAndCompactionTimeline()
          .filterCompletedInstants()
          .lastInstant()
          .ifPresent(last -> IncrementalScans.readUpTo(format, last.requestedTime()));
    }
    FileIndex index = changes ? hudi : new CheckedIndex(hudi, filters);
    boolean flat = index instanceof CheckedIndex checked && checked.readsPartitionsFromFiles();
    // A new relation that equals the old one would count as no change.
    scala.collection.immutable.Map<String, String> options =
        ScalaCollections.plus(files.options(), Map.of("hoodie.internal.giveway.checked", "true"));
    return SparkLine.withRelation(
        scan,
        new HadoopFsRelation(
            index,
            flat ? new StructType() : files.partitionSchema(),
            flat ? files.schema() : files.dataSchema(),
            files.bucketSpec(),
            new CheckedFormat(
                format,
                changes ? hudi.schema() : null,
                table.getTableType() == HoodieTableType.MERGE_ON_READ && Mergers.areCustom(table)),
            options,
            files.sparkSession()));
  }
}
