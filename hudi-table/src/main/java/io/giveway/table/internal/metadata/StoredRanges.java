package io.giveway.table.internal.metadata;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieMetadataColumnStats;
import org.apache.hudi.common.data.HoodieListData;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.metadata.ColumnStatsIndexPrefixRawKey;
import org.apache.hudi.metadata.HoodieMetadataPayload;
import org.apache.hudi.metadata.HoodieTableMetadata;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;

/** Reads the column ranges of files from the metadata table, on the calling thread. */
@SuppressWarnings("rawtypes") // Hudi's signatures.
public final class StoredRanges {
  private StoredRanges() {}

  /** Returns the ranges of the columns in the partitions, by file name. */
  public static Map<String, List<HoodieColumnRangeMetadata<Comparable>>> read(
      HoodieTableMetadata metadata, Collection<String> columns, Collection<String> partitions) {
    List<ColumnStatsIndexPrefixRawKey> keys =
        partitions.stream()
            .flatMap(
                partition ->
                    HoodieTableMetadataUtil.generateColumnStatsKeys(List.copyOf(columns), partition)
                        .stream())
            .toList();
    return byFile(
        metadata
            .getRecordsByKeyPrefixes(
                HoodieListData.eager(keys),
                MetadataPartitionType.COLUMN_STATS.getPartitionPath(),
                true)
            .collectAsList()
            .stream()
            .map(HoodieRecord::getData));
  }

  /** Groups the ranges in column statistics records by file name. */
  static Map<String, List<HoodieColumnRangeMetadata<Comparable>>> byFile(
      Stream<HoodieMetadataPayload> records) {
    return records
        .flatMap(record -> record.getColumnStatMetadata().toJavaOptional().stream())
        .filter(stats -> !stats.getIsDeleted())
        .collect(
            Collectors.groupingBy(
                HoodieMetadataColumnStats::getFileName,
                Collectors.mapping(
                    HoodieColumnRangeMetadata::fromColumnStats, Collectors.toList())));
  }
}
