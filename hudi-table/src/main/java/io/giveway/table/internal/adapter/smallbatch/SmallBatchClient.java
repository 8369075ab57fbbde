package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.adapter.UrgentTransactions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import java.util.ArrayList;
import java.util.List;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.view.FileSystemViewStorageConfig;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.data.HoodieJavaRDD;
import org.apache.hudi.table.HoodieTable;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * Hudi's write client, which can also write a list of records, and does small updates of the
 * metadata table on the driver.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public class SmallBatchClient extends WarmClient {
  private static final long serialVersionUID = 1L;

  private final transient List<JavaRDD<?>> persisted = new ArrayList<>();

  public SmallBatchClient(HoodieEngineContext context, HoodieWriteConfig config) {
    this(context, config, null);
  }

  /** {@code warm} is the table, just opened, if {@link WarmClient#serves} it. */
  protected SmallBatchClient(
      HoodieEngineContext context, HoodieWriteConfig config, @Nullable HoodieTableMetaClient warm) {
    super(context, config, warm);
    if (warm != null) {
      return;
    }
    // Closing a client also makes the configuration forget the timeline server.
    FileSystemViewStorageConfig view = config.getViewStorageConfig();
    tableServiceClient.close();
    config.setViewStorageConfig(view);
    tableServiceClient = new TableServices(context, config, getTimelineServer());
    UrgentTransactions.attach(this);
  }

  /** The most bytes of records that the driver takes on. With 0, all is left to Hudi. */
  public static int limit(HoodieWriteConfig config) {
    Settings settings = Settings.of(config.getProps());
    return settings.get(TableOptions.SPLICE) ? settings.get(TableOptions.DRIVER_BYTES) : 0;
  }

  @Override
  public HoodieCleanMetadata clean() {
    return tableServiceClient instanceof TableServices services
        ? services.asCleaner(super::clean)
        : super.clean();
  }

  /** The steps of a plan's commit that come before the timeline. Hudi keeps them for subclasses. */
  public void recordPlan(HoodieTable table, String plan, HoodieCommitMetadata metadata) {
    mergeRollingMetadata(table, metadata);
    writeTableMetadata(table, plan, metadata);
  }

  /** The same records, computed only once. */
  public <T> JavaRDD<T> persistUntilClosed(JavaRDD<T> records) {
    JavaRDD<T> kept = records.map(record -> record).persist(StorageLevel.MEMORY_AND_DISK_SER());
    persisted.add(kept);
    return kept;
  }

  @Override
  protected void writeTableMetadata(
      HoodieTable table, String instant, HoodieCommitMetadata metadata) {
    if (!DriverMetadata.record(table, instant, metadata)) {
      super.writeTableMetadata(table, instant, metadata);
    }
  }

  @Override
  public void close() {
    persisted.forEach(records -> records.unpersist(false));
    persisted.clear();
    super.close();
  }

  /**
   * Hudi's upsert or insert, for records on the driver. One job finds keys, and one writes files.
   */
  public List<WriteStatus> writeSmall(
      WriteOperationType operation, List<HoodieRecord<Object>> records, String instant) {
    JavaSparkContext spark = HoodieSparkEngineContext.getSparkContext(context);

    HoodieTable table = initTable(operation, Option.of(instant));
    boolean upsert = operation == WriteOperationType.UPSERT;
    if (upsert) {
      table.validateUpsertSchema();
    } else {
      table.validateInsertSchema();
    }
    preWrite(
        instant,
        operation,
        table.getMetaClient(),
        Option.of(HoodieJavaRDD.of(spark.parallelize(records, 1))));
    boolean combine =
        upsert ? config.shouldCombineBeforeUpsert() : config.shouldCombineBeforeInsert();
    List<HoodieRecord<Object>> distinct =
        new OrderedDeduplication().combineOnCondition(combine, records, 1, table);
    List<HoodieRecord<Object>> tagged =
        table.getIndex().requiresTagging(operation) ? new KeyLookup(table).tag(distinct) : distinct;
    SmallBatchWrite<Object> write = new SmallBatchWrite<>(table, instant, operation);
    return write.run(tagged, this::wroteOnDriver);
  }
}
