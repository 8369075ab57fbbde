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
 * Accesses the private state of Hudi's incremental file indexes. It changes them in place: indexes
 * with the same options are equal, so Spark would discard a corrected copy as no change.
 */
public final class IncrementalScans {
  private IncrementalScans() {}

  /** Returns the relation that lists the files, or empty if its range is by requested time. */
  public static Optional<MergeOnReadIncrementalRelationV2> relation(
      HoodieIncrementalFileIndex index) {
    return anyRelation(index) instanceof MergeOnReadIncrementalRelationV2 relation
        ? Optional.of(relation)
        : Optional.empty();
  }

  /**
   * Makes the relation build file slices from the given timeline, as of the last of the instants.
   * This does not change which files and rows are in its range.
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
    scansTable(index); // Forces the lazy val, which would otherwise overwrite the new value.
    set(anyRelation(index), "fullTableScan", scans);
  }

  /** Makes the index build its file slices from these files. */
  public static void setFiles(HoodieIncrementalFileIndex index, List<StoragePathInfo> files) {
    set(anyRelation(index), "affectedFilesInCommits", files);
  }

  /**
   * Stops the reader from filtering out a base file's older rows before the merge; the query plan
   * has its own filter for them. Returns false if this was already done, or the range is empty.
   */
  public static boolean mergeBeforeFiltering(ParquetFileFormat format) {
    boolean filters = ((HoodieFormatTrait) format).getRequiredFilters().nonEmpty();
    set(format, "requiredFilters", ScalaCollections.seq(List.of()));
    return filters;
  }

  /** Makes the reader skip the log blocks of later instants. */
  public static void readUpTo(ParquetFileFormat format, String instant) {
    set(format, "queryTimestamp", instant);
  }

  private static Object anyRelation(HoodieIncrementalFileIndex index) {
    try {
      return FieldUtils.readField(index, "mergeOnReadIncrementalRelation", true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new IllegalStateException("Unsupported Hudi build: cannot get the index's relation", e);
    }
  }

  public static void setExtractor(HoodieCDCFileIndex index, HoodieCDCExtractor extractor) {
    set(index, "cdcExtractor", extractor);
  }

  static void set(Object target, String field, Object value) {
    try {
      FieldUtils.writeField(target, field, value, true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw new IllegalStateException("Unsupported Hudi build: cannot set field " + field, e);
    }
  }
}
