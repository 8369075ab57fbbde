package io.giveway.table.internal.adapter;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hudi.avro.model.HoodieClusteringPlan;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.utils.SparkReleaseResources;
import org.apache.hudi.client.utils.SparkValidatorUtils;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieClusteringException;
import org.apache.hudi.table.HoodieSparkTable;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.HoodieWriteMetadata;
import org.apache.hudi.table.action.cluster.strategy.ClusteringExecutionStrategy;
import org.apache.hudi.util.CommonClientUtils;

/** The steps of Hudi's own clustering between the start of a plan and its commit. */
public final class HudiClustering {
  private static final Duration JOIN_TIMEOUT = Duration.ofMinutes(2);

  private final HoodieSparkTable<Object> table;
  private final HoodieWriteConfig config;
  private final String plan;
  private HoodieWriteMetadata<HoodieData<WriteStatus>> result = new HoodieWriteMetadata<>();

  public HudiClustering(HoodieSparkTable<Object> table, String plan) {
    this.table = table;
    this.config = table.getConfig();
    this.plan = plan;
  }

  /** Passes groups to the execution strategy, which may defer writing until {@link #finish}. */
  @SuppressWarnings("unchecked") // Every Spark execution strategy returns these statuses.
  public void start(HoodieClusteringPlan groups) {
    passMergeProperties(table.getMetaClient().getTableConfig());
    Object strategy =
        NamedClasses.build(
            config.getClusteringExecutionStrategyClass(),
            new Class<?>[] {HoodieTable.class, HoodieEngineContext.class, HoodieWriteConfig.class},
            table,
            table.getContext(),
            config);
    result =
        ((ClusteringExecutionStrategy<?, ?, ?, HoodieData<WriteStatus>>) strategy)
            .performClustering(groups, HoodieSchema.parse(config.getSchema()), plan);
  }

  /**
   * Deletes the files of failed tasks, and runs the user's validators.
   *
   * @param written the files that Giveway wrote; the execution strategy's files are added to it
   * @return the ids of the replaced file groups, by partition
   */
  public Map<String, List<String>> finish(
      HoodieClusteringPlan content, List<HoodieWriteStat> written) {
    HoodieData<WriteStatus> statuses = statuses(written);
    if (result.getWriteStatuses() != null) {
      written.addAll(result.getWriteStatuses().map(WriteStatus::getStat).collectAsList());
      statuses = statuses.union(result.getWriteStatuses());
    }
    long errors = written.stream().mapToLong(HoodieWriteStat::getTotalWriteErrors).sum();
    if (errors > 0) {
      throw new HoodieClusteringException(errors + " rows could not be written to the new files");
    }
    result.setWriteStatuses(statuses);
    result.setWriteStats(written);
    result.setPartitionToReplaceFileIds(
        CommonClientUtils.getPartitionToReplacedFileIds(content, result, config));
    table.finalizeWrite(table.getContext(), plan, written);
    SparkValidatorUtils.runValidators(config, result, table.getContext(), table, plan);
    return result.getPartitionToReplaceFileIds();
  }

  /** Runs the user's validators. Replaces {@link #finish} for files that no task wrote. */
  public void validate(List<HoodieWriteStat> written, Map<String, List<String>> replaced) {
    if (!config.getPreCommitValidators().isEmpty()) {
      result.setWriteStatuses(statuses(written));
      result.setWriteStats(written);
      result.setPartitionToReplaceFileIds(replaced);
      SparkValidatorUtils.runValidators(config, result, table.getContext(), table, plan);
    }
  }

  public static void releaseCachedData(
      HoodieEngineContext context, HoodieWriteConfig config, String plan) {
    SparkReleaseResources.releaseCachedData(context, config, config.getBasePath(), plan);
  }

  /**
   * Waits for the thread pool from which Hudi submits a plan's groups; Hudi does not after a
   * failure. The pool shares the caller's thread group. Returns false on timeout or interrupt.
   */
  public static boolean joinSubmitters() {
    long deadline = System.nanoTime() + JOIN_TIMEOUT.toNanos();
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    try {
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getName().startsWith("clustering-job-group")
            && group.equals(thread.getThreadGroup())) {
          TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
          if (thread.isAlive()) {
            return false;
          }
        }
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private static WriteStatus status(HoodieWriteStat file) {
    WriteStatus status = new WriteStatus(false, 0.0);
    status.setStat(file);
    status.setFileId(file.getFileId());
    status.setPartitionPath(file.getPartitionPath());
    status.setTotalRecords(file.getNumWrites());
    return status;
  }

  private HoodieData<WriteStatus> statuses(List<HoodieWriteStat> files) {
    return table.getContext().parallelize(files.stream().map(HudiClustering::status).toList(), 1);
  }

  /**
   * Adds each merge property again with a doubled prefix, in memory. Hudi's reader strips the
   * prefix and then looks the properties up with the prefix, so its clustering would store
   * Debezium's placeholder for an unchanged value instead of the value.
   */
  private static void passMergeProperties(HoodieTableConfig table) {
    String prefix = HoodieTableConfig.RECORD_MERGE_PROPERTY_PREFIX;
    for (String key : table.getProps().stringPropertyNames()) {
      if (key.startsWith(prefix) && !key.startsWith(prefix + prefix)) {
        table.setValue(prefix + key, table.getString(key));
      }
    }
  }
}
