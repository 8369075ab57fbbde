package io.giveway.bench;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Timeline;
import io.giveway.spark.internal.session.Sessions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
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

/** A copy-on-write Hudi table with Hudi's defaults, under the stock sink or Giveway's. */
final class HudiFormat implements Format {
  private static final Duration SETTLED = Duration.ofSeconds(15);

  private final Contender contender;
  private final String path;

  HudiFormat(Contender contender, Path folder) {
    this.contender = contender;
    this.path = "file:" + folder.resolve("table");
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
    return stream.format("hudi").options(options()).options(contender.hudiOptions()).start(path);
  }

  @Override
  public void awaitQuiet(SparkSession spark) throws InterruptedException {
    if (!contender.hudiOptions().containsKey(Options.ASYNC.key())) {
      return;
    }
    if (contender.isGiveway()) {
      TimeUnit.MILLISECONDS.sleep(Settings.of(options()).get(Options.QUIET).toMillis());
    }
    Instant busy = Instant.now();
    Instant giveUp = busy.plus(Duration.ofMinutes(10));
    while (Instant.now().isBefore(busy.plus(SETTLED)) && busy.isBefore(giveUp)) {
      TimeUnit.MILLISECONDS.sleep(500);
      if (!table(spark).timeline().plans().isEmpty()) {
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
    GuardedTable table = table(spark);
    Timeline now = table.timeline();
    return table.slices(now, table.partitions(now)).size();
  }

  /** Each write that fails leaves an instant, which is rolled back. */
  @Override
  public long failedWrites(SparkSession spark) {
    HoodieActiveTimeline timeline = table(spark).timeline().metaClient().getActiveTimeline();
    long failed = 0;
    for (HoodieInstant rollback :
        timeline.getRollbackTimeline().filterCompletedInstants().getInstants()) {
      try {
        failed +=
            timeline.readRollbackMetadata(rollback).getInstantsRollback().stream()
                .filter(target -> target.getAction().equals(HoodieTimeline.COMMIT_ACTION))
                .count();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return failed;
  }

  private GuardedTable table(SparkSession spark) {
    return GuardedTable.open(
        Sessions.context(spark), TableSetup.ofReader(path, Sessions.hadoop(spark), Map.of()));
  }

  private static Map<String, String> options() {
    return Map.of(
        "hoodie.table.name", "orders",
        "hoodie.datasource.write.recordkey.field", "id",
        "hoodie.datasource.write.partitionpath.field", "day",
        "hoodie.table.ordering.fields", "version",
        "hoodie.parquet.small.file.limit", "0",
        "hoodie.embed.timeline.server", "false",
        "hoodie.clustering.plan.strategy.sort.columns", "customer",
        "hoodie.clustering.inline.max.commits", String.valueOf(CLUSTER_EVERY),
        "hoodie.clustering.async.max.commits", String.valueOf(CLUSTER_EVERY),
        "hoodie.datasource.write.streaming.retry.count", "10");
  }
}
