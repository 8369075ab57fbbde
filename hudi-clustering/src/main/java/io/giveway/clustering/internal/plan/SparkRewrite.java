package io.giveway.clustering.internal.plan;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.direct.DirectClient;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.clustering.internal.table.Tasks;
import io.giveway.clustering.internal.table.Timeline;
import io.giveway.clustering.internal.table.WriterLog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.utils.SparkValidatorUtils;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.common.util.ReflectionUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieClusteringException;
import org.apache.hudi.internal.schema.utils.SerDeHelper;
import org.apache.hudi.table.HoodieSparkTable;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.action.HoodieWriteMetadata;
import org.apache.hudi.table.action.cluster.strategy.ClusteringExecutionStrategy;
import org.apache.hudi.util.CommonClientUtils;

/**
 * Runs a plan with the user's execution strategy. It stands in for Hudi's {@code cluster()}, which
 * starts the instant outside the lock and commits without a pause in which to wait for writes.
 */
final class SparkRewrite implements Rewrite {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Opens the commit steps that Hudi keeps for subclasses. */
  @SuppressWarnings("unchecked") // Inherited from Hudi's raw createTable.
  private static final class Client extends DirectClient {
    private static final long serialVersionUID = 1L;

    Client(GuardedTable table) {
      super(table.context(), table.config());
    }

    void prepare(HoodieSparkTable<Object> hudi, String plan, HoodieCommitMetadata metadata) {
      mergeRollingMetadata(hudi, metadata);
      writeTableMetadata(hudi, plan, metadata);
    }
  }

  private final GuardedTable table;
  private final Plan plan;
  private final Client client;
  private final Tasks tasks;
  private final BiConsumer<Plan, Runnable> around;
  private boolean written;
  private final long started = System.currentTimeMillis();
  private final HoodieReplaceCommitMetadata metadata = new HoodieReplaceCommitMetadata();

  SparkRewrite(GuardedTable table, Plan plan, BiConsumer<Plan, Runnable> around) {
    this.around = around;
    this.table = withLatestSchema(table);
    this.plan = plan;
    this.client = new Client(this.table);
    this.tasks = Tasks.follow(table.context());
  }

  @Override
  public void write() {
    around.accept(plan, this::writeFiles);
  }

  private void writeFiles() {
    HoodieWriteConfig config = table.config();
    HoodieSparkTable<Object> hudi = table.hudi(table.timeline());
    if (!config.getIndexClass().isEmpty() && !hudi.getIndex().isImplicitWithStorage()) {
      throw new GivewayException(
          "Option hoodie.index.class names an index outside the table, which cannot follow a plan that is rolled back. Use a simple, bloom or record index.");
    }

    HoodieWriteMetadata<HoodieData<WriteStatus>> result =
        strategy(hudi)
            .performClustering(plan.content(), HoodieSchema.parse(config.getSchema()), plan.id());
    List<HoodieWriteStat> stats =
        result.getWriteStatuses().map(WriteStatus::getStat).collectAsList();
    long errors = stats.stream().mapToLong(HoodieWriteStat::getTotalWriteErrors).sum();
    if (errors > 0) {
      throw new HoodieClusteringException(errors + " rows could not be written to the new files");
    }
    result.setWriteStats(stats);
    result.setPartitionToReplaceFileIds(
        CommonClientUtils.getPartitionToReplacedFileIds(plan.content(), result, config));
    hudi.finalizeWrite(table.context(), plan.id(), stats);
    SparkValidatorUtils.runValidators(config, result, table.context(), hudi, plan.id());

    stats.forEach(stat -> metadata.addWriteStat(stat.getPartitionPath(), stat));
    metadata.setPartitionToReplaceFileIds(result.getPartitionToReplaceFileIds());
    metadata.setOperationType(WriteOperationType.CLUSTER);
    written = true;
    tasks.close(); // The jobs of the commit or the rollback are not to be cancelled.
  }

  @Override
  public void cancel() {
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
  public void commit(Timeline now) {
    HoodieSparkTable<Object> hudi = table.hudi(now);
    HoodieTableMetaClient metaClient = now.metaClient();
    // Readers take the table's schema from the youngest instant, and an older write may have
    // changed it since the rewrite began.
    metadata.addMetadata(HoodieCommitMetadata.SCHEMA_KEY, schema(metaClient));
    carryPosition(now);
    client.prepare(hudi, plan.id(), metadata);
    Step.PLAN_INDEXED.reach(plan.id());
    table.confirmLock();
    ClusteringUtils.transitionClusteringOrReplaceInflightToComplete(
        false,
        now.find(plan.id()).orElseThrow(),
        metadata,
        metaClient.getActiveTimeline(),
        done ->
            metaClient
                .getTableFormat()
                .commit(metadata, done, table.context(), metaClient, hudi.getViewManager()));
    client
        .getMetrics()
        .updateCommitMetrics(
            started,
            System.currentTimeMillis() - started,
            metadata,
            HoodieTimeline.CLUSTERING_ACTION);
  }

  @Override
  public void close() {
    tasks.close();
    client.releaseResources(plan.id());
    client.close();
  }

  /** Hudi's streamer looks for its position on the active timeline, which plans alone can fill. */
  private void carryPosition(Timeline now) {
    Map<String, String> state = table.writerLog(WriterLog.STREAMER).copy(now).orElse(Map.of());
    if (!state.isEmpty()) {
      Function<Map<String, String>, Map<String, String>> position =
          all -> Settings.of(all).under("streamer.checkpoint.", "deltastreamer.checkpoint.");
      position
          .apply(WriterLog.newest(now, write -> !position.apply(write).isEmpty()).orElse(state))
          .forEach(metadata::addMetadata);
    }
  }

  /** Execution strategies read files by the schemas in their configuration: no column may lack. */
  private static GuardedTable withLatestSchema(GuardedTable table) {
    HoodieTableMetaClient metaClient = table.timeline().metaClient();
    HoodieWriteConfig config =
        HoodieWriteConfig.newBuilder()
            .withProperties(table.config().getProps())
            .withSchema(schema(metaClient))
            .build();
    new TableSchemaResolver(metaClient)
        .getTableInternalSchemaFromCommitMetadata()
        .ifPresent(
            renames -> {
              config.setSchemaEvolutionEnable(true);
              config.setInternalSchemaString(SerDeHelper.toJson(renames));
            });
    return new GuardedTable(table.context(), config);
  }

  private static String schema(HoodieTableMetaClient metaClient) {
    return new TableSchemaResolver(metaClient).getTableSchemaIfPresent(false).get().toString();
  }

  @SuppressWarnings("unchecked") // Every Spark execution strategy returns these statuses.
  private ClusteringExecutionStrategy<?, ?, ?, HoodieData<WriteStatus>> strategy(
      HoodieSparkTable<Object> hudi) {
    return (ClusteringExecutionStrategy<?, ?, ?, HoodieData<WriteStatus>>)
        ReflectionUtils.loadClass(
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
    long deadline = System.nanoTime() + PATIENCE.toNanos();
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
}
