package io.giveway.table.internal.metadata;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.giveway.table.internal.adapter.merge.TrueRanges;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.table.HudiTable;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.AvroLeaves;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.model.HoodieIndexDefinition;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.metadata.HoodieIndexVersion;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.table.HoodieSparkTable;

/**
 * Replaces the wrong column ranges that Hudi, or an earlier Giveway, has recorded for a table. It
 * reads only the footers of files whose ranges are in doubt. It runs once, and again whenever the
 * types of the columns change: Hudi misreads the ranges that older files have in the old type.
 */
@SuppressWarnings("rawtypes") // Hudi's signatures.
public record StatisticsRepair(HudiTable table) {
  private static final String DONE = "statistics-checked";
  private static final String COLUMNS = MetadataPartitionType.COLUMN_STATS.getPartitionPath();
  private static final int PARTITIONS_AT_ONCE = 50;

  /** Returns whether the table has ranges that are yet to be checked. */
  public boolean isDue(Timeline now) {
    return table.settings().get(TableOptions.SPLICE)
        && now.metaClient().getTableConfig().getMetadataPartitions().contains(COLUMNS)
        && types(now)
            .filter(types -> !types.equals(folder().read(DONE).path("types").asText()))
            .isPresent();
  }

  /** Runs the repair. It stays due if the metadata table cannot be amended at the moment. */
  public void run() {
    Timeline now = table.timeline();
    List<String> columns =
        now.metaClient()
            .getIndexForMetadataPartition(COLUMNS)
            .map(HoodieIndexDefinition::getSourceFields)
            .orElse(List.of());

    for (List<String> partitions : Lists.partition(table.partitions(now), PARTITIONS_AT_ONCE)) {
      Map<String, List<HoodieColumnRangeMetadata<Comparable>>> repaired =
          repairs(columns, partitions);
      if (!repaired.isEmpty() && now.version().lesserThan(HoodieTableVersion.EIGHT)) {
        // Giveway cannot amend a version 6 metadata table. The next write rebuilds the index.
        table.locked(this::dropIndex);
        break;
      }
      if (!repaired.isEmpty() && !table.locked(locked -> store(locked, repaired))) {
        return;
      }
    }
    markDone(now);
  }

  /** Records that the ranges need no repair, as when Giveway has written them all. */
  public void markDone(Timeline now) {
    types(now).ifPresent(types -> folder().write(DONE, Json.versioned(Map.of("types", types))));
  }

  /** Makes the next write check the ranges again, because stock Hudi is about to write. */
  public void markDue() {
    folder().delete(DONE);
  }

  /** Returns the corrected ranges of live files, by partition. */
  private Map<String, List<HoodieColumnRangeMetadata<Comparable>>> repairs(
      List<String> columns, List<String> partitions) {
    Timeline now = table.timeline();
    HoodieSparkTable<Object> hudi = table.hudi(now);
    Map<String, List<HoodieColumnRangeMetadata<Comparable>>> stored =
        StoredRanges.read(hudi.getTableMetadata(), columns, partitions);
    hudi.getHoodieView().loadPartitions(partitions);
    String latest = now.metaClient().getActiveTimeline().lastInstant().get().requestedTime();
    List<FileSlice> slices =
        partitions.stream()
            .flatMap(
                partition ->
                    hudi.getSliceView().getLatestMergedFileSlicesBeforeOrOn(partition, latest))
            .toList();
    Map<String, List<HoodieColumnRangeMetadata<Comparable>>> read =
        readFooters(
            now.metaClient(),
            columns,
            slices.stream()
                .flatMap(slice -> slice.getBaseFile().toJavaOptional().stream())
                .filter(
                    file ->
                        file.getFileName().endsWith(HoodieFileFormat.PARQUET.getFileExtension()))
                .filter(
                    file ->
                        stored.getOrDefault(file.getFileName(), List.of()).stream()
                            .anyMatch(TrueRanges::isInDoubt))
                .map(HoodieBaseFile::getPath)
                .toList());
    Map<String, Schema> types =
        AvroLeaves.of(HoodieSchema.parse(table.config().getSchema()).toAvroSchema());
    Map<String, List<HoodieColumnRangeMetadata<Comparable>>> repaired = new HashMap<>();
    for (FileSlice slice : slices) {
      for (String file :
          Stream.concat(
                  slice.getBaseFile().toJavaOptional().stream().map(HoodieBaseFile::getFileName),
                  slice.getLogFiles().map(HoodieLogFile::getFileName))
              .toList()) {
        List<HoodieColumnRangeMetadata<Comparable>> before = stored.getOrDefault(file, List.of());
        List<HoodieColumnRangeMetadata<Comparable>> after =
            read.getOrDefault(file, before).stream()
                .map(
                    range ->
                        TrueRanges.inTypeOf(
                            types.get("." + range.getColumnName()), TrueRanges.portable(range)))
                .toList();
        if (!Set.copyOf(after).equals(Set.copyOf(before))) {
          repaired
              .computeIfAbsent(slice.getPartitionPath(), partition -> new ArrayList<>())
              .addAll(after);
        }
      }
    }
    return repaired;
  }

  /** Reads the ranges from the files' footers, and groups them by file name. */
  private Map<String, List<HoodieColumnRangeMetadata<Comparable>>> readFooters(
      HoodieTableMetaClient metaClient, List<String> columns, List<String> paths) {
    HoodieIndexVersion version =
        HoodieTableMetadataUtil.existingIndexVersionOrDefault(COLUMNS, metaClient);
    return table
        .context()
        .flatMap(
            paths,
            path ->
                new TrueRanges()
                        .readColumnStatsFromMetadata(
                            metaClient.getStorage(), new StoragePath(path), columns, version)
                        .stream(),
            paths.size())
        .stream()
        .collect(Collectors.groupingBy(HoodieColumnRangeMetadata::getFilePath));
  }

  private boolean dropIndex(Timeline now) {
    table.confirmLock();
    HoodieTableMetadataUtil.deleteMetadataTablePartition(
        now.metaClient(), table.context(), COLUMNS, false);
    return true;
  }

  private boolean store(
      Timeline now, Map<String, List<HoodieColumnRangeMetadata<Comparable>>> repaired) {
    Optional<String> latest = MetadataCommit.latest(now.metaClient());
    latest.ifPresent(
        instant -> {
          MetadataRecords records =
              new MetadataRecords(table.hudi(now), instant, new HoodieCommitMetadata());
          HoodieSchema schema = HoodieSchema.parse(table.config().getSchema());
          Map<String, List<HoodieRecord>> all = new HashMap<>();
          repaired.forEach(
              (partition, ranges) ->
                  records
                      .replacing(partition, ranges, schema)
                      .forEach(
                          (index, some) ->
                              all.computeIfAbsent(index, name -> new ArrayList<>()).addAll(some)));
          table.confirmLock();
          new MetadataCommit(now.metaClient(), instant).amend(all);
        });
    return latest.isPresent();
  }

  /** Returns a digest of the columns' types, as of the latest commit. */
  private static Optional<String> types(Timeline now) {
    return now.completed().stream()
        .max(Comparator.comparing(HoodieInstant::getCompletionTime))
        .map(commit -> now.metadata(commit).getMetadata(HoodieCommitMetadata.SCHEMA_KEY))
        .filter(schema -> schema.startsWith("{"))
        .map(schema -> AvroLeaves.of(HoodieSchema.parse(schema).toAvroSchema()))
        .map(
            leaves ->
                Maps.transformValues(
                    leaves, type -> type.getType() + "" + type.getObjectProps().get("scale")))
        .map(types -> Folder.nameFor(new TreeMap<>(types).toString()));
  }

  private Folder folder() {
    return table.folder(TableLock.FOLDER);
  }
}
