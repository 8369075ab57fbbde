package io.giveway.table.internal.metadata;

import io.giveway.table.internal.adapter.HudiRelease;
import io.giveway.table.internal.shim.OnDriver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.hudi.avro.model.HoodieMetadataRecord;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.function.SerializableBiFunction;
import org.apache.hudi.common.model.DeleteRecord;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordLocation;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.MetadataValues;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.log.AppendResult;
import org.apache.hudi.common.table.log.HoodieLogFormat;
import org.apache.hudi.common.table.log.block.HoodieDeleteBlock;
import org.apache.hudi.common.table.log.block.HoodieHFileDataBlock;
import org.apache.hudi.common.table.log.block.HoodieLogBlock;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.CommitUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.exception.HoodieMetadataException;
import org.apache.hudi.metadata.HoodieMetadataPayload;
import org.apache.hudi.metadata.HoodieTableMetadata;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.hudi.storage.StoragePath;

/**
 * One delta commit to the metadata table, of version 8 or later, without a write client: a log file
 * for each file group. Hudi rolls such a commit back by listing, so it has no write markers.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public final class MetadataCommit {
  private static final HoodieSchema RECORD =
      HoodieSchema.fromAvroSchema(HoodieMetadataRecord.getClassSchema());
  private static final HoodieSchema STORED = HoodieSchemaUtils.addMetadataFields(RECORD);
  private static final String RECORD_TEXT = RECORD.toString();
  private static final String STORED_TEXT = STORED.toString();

  private final HoodieTableMetaClient data;
  private final HoodieTableMetaClient metadata;
  private final String instant;

  /** The caller must hold the lock of the data table. */
  public MetadataCommit(HoodieTableMetaClient data, String instant) {
    this.data = data;
    this.metadata = open(data);
    this.instant = instant;
  }

  /** Opens the metadata table, which must exist. */
  public static HoodieTableMetaClient open(HoodieTableMetaClient data) {
    return HoodieTableMetaClient.builder()
        .setStorage(data.getStorage())
        .setBasePath(HoodieTableMetadata.getMetadataTableBasePath(data.getBasePath()))
        .build();
  }

  /** Returns false if Hudi's writer must first repair something, such as an earlier attempt. */
  public boolean isPossible() {
    HoodieActiveTimeline timeline = metadata.getActiveTimeline();
    return !timeline.containsInstant(instant)
        && !timeline.filterCompletedInstants().empty()
        && timeline.getRestoreTimeline().filterInflightsAndRequested().empty()
        && metadata.getTableConfig().getTableVersion().greaterThanOrEquals(HoodieTableVersion.EIGHT)
        && !metadata.getTableConfig().populateMetaFields();
  }

  /** Returns the commit that can be amended; empty if a compaction or pending commit follows it. */
  static Optional<String> latest(HoodieTableMetaClient data) {
    return open(data)
        .getActiveTimeline()
        .getWriteTimeline()
        .lastInstant()
        .toJavaOptional()
        .map(HoodieInstant::requestedTime)
        .filter(data.getActiveTimeline().filterCompletedInstants()::containsInstant);
  }

  /** Writes records, given by metadata partition, then runs {@code written}, then commits. */
  public void write(Map<String, List<HoodieRecord>> byIndex, Runnable written) {
    List<Map.Entry<HoodieFileGroupId, List<HoodieRecord>>> logs =
        List.copyOf(assign(byIndex).entrySet());
    HoodieActiveTimeline timeline = metadata.getActiveTimeline();
    String action = HoodieTimeline.DELTA_COMMIT_ACTION;
    HoodieInstant requested =
        metadata.createNewInstant(HoodieInstant.State.REQUESTED, action, instant);
    timeline.createNewInstant(requested);
    timeline.transitionRequestedToInflight(requested, Option.empty());
    List<HoodieWriteStat> stats =
        OnDriver.map(
            logs, log -> append(log.getKey(), HoodieLogFile.LOGFILE_BASE_VERSION, log.getValue()));
    written.run();
    timeline.saveAsComplete(
        false,
        metadata.createNewInstant(HoodieInstant.State.INFLIGHT, action, instant),
        Option.of(
            CommitUtils.buildMetadata(
                stats,
                Map.of(),
                Option.empty(),
                WriteOperationType.UPSERT_PREPPED,
                RECORD_TEXT,
                action)));
  }

  /** Adds records to the completed commit. They are visible at once, and merge after its own. */
  void amend(Map<String, List<HoodieRecord>> byIndex) {
    OnDriver.map(
        List.copyOf(assign(byIndex).entrySet()),
        log -> append(log.getKey(), nextVersion(log.getKey()), log.getValue()));
  }

  private int nextVersion(HoodieFileGroupId group) throws IOException {
    return FSUtils.getLatestLogVersion(
            metadata.getStorage(),
            new StoragePath(metadata.getBasePath(), group.getPartitionPath()),
            group.getFileId(),
            HoodieLogFile.DELTA_EXTENSION,
            instant)
        .map(latest -> latest.getKey() + 1)
        .orElse(HoodieLogFile.LOGFILE_BASE_VERSION);
  }

  private Map<HoodieFileGroupId, List<HoodieRecord>> assign(
      Map<String, List<HoodieRecord>> byIndex) {
    Map<HoodieFileGroupId, List<HoodieRecord>> assigned = new HashMap<>();
    try (HoodieTableFileSystemView view =
        HoodieTableMetadataUtil.getFileSystemViewForMetadataTable(metadata)) {
      byIndex.forEach(
          (index, records) -> {
            List<FileSlice> slices =
                HoodieTableMetadataUtil.getPartitionLatestFileSlices(
                    metadata, Option.of(view), index);
            if (slices.isEmpty()) {
              throw new HoodieMetadataException(
                  "Partition %s of %s has no files. Delete the metadata table; the next write builds it again."
                      .formatted(index, metadata.getBasePath()));
            }
            SerializableBiFunction<String, Integer, Integer> groupOf =
                MetadataPartitionType.fromPartitionPath(index)
                    .getFileGroupMappingFunction(
                        HoodieTableMetadataUtil.existingIndexVersionOrDefault(index, data));
            for (HoodieRecord record : records) {
              FileSlice slice = slices.get(groupOf.apply(record.getRecordKey(), slices.size()));
              assigned.computeIfAbsent(slice.getFileGroupId(), id -> new ArrayList<>()).add(record);
            }
          });
    }
    return assigned;
  }

  private HoodieWriteStat append(HoodieFileGroupId group, int version, List<HoodieRecord> records)
      throws IOException, InterruptedException {
    List<HoodieRecord> stored = new ArrayList<>();
    List<Pair<DeleteRecord, Long>> deleted = new ArrayList<>();
    for (HoodieRecord record : records) {
      if (((HoodieMetadataPayload) record.getData()).isDeleted()) {
        deleted.add(
            Pair.of(DeleteRecord.create(record.getKey()), HoodieRecordLocation.INVALID_POSITION));
      } else {
        stored.add(
            record.prependMetaFields(RECORD, STORED, new MetadataValues(), new Properties()));
      }
    }
    stored.sort(Comparator.comparing(HoodieRecord::getRecordKey));
    Map<HoodieLogBlock.HeaderMetadataType, String> header = new HashMap<>();
    header.put(HoodieLogBlock.HeaderMetadataType.INSTANT_TIME, instant);
    header.put(HoodieLogBlock.HeaderMetadataType.SCHEMA, STORED_TEXT);
    List<HoodieLogBlock> blocks = new ArrayList<>();
    if (!stored.isEmpty()) {
      blocks.add(
          new HoodieHFileDataBlock(
              stored,
              header,
              HoodieStorageConfig.HFILE_COMPRESSION_ALGORITHM_NAME.defaultValue(),
              metadata.getBasePath()));
    }
    if (!deleted.isEmpty()) {
      blocks.add(new HoodieDeleteBlock(deleted, new HashMap<>(header)));
    }
    AppendResult result;
    try (HoodieLogFormat.Writer writer =
        HudiRelease.current().logWriter(metadata, group, instant, version)) {
      result = writer.appendBlocks(blocks);
    }
    HoodieWriteStat stat = statOf(group, result, stored.size());
    stat.setNumDeletes(deleted.size());
    return stat;
  }

  private HoodieWriteStat statOf(HoodieFileGroupId group, AppendResult result, int records) {
    HoodieDeltaWriteStat stat = new HoodieDeltaWriteStat();
    String name = result.logFile().getFileName();
    stat.setPartitionPath(group.getPartitionPath());
    stat.setFileId(group.getFileId());
    stat.setPath(group.getPartitionPath() + StoragePath.SEPARATOR + name);
    stat.setPrevCommit(instant);
    stat.setBaseFile("");
    stat.addLogFiles(name);
    stat.setLogVersion(result.logFile().getLogVersion());
    stat.setLogOffset(result.offset());
    stat.setFileSizeInBytes(result.size());
    stat.setTotalWriteBytes(result.size());
    stat.setNumWrites(records);
    stat.setNumUpdateWrites(records);
    return stat;
  }
}
