package io.giveway.clustering.internal.direct;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.hudi.callback.common.WriteStatusValidator;
import org.apache.hudi.client.SparkRDDTableServiceClient;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.client.embedded.EmbeddedTimelineService;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.data.HoodieListData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieFailedWritesCleaningPolicy;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.CleanerUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.data.HoodieJavaRDD;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.metadata.HoodieTableMetadataWriter;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.table.HoodieSparkCopyOnWriteTable;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.commit.HoodieWriteHelper;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;

/**
 * Hudi's write client, with a short way for small upserts and inserts: three Spark jobs, which read
 * the batch, look its keys up and write its files. Everything else takes Hudi's way.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
public class DirectClient extends SparkRDDWriteClient<Object> {
  private static final long serialVersionUID = 1L;

  private final transient List<JavaRDD<?>> persisted = new ArrayList<>();

  public DirectClient(HoodieEngineContext context, HoodieWriteConfig config) {
    super(context, config);
    tableServiceClient.close();
    tableServiceClient = new Services(context, config, getTimelineServer());
  }

  /** Cleans with the metadata table's writer on the driver, where Hudi lets a table be extended. */
  private static final class Services extends SparkRDDTableServiceClient<Object> {
    private static final long serialVersionUID = 1L;

    Services(
        HoodieEngineContext context,
        HoodieWriteConfig config,
        Option<EmbeddedTimelineService> server) {
      super(context, config, server);
    }

    @Override
    protected HoodieTable<?, HoodieData<HoodieRecord<Object>>, ?, HoodieData<WriteStatus>>
        createTable(
            HoodieWriteConfig config, StorageConfiguration<?> storage, boolean skipValidation) {
      HoodieTable<?, HoodieData<HoodieRecord<Object>>, ?, HoodieData<WriteStatus>> table =
          super.createTable(config, storage, skipValidation);
      return table.getMetaClient().getTableType() == HoodieTableType.COPY_ON_WRITE
          ? new CleanedTable(config, context, table.getMetaClient())
          : table;
    }
  }

  private static final class CleanedTable extends HoodieSparkCopyOnWriteTable<Object> {
    private static final long serialVersionUID = 1L;

    CleanedTable(
        HoodieWriteConfig config, HoodieEngineContext context, HoodieTableMetaClient metaClient) {
      super(config, context, metaClient);
    }

    @Override
    protected Option<HoodieTableMetadataWriter> getMetadataWriter(
        String instant,
        HoodieFailedWritesCleaningPolicy policy,
        boolean streaming,
        boolean detect) {
      return isSmallClean(instant) && DriverMetadata.serves(this)
          ? Option.of(DriverMetadata.open(this, instant))
          : super.getMetadataWriter(instant, policy, streaming, detect);
    }

    private boolean isSmallClean(String time) {
      HoodieTableMetaClient metaClient = getMetaClient();
      for (HoodieInstant clean :
          metaClient.getActiveTimeline().getCleanerTimeline().getInstants()) {
        if (clean.requestedTime().equals(time)) {
          try {
            return CleanerUtils.getCleanerPlan(metaClient, clean)
                    .getFilePathsToBeDeletedPerPartition()
                    .values()
                    .stream()
                    .mapToInt(List::size)
                    .sum()
                <= DriverContext.MOST_ITEMS;
          } catch (IOException e) {
            throw new HoodieIOException("Cannot read " + clean, e);
          }
        }
      }
      return false;
    }
  }

  static int limit(HoodieWriteConfig config) {
    return Settings.of(config.getProps()).get(Options.DRIVER_BYTES);
  }

  @Override
  public JavaRDD<WriteStatus> upsert(JavaRDD<HoodieRecord<Object>> records, String instant) {
    return write(WriteOperationType.UPSERT, records, instant, super::upsert);
  }

  @Override
  public JavaRDD<WriteStatus> insert(JavaRDD<HoodieRecord<Object>> records, String instant) {
    return write(WriteOperationType.INSERT, records, instant, super::insert);
  }

  @Override
  public boolean commit(
      String instant,
      JavaRDD<WriteStatus> statuses,
      Option<Map<String, String>> extra,
      String action,
      Map<String, List<String>> replaced,
      Option<BiConsumer<HoodieTableMetaClient, HoodieCommitMetadata>> beforeCommit,
      Option<WriteStatusValidator> validator) {
    Optional<List<WriteStatus>> written =
        OnDriver.contents(statuses).filter(all -> all.stream().noneMatch(WriteStatus::hasErrors));
    return written.isEmpty()
        ? super.commit(instant, statuses, extra, action, replaced, beforeCommit, validator)
        : commitStats(
            instant,
            written.get().stream().map(WriteStatus::getStat).collect(Collectors.toList()),
            extra,
            action,
            replaced,
            beforeCommit);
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

  private JavaRDD<WriteStatus> write(
      WriteOperationType operation,
      JavaRDD<HoodieRecord<Object>> input,
      String instant,
      BiFunction<JavaRDD<HoodieRecord<Object>>, String, JavaRDD<WriteStatus>> longWay) {
    if (limit(config) == 0 || !config.getIndexClass().isEmpty()) {
      return longWay.apply(input, instant);
    }
    // The batch is computed once. Hudi gets an RDD of its own, since it persists and releases it.
    JavaRDD<HoodieRecord<Object>> kept =
        input.map(record -> record).persist(StorageLevel.MEMORY_AND_DISK_SER());
    persisted.add(kept);
    return SmallBatch.collect(kept, limit(config))
        .map(records -> writeSmall(operation, records, instant))
        .orElseGet(() -> longWay.apply(kept.map(record -> record), instant));
  }

  private JavaRDD<WriteStatus> writeSmall(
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
        ((HoodieData<HoodieRecord<Object>>)
                HoodieWriteHelper.newInstance()
                    .combineOnCondition(combine, HoodieListData.eager(records), 1, table))
            .collectAsList();
    List<HoodieRecord<Object>> tagged =
        table.getIndex().requiresTagging(operation) ? new KeyLookup(table).tag(distinct) : distinct;
    return spark.parallelize(
        new DirectWrite<Object>(table, instant, operation).onExecutors(tagged), 1);
  }
}
