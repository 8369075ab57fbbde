package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.adapter.storage.TimelineStorage;
import io.giveway.table.internal.metadata.MetadataCommit;
import io.giveway.table.internal.metadata.MetadataRecords;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.shim.OnDriver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.client.BaseHoodieWriteClient;
import org.apache.hudi.client.SparkRDDMetadataWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.data.HoodieListData;
import org.apache.hudi.common.data.HoodieListPairData;
import org.apache.hudi.common.data.HoodiePairData;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFailedWritesCleaningPolicy;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieIndexDefinition;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.StringUtils;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.metadata.HoodieBackedTableMetadataWriter;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.metadata.MetadataPartitionType;
import org.apache.hudi.metadata.MetadataTableFileGroupIndexParser;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.table.BulkInsertPartitioner;
import org.apache.hudi.table.HoodieTable;
import org.apache.spark.api.java.JavaRDD;

/**
 * Hudi's writer of the metadata table, on the driver. It serves small commits to the partitions
 * whose records come from file footers. Hudi's Spark writer does all else: indexes of rows,
 * initialisation, compaction and table version 6.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public final class DriverMetadata
    extends HoodieBackedTableMetadataWriter<JavaRDD<HoodieRecord>, JavaRDD<WriteStatus>> {
  private static final long serialVersionUID = 1L;
  private static final Set<String> FROM_FOOTERS =
      Set.of("files", "column_stats", "partition_stats");

  /** Keeps all data in lists. */
  private static final class Lists extends DriverContext {
    Lists(HoodieTable table) {
      super(table.getContext(), table.getConfig());
    }

    @Override
    public <T> HoodieData<T> parallelize(List<T> data, int parallelism) {
      return HoodieListData.eager(data);
    }

    @Override
    public <T> HoodieData<T> emptyHoodieData() {
      return HoodieListData.eager(List.of());
    }

    @Override
    public <K, V> HoodiePairData<K, V> emptyHoodiePairData() {
      return HoodieListPairData.eager(List.of());
    }
  }

  private DriverMetadata(HoodieTable table, String instant) {
    super(
        table.getContext().getStorageConf(),
        table.getConfig(),
        HoodieFailedWritesCleaningPolicy.EAGER,
        new Lists(table),
        Option.of(instant));
  }

  /** Records a commit in the metadata table, unless that is left to Hudi's Spark writer. */
  public static boolean record(HoodieTable table, String instant, HoodieCommitMetadata commit) {
    if (Threshold.DRIVER_FILES.isPassedBy(commit.getWriteStats().size()) || !serves(table)) {
      return false;
    }
    if (MetadataRecords.serves(commit) && append(table, instant, commit)) {
      return true;
    }
    try (DriverMetadata writer = open(table, instant)) {
      writer.update(commit, instant);
      return true;
    } catch (Exception e) {
      throw new HoodieException("Cannot update the metadata table", e);
    }
  }

  /** Without Hudi's writer. The caller's table may have been opened before the lock was held. */
  private static boolean append(HoodieTable given, String instant, HoodieCommitMetadata commit) {
    HoodieWriteConfig config = given.getConfig();
    HoodieTableMetaClient now = TimelineStorage.open(given.getStorageConf(), config);
    HoodieTable table = WarmListing.table(config, given.getContext(), now);
    if (!serves(table)) {
      return false;
    }
    MetadataCommit delta = new MetadataCommit(now, instant);
    if (!delta.isPossible()) {
      return false;
    }
    delta.write(
        new MetadataRecords(table, instant, commit).byIndex(),
        () -> ProtocolStep.METADATA_WRITTEN.reach(instant));
    return true;
  }

  /** Whether the table has only such partitions, and the options ask for no further one. */
  static boolean serves(HoodieTable table) {
    return serves(table.getConfig(), table.getMetaClient().getTableConfig());
  }

  static boolean serves(HoodieWriteConfig config, HoodieTableConfig stored) {
    HoodieMetadataConfig wanted = config.getMetadataConfig();

    Set<String> present = stored.getMetadataPartitions();
    boolean statistics = wanted.isColumnStatsIndexEnabled();
    return SmallBatchClient.limit(config) > 0
        && config.isMetadataTableEnabled()
        && !config.isMetricsOn()
        && stored.getTableVersion().greaterThanOrEquals(HoodieTableVersion.EIGHT)
        && stored.getMetadataPartitionsInflight().isEmpty()
        && FROM_FOOTERS.containsAll(present)
        && present.contains("files")
        && statistics == present.contains("column_stats")
        && (statistics && stored.isTablePartitioned()) == present.contains("partition_stats")
        && !wanted.isBloomFilterIndexEnabled()
        && !wanted.isGlobalRecordLevelIndexEnabled()
        && !wanted.isRecordLevelIndexEnabled()
        && StringUtils.isNullOrEmpty(wanted.getSecondaryIndexColumn())
        && StringUtils.isNullOrEmpty(wanted.getExpressionIndexColumn());
  }

  static DriverMetadata open(HoodieTable table, String instant) {
    DriverMetadata writer = new DriverMetadata(table, instant);
    if (!writer.isInitialized()) { // Hudi's constructor only logs a failure of the storage.
      throw new HoodieException(
          "Cannot open the metadata table of " + table.getConfig().getBasePath());
    }
    return writer;
  }

  @Override
  public void update(HoodieCommitMetadata commit, String instant) {
    OnDriver.inSequence(() -> super.update(commit, instant));
  }

  @Override
  public void update(HoodieCleanMetadata clean, String instant) {
    MetadataCommit delta = new MetadataCommit(dataMetaClient, instant);
    if (!delta.isPossible()) {
      OnDriver.inSequence(() -> super.update(clean, instant));
      return;
    }
    // Without a write client, whose set-up would be most of the time under the lock.
    Set<String> present = dataMetaClient.getTableConfig().getMetadataPartitions();
    Map<String, List<HoodieRecord>> records = new HashMap<>();
    OnDriver.inSequence(
        () ->
            HoodieTableMetadataUtil.convertMetadataToRecords(
                    engineContext,
                    clean,
                    instant,
                    dataMetaClient,
                    dataWriteConfig.getMetadataConfig(),
                    enabledPartitionTypes,
                    1,
                    Option.of(dataWriteConfig.getRecordMerger().getRecordType()))
                .forEach((index, data) -> records.put(index, data.collectAsList())));
    records.keySet().retainAll(present);
    delta.write(records, () -> {});
  }

  @Override
  protected void commit(String instant, Map<String, HoodieData<HoodieRecord>> records) {
    commitInternal(instant, records, false, Option.empty());
  }

  @Override
  protected JavaRDD<HoodieRecord> convertHoodieDataToEngineSpecificData(
      HoodieData<HoodieRecord> records) {
    return spark().getJavaSparkContext().parallelize(records.collectAsList(), 1);
  }

  @Override
  protected void upsertAndCommit(
      BaseHoodieWriteClient<?, JavaRDD<HoodieRecord>, ?, JavaRDD<WriteStatus>> client,
      String instant,
      JavaRDD<HoodieRecord> records) {
    WriteOperationType operation = WriteOperationType.UPSERT_PREPPED;
    HoodieTable table = client.initTable(operation, Option.of(instant));
    client.preWrite(instant, operation, table.getMetaClient());
    List<WriteStatus> written =
        new SmallBatchWrite(table, instant, operation)
            .onDriver((List) OnDriver.contents(records).orElseThrow());
    if (written.stream().anyMatch(WriteStatus::hasErrors)) {
      throw new HoodieException("Cannot write some records of the metadata table");
    }
    client.commitStats(
        instant,
        written.stream().map(WriteStatus::getStat).toList(),
        Option.empty(),
        HoodieTimeline.DELTA_COMMIT_ACTION);
  }

  @Override
  protected BaseHoodieWriteClient<?, JavaRDD<HoodieRecord>, ?, JavaRDD<WriteStatus>>
      initializeWriteClient() {
    return new SparkRDDMetadataWriteClient(
        new DriverContext(engineContext, dataWriteConfig), metadataWriteConfig);
  }

  @Override
  protected EngineType getEngineType() {
    return EngineType.SPARK;
  }

  @Override
  protected void initRegistry() {
    metrics = Option.empty();
  }

  @Override
  protected void updateColumnsToIndexWithColStats(List<String> columns) {
    throw notServed();
  }

  @Override
  protected HoodieData<WriteStatus> convertEngineSpecificDataToHoodieData(
      JavaRDD<WriteStatus> statuses) {
    throw notServed();
  }

  @Override
  protected void upsertAndCommit(
      BaseHoodieWriteClient<?, JavaRDD<HoodieRecord>, ?, JavaRDD<WriteStatus>> client,
      String instant,
      JavaRDD<HoodieRecord> records,
      List<HoodieFileGroupId> groups) {
    throw notServed();
  }

  @Override
  protected void bulkInsertAndCommit(
      BaseHoodieWriteClient<?, JavaRDD<HoodieRecord>, ?, JavaRDD<WriteStatus>> client,
      String instant,
      JavaRDD<HoodieRecord> records,
      Option<BulkInsertPartitioner> partitioner) {
    throw notServed();
  }

  @Override
  protected void bulkCommit(
      String instant,
      String partition,
      HoodieData<HoodieRecord> records,
      MetadataTableFileGroupIndexParser parser) {
    throw notServed();
  }

  @Override
  protected HoodieData<HoodieRecord> getExpressionIndexRecords(
      List<Pair<String, Pair<String, Long>>> files,
      HoodieIndexDefinition index,
      HoodieTableMetaClient metaClient,
      int parallelism,
      HoodieSchema tableSchema,
      HoodieSchema readerSchema,
      StorageConfiguration<?> storage,
      String instant) {
    throw notServed();
  }

  @Override
  public void deletePartitions(String instant, List<MetadataPartitionType> partitions) {
    throw notServed();
  }

  private HoodieSparkEngineContext spark() {
    return (HoodieSparkEngineContext) engineContext;
  }

  private static HoodieException notServed() {
    return new HoodieException(
        "The metadata table's indexes changed during a commit. Repeat the write.");
  }
}
