package io.giveway.table.internal.adapter.scan;

import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hudi.HoodieIncrementalFileIndex;
import org.apache.hudi.MergeOnReadIncrementalRelationV1;
import org.apache.hudi.MergeOnReadIncrementalRelationV2;
import org.apache.hudi.cdc.HoodieCDCFileIndex;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.cdc.HoodieCDCExtractor;
import org.apache.hudi.common.table.read.IncrementalQueryAnalyzer.QueryContext;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.storage.StoragePathInfo;
import org.apache.spark.sql.execution.datasources.parquet.HoodieFormatTrait;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/**
 * The private state of Hudi's incremental file indexes. It is changed in place: an index equals any
 * other with the same options, so Spark would discard a corrected copy as no change.
 */
public final class IncrementalScans {
  private static final String DIFFERS = "This Hudi's incremental reader differs from that of 1.2.0";

  private IncrementalScans() {}

  /** What lists the index's files; empty if its range is one of requested times. */
  public static Optional<MergeOnReadIncrementalRelationV2> relation(
      HoodieIncrementalFileIndex index) {
    return anyRelation(index) instanceof MergeOnReadIncrementalRelationV2 relation
        ? Optional.of(relation)
        : Optional.empty();
  }

  /**
   * Has the relation slice its files on that timeline, as of the last of the instants. Which files
   * and rows are in its range stays as it is.
   */
  public static void sliceOn(
      MergeOnReadIncrementalRelationV2 relation,
      HoodieTimeline timeline,
      List<HoodieInstant> instants) {
    // These are lazy, and must be computed from the state that is about to be replaced.
    relation.affectedFilesInCommits();
    relation.incrementalSpanRecordFilters();
    QueryContext range = relation.queryContext();
    set(
        relation,
        "queryContext",
        QueryContext.create(
            range.getStartInstant().orElse(null),
            range.getEndInstant().orElse(null),
            range.getInstantTimeList(),
            range.getArchivedInstants(),
            range.getActiveInstants(),
            timeline,
            range.getArchivedTimeline()));
    set(relation, "includedCommits", ScalaCollections.seq(instants));
  }

  /** The commits that an incremental query covers, and the files that they wrote. */
  public record Range(
      List<HoodieInstant> commits,
      List<HoodieCommitMetadata> metadata,
      List<StoragePathInfo> files) {}

  public static Range range(HoodieIncrementalFileIndex index) {
    Object relation = anyRelation(index);
    if (relation instanceof MergeOnReadIncrementalRelationV1 old) {
      return new Range(
          ScalaCollections.list(old.includedCommits()),
          old.commitsMetadata(),
          old.affectedFilesInCommits());
    }
    MergeOnReadIncrementalRelationV2 current = (MergeOnReadIncrementalRelationV2) relation;
    return new Range(
        current.queryContext().getInstants(),
        current.commitsMetadata(),
        current.affectedFilesInCommits());
  }

  /** Whether the query reads the latest snapshot in place of the files of its commits. */
  public static boolean scansTable(HoodieIncrementalFileIndex index) {
    Object relation = anyRelation(index);
    return relation instanceof MergeOnReadIncrementalRelationV1 old
        ? old.fullTableScan()
        : ((MergeOnReadIncrementalRelationV2) relation).fullTableScan();
  }

  public static void scanTable(HoodieIncrementalFileIndex index, boolean scans) {
    scansTable(index); // It is lazy, and would be computed over the value that is set here.
    set(anyRelation(index), "fullTableScan", scans);
  }

  /** Has the index make its slices of these files. */
  public static void setFiles(HoodieIncrementalFileIndex index, List<StoragePathInfo> files) {
    set(anyRelation(index), "affectedFilesInCommits", files);
  }

  /**
   * Keeps the reader from leaving out a base file's older rows before it has merged them. The plan
   * has a filter of its own for that. False if this has been done before, or the range is empty.
   */
  public static boolean mergeBeforeFiltering(ParquetFileFormat format) {
    boolean filters = ((HoodieFormatTrait) format).getRequiredFilters().nonEmpty();
    set(format, "requiredFilters", ScalaCollections.seq(List.of()));
    return filters;
  }

  /** Has the reader pass over the log blocks of later instants. */
  public static void readUpTo(ParquetFileFormat format, String instant) {
    set(format, "queryTimestamp", instant);
  }

  private static Object anyRelation(HoodieIncrementalFileIndex index) {
    try {
      return FieldUtils.readField(index, "mergeOnReadIncrementalRelation", true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new IllegalStateException(DIFFERS, e);
    }
  }

  public static void setExtractor(HoodieCDCFileIndex index, HoodieCDCExtractor extractor) {
    set(index, "cdcExtractor", extractor);
  }

  private static void set(Object target, String field, Object value) {
    try {
      FieldUtils.writeField(target, field, value, true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new IllegalStateException(DIFFERS, e);
    }
  }
}
