package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.adapter.HudiRelease;
import io.giveway.table.internal.shim.OnDriver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.data.HoodieListData;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.WorkloadProfile;
import org.apache.hudi.table.action.HoodieWriteMetadata;
import org.apache.hudi.table.action.commit.BaseSparkCommitActionExecutor;
import org.apache.hudi.table.action.commit.BucketInfo;
import org.apache.hudi.table.action.commit.BucketType;
import org.apache.hudi.table.action.commit.SparkBucketInfoGetter;
import org.apache.hudi.table.action.commit.SparkHoodiePartitioner;
import org.apache.hudi.table.action.commit.SparkInsertCommitActionExecutor;
import org.apache.hudi.table.action.commit.SparkUpsertCommitActionExecutor;
import org.apache.hudi.table.action.deltacommit.SparkInsertDeltaCommitActionExecutor;
import org.apache.hudi.table.action.deltacommit.SparkUpsertDeltaCommitActionExecutor;
import org.apache.hudi.table.action.deltacommit.SparkUpsertPreppedDeltaCommitActionExecutor;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;
import scala.Tuple3;

/**
 * Hudi's write of records that have their locations, for records in a list. It takes the same steps
 * with the same file handles, but sorts the records into files on the driver, without a shuffle.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
final class SmallBatchWrite<T> extends BaseSparkCommitActionExecutor<T> {
  private static final long serialVersionUID = 1L;

  /** The executor that Hudi would use. It chooses the files, and writes each. */
  private final BaseSparkCommitActionExecutor<T> stock;

  SmallBatchWrite(HoodieTable table, String instant, WriteOperationType operation) {
    super(table.getContext(), table.getConfig(), table, instant, operation);
    HoodieSparkEngineContext spark = (HoodieSparkEngineContext) context;
    HoodieData<HoodieRecord<T>> none = context.emptyHoodieData();
    boolean logs = table.getMetaClient().getTableType() == HoodieTableType.MERGE_ON_READ;
    stock =
        switch (operation) {
          case UPSERT ->
              logs
                  ? new SparkUpsertDeltaCommitActionExecutor<>(spark, config, table, instant, none)
                  : new SparkUpsertCommitActionExecutor<>(spark, config, table, instant, none);
          case INSERT ->
              logs
                  ? new SparkInsertDeltaCommitActionExecutor<>(spark, config, table, instant, none)
                  : new SparkInsertCommitActionExecutor<>(spark, config, table, instant, none);
          default ->
              new SparkUpsertPreppedDeltaCommitActionExecutor<>(
                  spark, config, table, instant, none);
        };
  }

  /** Writes the files in one Spark job, or on the driver, which it then reports. */
  List<WriteStatus> run(List<HoodieRecord<T>> records, Runnable usedDriver) {
    List<Tuple3<BucketInfo, List<HoodieRecord<T>>, Integer>> files = assign(records);
    JavaSparkContext spark = HoodieSparkEngineContext.getSparkContext(context);
    List<WriteStatus> written;
    if (TaskPacker.suitsDriver(spark, files.stream().mapToLong(this::bytes).sum())) {
      written =
          OnDriver.map(files, spark.defaultParallelism(), this::write).stream()
              .flatMap(List::stream)
              .toList();
      usedDriver.run();
    } else {
      written =
          TaskPacker.of(spark, files, this::bytes)
              .flatMap(file -> write(file).iterator())
              .collect();
    }
    HoodieWriteMetadata<HoodieData<WriteStatus>> result = new HoodieWriteMetadata<>();
    updateIndexAndMaybeRunPreCommitValidations(
        config.getPreCommitValidators().isEmpty()
            ? HoodieListData.eager(written)
            : context.parallelize(written, 1),
        result);
    return written;
  }

  List<WriteStatus> onDriver(List<HoodieRecord<T>> records) {
    return OnDriver.map(assign(records), this::write).stream().flatMap(List::stream).toList();
  }

  @Override
  public org.apache.spark.Partitioner getUpsertPartitioner(WorkloadProfile profile) {
    return stock.getUpsertPartitioner(profile);
  }

  @Override
  public HoodieWriteMetadata<HoodieData<WriteStatus>> execute() {
    throw new UnsupportedOperationException("The records are given to run or onDriver");
  }

  /**
   * Asks the update strategy, and makes the instant inflight. Returns each file with its records
   * and its number.
   */
  private List<Tuple3<BucketInfo, List<HoodieRecord<T>>, Integer>> assign(
      List<HoodieRecord<T>> tagged) {
    HoodieData<HoodieRecord<T>> records = clusteringHandleUpdate(HoodieListData.eager(tagged));
    WorkloadProfile profile = prepareWorkloadProfile(records);
    SparkHoodiePartitioner<T> partitioner = (SparkHoodiePartitioner<T>) getPartitioner(profile);
    saveWorkloadProfileMetadataToInflight(profile, instantTime);
    Map<Integer, List<HoodieRecord<T>>> buckets = new TreeMap<>();
    for (HoodieRecord<T> record : records.collectAsList()) {
      int bucket =
          partitioner.getPartition(
              new Tuple2<>(record.getKey(), Option.ofNullable(record.getCurrentLocation())));
      buckets.computeIfAbsent(bucket, number -> new ArrayList<>()).add(record);
    }
    if (table.requireSortedRecords()) {
      buckets
          .values()
          .forEach(bucket -> bucket.sort(Comparator.comparing(HoodieRecord::getRecordKey)));
    }
    SparkBucketInfoGetter files = partitioner.getSparkBucketInfoGetter();
    return buckets.entrySet().stream()
        .map(
            bucket ->
                new Tuple3<>(
                    files.getBucketInfo(bucket.getKey()), bucket.getValue(), bucket.getKey()))
        .toList();
  }

  private long bytes(Tuple3<BucketInfo, List<HoodieRecord<T>>, Integer> file) {
    return file._1().getBucketType() == BucketType.INSERT
        ? 0
        : table
            .getBaseFileOnlyView()
            .getLatestBaseFile(file._1().getPartitionPath(), file._1().getFileIdPrefix())
            .map(HoodieBaseFile::getFileSize)
            .orElse(0L);
  }

  private List<WriteStatus> write(Tuple3<BucketInfo, List<HoodieRecord<T>>, Integer> file)
      throws IOException {
    BucketInfo bucket = file._1();
    List<WriteStatus> written = new ArrayList<>();
    DriverContext.bucket().set(file._3());
    try {
      (bucket.getBucketType() == BucketType.INSERT
              ? stock.handleInsert(bucket.getFileIdPrefix(), file._2().iterator())
              : HudiRelease.current().update(stock, bucket, file._2()))
          .forEachRemaining(written::addAll);
    } finally {
      DriverContext.bucket().remove();
    }
    return written;
  }
}
