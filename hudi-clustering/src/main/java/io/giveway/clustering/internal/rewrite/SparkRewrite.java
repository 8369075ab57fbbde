package io.giveway.clustering.internal.rewrite;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.shim.NamedClasses;
import io.giveway.clustering.internal.shim.Tasks;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.timeline.Plan;
import io.giveway.clustering.internal.timeline.Timeline;
import io.giveway.clustering.internal.util.GivewayClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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

/** Rewrites a plan's groups by column where it can, and the rest with the execution strategy. */
public class SparkRewrite implements Rewrite {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Hudi's row writer reads with the table's newest schema, whichever it is given. */
  private static final String ROW_WRITER = "hoodie.datasource.write.row.writer.enable";

  private final GuardedTable table;
  private final Plan plan;
  private final PlanSchema schema;

  private final Tasks tasks;

  private final boolean dropsColumn;
  private final ColumnRewrite columns;
  private boolean written;
  private boolean usedHudi;

  public SparkRewrite(GuardedTable table, Plan plan) {
    Timeline now = table.timeline();
    this.schema = PlanSchema.at(now, plan.id());
    this.dropsColumn = schema.lacksWrittenColumn(now, plan.id());
    HoodieWriteConfig config = schema.configure(table.config());
    if (!schema.isNewest(now)) {
      config.setValue(ROW_WRITER, "false");
    }
    this.table = new GuardedTable(table.context(), config);
    this.plan = plan;
    this.columns = new ColumnRewrite(this.table, plan, schema);

    this.tasks = Tasks.follow(table.context(), table.config().getBasePath());
  }

  @Override
  public RewrittenFiles write() {
    HoodieWriteConfig config = table.config();
    HoodieSparkTable<Object> hudi = table.hudi(table.timeline());
    checkIndex(hudi);
    passMergeProperties(hudi.getMetaClient().getTableConfig());
    ColumnRewrite.Result sorted = columns.write(hudi);
    usedHudi = !sorted.left().isEmpty();
    HoodieWriteMetadata<HoodieData<WriteStatus>> result = new HoodieWriteMetadata<>();
    List<HoodieWriteStat> stats = new ArrayList<>(sorted.written());
    HoodieData<WriteStatus> statuses =
        table.context().parallelize(stats.stream().map(SparkRewrite::status).toList(), 1);
    if (usedHudi) {
      HoodieClusteringPlan rest =
          HoodieClusteringPlan.newBuilder(plan.content()).setInputGroups(sorted.left()).build();
      result =
          strategy(hudi).performClustering(rest, HoodieSchema.parse(config.getSchema()), plan.id());
    }
    boolean mayHaveMisread =
        usedHudi
            && config.getBooleanOrDefault(ROW_WRITER, true)
            && !schema.isNewest(table.timeline());
    if (usedHudi) {
      stats.addAll(result.getWriteStatuses().map(WriteStatus::getStat).collectAsList());
      statuses = statuses.union(result.getWriteStatuses());
    }
    result.setWriteStatuses(statuses);
    long errors = stats.stream().mapToLong(HoodieWriteStat::getTotalWriteErrors).sum();
    if (errors > 0) {
      throw new HoodieClusteringException(errors + " rows could not be written to the new files");
    }
    result.setWriteStats(stats);
    result.setPartitionToReplaceFileIds(
        CommonClientUtils.getPartitionToReplacedFileIds(plan.content(), result, config));
    hudi.finalizeWrite(table.context(), plan.id(), stats);
    SparkValidatorUtils.runValidators(config, result, table.context(), hudi, plan.id());

    written = true;
    tasks.close(); // The jobs of the commit or the rollback are not to be cancelled.
    return new RewrittenFiles(
        stats,
        result.getPartitionToReplaceFileIds(),
        now -> {
          PlanSchema readers = PlanSchema.at(now, plan.id());
          return readers.misreads(schema)
              || dropsColumn
              || (mayHaveMisread && readers.internal().isPresent());
        });
  }

  /**
   * Hudi's clustering would store Debezium's mark of an unchanged value in place of the value. Its
   * reader takes the prefix off the table's merge properties, and then looks for them with the
   * prefix. So the table gets each with a second prefix, in memory.
   */
  private static void passMergeProperties(HoodieTableConfig table) {
    String prefix = HoodieTableConfig.RECORD_MERGE_PROPERTY_PREFIX;
    Settings.of(table.getProps())
        .under(prefix)
        .forEach(
            (key, value) -> {
              if (!key.startsWith(prefix + prefix)) {
                table.setValue(prefix + key, value);
              }
            });
  }

  /** Refuses an index that clustering cannot keep right. */
  public static void checkIndex(HoodieSparkTable<?> hudi) {
    if (!hudi.getConfig().getIndexClass().isEmpty() && !hudi.getIndex().isImplicitWithStorage()) {
      throw new GivewayException(
          "Option hoodie.index.class names an index outside the table, which cannot follow a plan that is rolled back. Use a simple, bloom or record index.");
    }
  }

  /** Runs the user's pre-commit validators on files that were written without Hudi's handles. */
  public static void validate(HoodieSparkTable<Object> hudi, String plan, RewrittenFiles files) {
    if (!hudi.getConfig().getPreCommitValidators().isEmpty()) {
      HoodieWriteMetadata<HoodieData<WriteStatus>> result = new HoodieWriteMetadata<>();
      result.setWriteStatuses(
          hudi.getContext()
              .parallelize(files.written().stream().map(SparkRewrite::status).toList(), 1));
      result.setWriteStats(files.written());
      result.setPartitionToReplaceFileIds(files.replaced());
      SparkValidatorUtils.runValidators(hudi.getConfig(), result, hudi.getContext(), hudi, plan);
    }
  }

  /** After {@link #write}: whether no group needed Hudi's execution strategy. */
  public boolean sortedByColumn() {
    return written && !usedHudi;
  }

  @Override
  public void cancel() {
    columns.cancel();
    tasks.cancel();
  }

  @Override
  public boolean stop() {
    if (written) {
      return true;
    }
    tasks.cancel();
    return joinSubmitters() && tasks.stop();
  }

  @Override
  public void close() {
    tasks.close();
    SparkReleaseResources.releaseCachedData(
        table.context(), table.config(), table.config().getBasePath(), plan.id());
  }

  @SuppressWarnings("unchecked") // Every Spark execution strategy returns these statuses.
  private ClusteringExecutionStrategy<?, ?, ?, HoodieData<WriteStatus>> strategy(
      HoodieSparkTable<Object> hudi) {
    return (ClusteringExecutionStrategy<?, ?, ?, HoodieData<WriteStatus>>)
        NamedClasses.build(
            table.config().getClusteringExecutionStrategyClass(),
            new Class<?>[] {HoodieTable.class, HoodieEngineContext.class, HoodieWriteConfig.class},
            hudi,
            table.context(),
            table.config());
  }

  /**
   * Hudi submits a plan's groups from a pool of its own, and does not wait for it after a failure.
   * The pool's threads are in the group of the thread that started it.
   */
  private static boolean joinSubmitters() {
    long deadline = GivewayClock.nanos() + PATIENCE.toNanos();
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    try {
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getName().startsWith("clustering-job-group")
            && group.equals(thread.getThreadGroup())) {
          TimeUnit.NANOSECONDS.timedJoin(thread, deadline - GivewayClock.nanos());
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

  /** For pre-commit validators. */
  private static WriteStatus status(HoodieWriteStat file) {
    WriteStatus status = new WriteStatus(false, 0.0);
    status.setStat(file);
    status.setFileId(file.getFileId());
    status.setPartitionPath(file.getPartitionPath());
    status.setTotalRecords(file.getNumWrites());
    return status;
  }
}
