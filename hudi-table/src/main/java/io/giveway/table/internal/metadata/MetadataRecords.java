package io.giveway.table.internal.metadata;

import io.giveway.table.internal.adapter.merge.TrueRanges;
import io.giveway.table.internal.files.BaseFileCache;
import io.giveway.table.internal.shim.OnDriver;
import io.giveway.table.internal.timeline.Timeline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.FileFormatUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.common.util.StringUtils;
import org.apache.hudi.metadata.HoodieIndexVersion;
import org.apache.hudi.metadata.HoodieMetadataPayload;
import org.apache.hudi.metadata.HoodieMetadataWriteUtils;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.util.Lazy;

/**
 * The records that a commit adds to the metadata table's files, column statistics and partition
 * statistics. They equal Hudi's, but partition ranges are merged from cached file ranges.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public final class MetadataRecords {
  private static final String FILES = MetadataPartitionType.FILES.getPartitionPath();
  private static final String COLUMNS = MetadataPartitionType.COLUMN_STATS.getPartitionPath();
  private static final String PARTITIONS = MetadataPartitionType.PARTITION_STATS.getPartitionPath();

  private final HoodieTable<?, ?, ?, ?> table;
  private final HoodieTableMetaClient metaClient;
  private final String instant;
  private final HoodieCommitMetadata commit;
  private final Option<HoodieRecord.HoodieRecordType> recordType;

  /** The caller must have opened the table under the lock, and must still hold the lock. */
  public MetadataRecords(
      HoodieTable<?, ?, ?, ?> table, String instant, HoodieCommitMetadata commit) {
    this.table = table;
    this.metaClient = table.getMetaClient();
    this.instant = instant;
    this.commit = commit;
    this.recordType = Option.of(table.getConfig().getRecordMerger().getRecordType());
  }

  /** Whether the commit writes rows or clusters them, into files whose ranges are easy to get. */
  public static boolean serves(HoodieCommitMetadata commit) {
    boolean plain =
        !(commit instanceof HoodieReplaceCommitMetadata || Timeline.isTableService(commit));
    return (plain || commit.getOperationType() == WriteOperationType.CLUSTER)
        && commit.getWriteStats().stream().allMatch(MetadataRecords::hasRanges);
  }

  private static boolean hasRanges(HoodieWriteStat stat) {
    return stat.getPath() != null
        && (stat.getColumnStats().isPresent()
            || stat.getPath().endsWith(HoodieFileFormat.PARQUET.getFileExtension()));
  }

  /** Returns statistics of the partitions that cover their files before and after the commit. */
  Map<String, List<HoodieRecord>> widened(Set<String> partitions, HoodieSchema schema) {
    Set<String> indexed = indexedColumns().keySet();
    Map<String, List<HoodieRecord>> written = new HashMap<>();
    for (HoodieWriteStat stat : commit.getWriteStats()) {
      if (!indexed.isEmpty() && partitions.contains(stat.getPartitionPath()) && hasRanges(stat)) {
        written
            .computeIfAbsent(stat.getPartitionPath(), name -> new ArrayList<>())
            .addAll(columnStats(stat, indexed));
      }
    }
    return Map.of(PARTITIONS, partitionStats(written, new HoodieCommitMetadata(), schema));
  }

  /** Returns records that replace the stored ranges of some files and of their partition. */
  Map<String, List<HoodieRecord>> replacing(
      String partition, List<HoodieColumnRangeMetadata<Comparable>> ranges, HoodieSchema schema) {
    List<HoodieRecord> records =
        HoodieMetadataPayload.createColumnStatsRecords(partition, ranges, false).toList();
    // Hudi would merge a record that is not tight-bound with the stored one.
    records.forEach(record -> payload(record).getColumnStatMetadata().get().setIsTightBound(true));
    return metaClient.getTableConfig().getMetadataPartitions().contains(PARTITIONS)
        ? Map.of(
            COLUMNS,
            records,
            PARTITIONS,
            partitionStats(Map.of(partition, records), commit, schema))
        : Map.of(COLUMNS, records);
  }

  /** Returns the records for each partition of the metadata table. */
  public Map<String, List<HoodieRecord>> byIndex() {
    Set<String> present = metaClient.getTableConfig().getMetadataPartitions();
    Map<String, List<HoodieRecord>> records = new TreeMap<>();
    records.put(
        FILES, HoodieTableMetadataUtil.convertMetadataToFilesPartitionRecords(commit, instant));
    if (!present.contains(COLUMNS) || commit.getWriteStats().isEmpty()) {
      return records;
    }
    Map<String, HoodieSchema> indexed = indexedColumns();
    if (indexed.isEmpty()) {
      return records;
    }
    Map<String, List<HoodieRecord>> written = new HashMap<>();
    List<HoodieWriteStat> stats = commit.getWriteStats();
    List<List<HoodieRecord>> ofFiles =
        OnDriver.map(stats, stat -> columnStats(stat, indexed.keySet()));
    for (int i = 0; i < stats.size(); i++) {
      written
          .computeIfAbsent(stats.get(i).getPartitionPath(), name -> new ArrayList<>())
          .addAll(ofFiles.get(i));
    }
    records.put(COLUMNS, ofFiles.stream().flatMap(List::stream).toList());
    String schema = commit.getMetadata(HoodieCommitMetadata.SCHEMA_KEY);
    if (present.contains(PARTITIONS) && !StringUtils.isNullOrEmpty(schema)) {
      records.put(PARTITIONS, partitionStats(written, commit, HoodieSchema.parse(schema)));
    }
    return records;
  }

  private List<HoodieRecord> columnStats(HoodieWriteStat stat, Set<String> columns) {
    StoragePath file = new StoragePath(metaClient.getBasePath(), stat.getPath());
    Collection<HoodieColumnRangeMetadata<Comparable>> ranges;
    if (stat.getColumnStats().isPresent()) {
      ranges = stat.getColumnStats().get().values();
    } else {
      ranges =
          new TrueRanges()
              .readColumnStatsFromMetadata(
                  BaseFileCache.known(file, stat.getFileSizeInBytes())
                      .map(BaseFileCache.Entry::footer)
                      .orElseGet(() -> ParquetUtils.readMetadata(metaClient.getStorage(), file)),
                  file.getName(),
                  Option.of(List.copyOf(columns)),
                  version(COLUMNS));
    }
    return HoodieMetadataPayload.createColumnStatsRecords(stat.getPartitionPath(), ranges, false)
        .toList();
  }

  /** Returns partition statistics without the files that {@code superseding} replaces. */
  private List<HoodieRecord> partitionStats(
      Map<String, List<HoodieRecord>> written,
      HoodieCommitMetadata superseding,
      HoodieSchema schema) {
    HoodieTableConfig stored = metaClient.getTableConfig();
    Map<String, HoodieSchema> indexed =
        HoodieTableMetadataUtil.getColumnsToIndex(
            stored,
            table.getConfig().getMetadataConfig(),
            Lazy.eagerly(
                Option.of(
                    stored.populateMetaFields()
                        ? HoodieSchemaUtils.addMetadataFields(schema)
                        : schema)),
            false,
            recordType,
            version(PARTITIONS));
    table.getHoodieView().loadPartitions(List.copyOf(written.keySet()));
    List<HoodieRecord> records = new ArrayList<>();
    written.forEach(
        (partition, columnStats) -> {
          List<HoodieColumnRangeMetadata<Comparable>> sums = new ArrayList<>();
          KnownFiles.of(metaClient)
              .ranges(partition)
              .after(
                  indexed,
                  keptFiles(partition, superseding),
                  StoredRanges.byFile(columnStats.stream().map(MetadataRecords::payload)),
                  () ->
                      StoredRanges.read(
                          table.getTableMetadata(), indexed.keySet(), List.of(partition)))
              .stream()
              .collect(Collectors.groupingBy(HoodieColumnRangeMetadata::getColumnName))
              .forEach(
                  (column, ranges) ->
                      sums.add(
                          FileFormatUtils.getColumnRangeInPartition(
                              partition, column, ranges, indexed, version(PARTITIONS))));
          HoodieMetadataPayload.createPartitionStatsRecords(
                  partition, sums, false, true, Option.empty())
              .forEach(records::add);
        });
    return records;
  }

  /** Returns the partition's live files that the commit neither rewrites nor replaces. */
  private Set<String> keptFiles(String partition, HoodieCommitMetadata superseding) {
    Set<HoodieFileGroupId> replaced = Timeline.replaced(superseding);
    Set<String> rewritten =
        superseding.getPartitionToWriteStats().getOrDefault(partition, List.of()).stream()
            .filter(stat -> !FSUtils.isLogFile(new StoragePath(stat.getPath())))
            .map(HoodieWriteStat::getFileId)
            .collect(Collectors.toSet());
    String latest = HoodieMetadataWriteUtils.getMaxInstantTime(metaClient, instant);
    Set<String> kept = new HashSet<>();
    table
        .getSliceView()
        .getLatestMergedFileSlicesBeforeOrOn(partition, latest)
        .filter(slice -> !replaced.contains(slice.getFileGroupId()))
        .forEach(
            slice -> {
              if (!rewritten.contains(slice.getFileId())) {
                slice.getBaseFile().ifPresent(file -> kept.add(file.getFileName()));
              }
              slice.getLogFiles().forEach(file -> kept.add(file.getFileName()));
            });
    return kept;
  }

  private Map<String, HoodieSchema> indexedColumns() {
    return HoodieTableMetadataUtil.getColumnsToIndex(
        commit, metaClient, table.getConfig().getMetadataConfig(), recordType);
  }

  private HoodieIndexVersion version(String index) {
    return HoodieTableMetadataUtil.existingIndexVersionOrDefault(index, metaClient);
  }

  private static HoodieMetadataPayload payload(HoodieRecord record) {
    return (HoodieMetadataPayload) record.getData();
  }
}
