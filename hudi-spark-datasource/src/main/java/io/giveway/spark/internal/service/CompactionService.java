package io.giveway.spark.internal.service;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.protocol.Reaper;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.adapter.HudiActions;
import io.giveway.table.internal.adapter.smallbatch.ServiceClient;
import io.giveway.table.internal.shim.JobPriority;
import io.giveway.table.internal.shim.Tasks;
import java.util.function.BooleanSupplier;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.CompactionUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.action.HoodieWriteMetadata;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stream's compaction of a merge-on-read table. Hudi retries an interrupted compaction. */
public final class CompactionService {
  private static final Logger LOG = LoggerFactory.getLogger(CompactionService.class);

  private final HoodieEngineContext context;

  private final TableSetup setup;
  private final BooleanSupplier aborted;
  private final Counters counters;
  private final BackgroundWorker worker;
  private volatile Tasks tasks = new Tasks() {};
  private boolean wanted;

  public CompactionService(
      SparkSession spark, TableSetup setup, BooleanSupplier aborted, Counters counters) {
    this.context = Sessions.context(spark, setup.path());

    this.setup = setup;
    this.aborted = aborted;
    this.counters = counters;
    this.worker =
        new BackgroundWorker(
            spark, setup.path(), "giveway-compaction", JobPriority.COMPACTION_POOL);
    this.wanted =
        setup.settings().get(StreamOptions.ASYNC_COMPACTION)
            && !setup.settings().get(StreamOptions.NO_COMPACTION);
  }

  /** Schedules between two batches: in table version 6 a compaction fails an older write. */
  public void afterBatch() {
    if (!wanted || !worker.isIdle()) {
      return;
    }
    try {
      GuardedTable table = GuardedTable.open(context, setup);
      HoodieWriteConfig config = table.config();
      wanted =
          config.getTableType() == HoodieTableType.MERGE_ON_READ
              && config.areTableServicesEnabled()
              && !config.inlineCompactionEnabled();
      if (wanted) {
        table.locked(
            now -> {
              HudiActions.scheduleCompaction(table.hudi(now));
              return true;
            });
        worker.start(() -> compactPending(table));
      }
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      failed(e);
    }
  }

  public void finish() {
    worker.await(aborted);
  }

  public void close() {
    finish();
    tasks.cancel();
    worker.close();
  }

  private void compactPending(GuardedTable table) {
    try (Tasks followed = Tasks.follow(context, setup.path());
        SparkRDDWriteClient<Object> client = new ServiceClient(context, table.config())) {
      tasks = followed;

      for (HoodieInstant pending :
          CompactionUtils.getPendingCompactionInstantTimes(table.timeline().metaClient())) {
        if (!aborted.getAsBoolean()) {
          compact(table, client, pending, followed);
        }
      }
    } catch (Throwable e) { // An Error too, such as for a class that is missing.
      failed(e);
    }
  }

  /** Compacts one instant. A retry reuses the instant, so no task may outlive a failed attempt. */
  private static void compact(
      GuardedTable table, SparkRDDWriteClient<Object> client, HoodieInstant pending, Tasks tasks) {
    String time = pending.requestedTime();
    HoodieWriteMetadata<JavaRDD<WriteStatus>> written = null;
    try {
      written = client.compact(time, false);
      if (pending.isInflight()) {
        new Reaper(table).reap(); // The earlier attempt's rollback must be gone before the commit.
      }
      client.commitCompaction(time, written, Option.empty());
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      tasks.stop();
      if (written != null) {
        new Rollbacks(table).forgetWrite(time); // Its heartbeat would block the next attempt.
      }
      throw e;
    }
  }

  private void failed(Throwable e) {
    if (!aborted.getAsBoolean()) {
      counters.add(Counters.Counter.COMPACTIONS_FAILED);
      LOG.warn("Compaction of {} failed, and is tried again after the next batch", setup.path(), e);
    }
  }
}
