package io.giveway.bench;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.timeline.Timeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.jspecify.annotations.Nullable;

/** A Hudi table with Hudi's defaults, written by stock Hudi's sink or by Giveway's. */
final class HudiBenchTable implements BenchTable {
  static final String NAME = "/orders";

  private static final Duration SETTLED = Duration.ofSeconds(15);
  private static final String STRATEGY_OPTION = "hoodie.clustering.updates.strategy";

  private final Contender contender;
  private final String path;
  private final Workload workload;
  private @Nullable Process job;

  HudiBenchTable(Contender contender, String folder, Workload workload) {
    this.contender = contender;
    this.path = folder + NAME;
    this.workload = workload;
  }

  @Override
  public Map<String, String> sparkConf() {
    return Map.of(
        "spark.sql.extensions",
        ClassNames.HUDI_EXTENSION + (contender.isGiveway() ? "," + ClassNames.EXTENSION : ""));
  }

  @Override
  public void load(SparkSession spark, Dataset<Row> rows) {
    rows.write()
        .format("hudi")
        .options(options())
        .option("hoodie.datasource.write.operation", "bulk_insert")
        .mode(SaveMode.Append)
        .save(path);
  }

  @Override
  public StreamingQuery start(SparkSession spark, DataStreamWriter<Row> stream)
      throws TimeoutException {
    return stream.format("hudi").options(options()).options(streamOptions()).start(path);
  }

  @Override
  public void prepare() throws IOException {
    if (contender == Contender.GIVEWAY_CATCH_UP_JOB) {
      Map<String, String> options =
          new HashMap<>(Settings.of(options()).under("hoodie.clustering.", "hoodie.embed."));
      options.putAll(contender.hudiOptions());
      job = JobLoop.start(path, options);
    }
  }

  @Override
  public void stop(SparkSession spark) throws TimeoutException, InterruptedException {
    BenchTable.super.stop(spark);
    if (job != null) {
      awaitNoPlans(spark);
      job.destroyForcibly().waitFor();
    }
  }

  @Override
  public void rehearseClustering(SparkSession spark, Dataset<Row> rows) {
    BenchTable other = new HudiBenchTable(contender, path + "-rehearsal", workload);
    other.load(spark, rows);
    other.cluster(spark);
  }

  @Override
  public void cluster(SparkSession spark) {
    if (contender.isGiveway()) {
      spark.conf().set(STRATEGY_OPTION, ClassNames.STRATEGY);
    }
    spark.conf().set("hoodie.embed.timeline.server", "false");
    spark
        .sql("CALL run_clustering(path => '%s', order => 'customer')".formatted(path))
        .collectAsList();
  }

  @Override
  public void awaitQuiet(SparkSession spark) throws InterruptedException {
    if (!streamOptions().containsKey(Options.ASYNC.key()) && job == null) {
      return;
    }
    if (contender.isGiveway()) {
      TimeUnit.MILLISECONDS.sleep(Settings.of(options()).get(Options.QUIET).toMillis());
    }
    awaitNoPlans(spark);
  }

  private void awaitNoPlans(SparkSession spark) throws InterruptedException {
    Instant busy = Instant.now();
    Instant giveUp = busy.plus(Duration.ofMinutes(10));
    while (Instant.now().isBefore(busy.plus(SETTLED)) && busy.isBefore(giveUp)) {
      TimeUnit.MILLISECONDS.sleep(500);
      if (!Sessions.table(spark, path).timeline().plans().isEmpty()) {
        busy = Instant.now();
      }
    }
  }

  @Override
  public Dataset<Row> read(SparkSession spark) {
    return spark.read().format("hudi").load(path);
  }

  @Override
  public long files(SparkSession spark) {
    GuardedTable table = Sessions.table(spark, path);
    Timeline now = table.timeline();
    return table.slices(now, table.partitions(now)).size();
  }

  /** Each write that fails leaves an instant, which is rolled back. */
  @Override
  public long failedWrites(SparkSession spark) {
    HoodieActiveTimeline timeline =
        Sessions.table(spark, path).timeline().metaClient().getActiveTimeline();
    String action =
        contender.mergesOnRead()
            ? HoodieTimeline.DELTA_COMMIT_ACTION
            : HoodieTimeline.COMMIT_ACTION;
    long failed = 0;
    for (HoodieInstant rollback :
        timeline.getRollbackTimeline().filterCompletedInstants().getInstants()) {
      try {
        failed +=
            timeline.readRollbackMetadata(rollback).getInstantsRollback().stream()
                .filter(target -> target.getAction().equals(action))
                .count();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return failed;
  }

  private Map<String, String> streamOptions() {
    Map<String, String> options = new HashMap<>(contender.hudiOptions());
    if (!workload.isClustered()) {
      options.keySet().removeAll(List.of(Options.ASYNC.key(), "hoodie.clustering.inline"));
    }
    return options;
  }

  private Map<String, String> options() {
    Map<String, String> options =
        new HashMap<>(
            Map.of(
                "hoodie.table.name", "orders",
                "hoodie.datasource.write.recordkey.field", "id",
                "hoodie.datasource.write.partitionpath.field", "day",
                "hoodie.table.ordering.fields", "version"));
    if (contender.isGiveway()) {
      options.put(STRATEGY_OPTION, ClassNames.STRATEGY);
    }
    if (contender.isGiveway() && workload == Workload.RECENT_S3) {
      options.put(
          TableOptions.LOCK.key(), "org.apache.hudi.client.transaction.lock.InProcessLockProvider");
    }
    if (contender.mergesOnRead()) {
      options.put("hoodie.datasource.write.table.type", "MERGE_ON_READ");
    }
    if (workload.isClustered()) {
      options.putAll(
          Map.of(
              "hoodie.parquet.small.file.limit", "0",
              "hoodie.embed.timeline.server", "false",
              "hoodie.clustering.plan.strategy.sort.columns", "customer",
              "hoodie.clustering.inline.max.commits", String.valueOf(CLUSTER_EVERY),
              "hoodie.clustering.async.max.commits", String.valueOf(CLUSTER_EVERY),
              "hoodie.datasource.write.streaming.retry.count", "10"));
    }
    return options;
  }
}
