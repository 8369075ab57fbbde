package io.giveway.table.internal.metadata;

import io.giveway.table.internal.table.HudiTable;
import io.giveway.table.internal.timeline.Timeline;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaCompatibility;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.StringUtils;
import org.apache.hudi.metadata.MetadataPartitionType;

/**
 * Keeps a write's rows within the statistics of their partition.
 *
 * <p>Each commit replaces the ranges of the partitions that it writes, and Hudi uses the ranges of
 * the commit that began last. If a compaction or another write began after this write and has
 * committed before it, that commit's ranges would win, and data skipping would miss this write's
 * rows. So ranges that cover both are added to each such commit. They are true whether or not the
 * write commits.
 */
@SuppressWarnings("rawtypes") // Hudi's signatures.
public final class OvertakenStatistics {
  private OvertakenStatistics() {}

  /** Widens the ranges of later commits. Call it under the lock, before the write commits. */
  public static void widen(
      HudiTable table, Timeline now, String write, HoodieCommitMetadata commit) {
    if (!table.config().isMetadataTableEnabled() // Such a write deletes the metadata table.
        || !now.metaClient()
            .getTableConfig()
            .isMetadataPartitionAvailable(MetadataPartitionType.PARTITION_STATS)) {
      return;
    }
    List<HoodieInstant> later =
        now.completed().stream()
            .filter(other -> other.requestedTime().compareTo(write) > 0)
            .toList();
    for (HoodieInstant other : later) {
      Set<String> shared = new HashSet<>(now.metadata(other).getWritePartitionPaths());
      Timeline.replaced(now.metadata(other)).forEach(group -> shared.add(group.getPartitionPath()));
      shared.retainAll(commit.getWritePartitionPaths());
      if (!shared.isEmpty()) { // guard: overtaken-write
        widest(commit, later.stream().map(now::metadata).toList())
            .ifPresent(
                schema -> {
                  Map<String, List<HoodieRecord>> records =
                      new MetadataRecords(table.hudi(now), write, commit).widened(shared, schema);
                  table.confirmLock();
                  new MetadataCommit(now.metaClient(), other.requestedTime()).amend(records);
                });
      }
    }
  }

  /** Returns a schema that fits all these commits. If there is none, Hudi refuses the write. */
  private static Optional<HoodieSchema> widest(
      HoodieCommitMetadata write, List<HoodieCommitMetadata> later) {
    List<HoodieSchema> schemas =
        Stream.concat(
                Stream.of(write), later.stream().filter(other -> !Timeline.isTableService(other)))
            .map(commit -> commit.getMetadata(HoodieCommitMetadata.SCHEMA_KEY))
            .filter(StringUtils::nonEmpty)
            .distinct()
            .map(HoodieSchema::parse)
            .toList();
    return schemas.stream()
        .filter(
            wide ->
                schemas.stream()
                    .allMatch(
                        other ->
                            HoodieSchemaCompatibility.isSchemaCompatible(other, wide, false, true)))
        .findFirst();
  }
}
