package io.giveway.bench;

import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.Threads;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A peer's table: {@code MERGE} in a retry loop, beside the peer's own sorted rewrite. */
final class MergeFormat implements Format {
  private static final Logger LOG = LoggerFactory.getLogger(MergeFormat.class);
  private static final int MOST_TRIES = 10;

  private final String provider;
  private final Map<String, String> conf;
  private final String rewrite;
  private final AtomicLong failed = new AtomicLong();
  private final ExecutorService beside =
      Executors.newSingleThreadExecutor(Threads.daemons("rewrite"));
  private volatile Future<?> rewriting = CompletableFuture.completedFuture(null);

  private MergeFormat(String provider, Map<String, String> conf, String rewrite) {
    this.provider = provider;
    this.conf = conf;
    this.rewrite = rewrite;
  }

  static Format delta(Path folder) {
    return new MergeFormat(
        "delta",
        Map.of(
            "spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.databricks.delta.snapshotPartitions", "2",
            "spark.sql.warehouse.dir", folder.resolve("table").toString()),
        "OPTIMIZE default.orders ZORDER BY (customer)");
  }

  static Format iceberg(Path folder) {
    return new MergeFormat(
        "iceberg",
        Map.of(
            "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
            "spark.sql.catalog.peer", "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.peer.type", "hadoop",
            "spark.sql.catalog.peer.warehouse", folder.resolve("table").toString(),
            "spark.sql.defaultCatalog", "peer"),
        "CALL peer.system.rewrite_data_files(table => 'default.orders', strategy => 'sort', sort_order => 'customer')");
  }

  @Override
  public Map<String, String> sparkConf() {
    return conf;
  }

  @Override
  public void load(SparkSession spark, Dataset<Row> rows) {
    rows.write()
        .format(provider)
        .partitionBy("day")
        .option("distribution-mode", "none")
        .saveAsTable("default.orders");
  }

  @Override
  public StreamingQuery start(SparkSession spark, DataStreamWriter<Row> stream)
      throws TimeoutException {
    VoidFunction2<Dataset<Row>, Long> batch =
        (rows, number) -> {
          merge(rows);
          if ((number + 1) % CLUSTER_EVERY == 0 && rewriting.isDone()) {
            rewriting = beside.submit(() -> rewrite(spark));
          }
        };
    return stream.foreachBatch(batch).start();
  }

  @Override
  public void awaitQuiet(SparkSession spark) throws InterruptedException, ExecutionException {
    rewriting.get();
  }

  @Override
  public Dataset<Row> read(SparkSession spark) {
    spark.catalog().refreshTable("default.orders");
    return spark.table("default.orders");
  }

  @Override
  public long files(SparkSession spark) {
    return read(spark).select(functions.input_file_name()).distinct().count();
  }

  @Override
  public long failedWrites(SparkSession spark) {
    return failed.get();
  }

  private void merge(Dataset<Row> rows) {
    rows.createOrReplaceTempView("batch");
    for (int tries = 1; ; tries++) {
      try {
        rows.sparkSession()
            .sql(
                "MERGE INTO default.orders t USING batch s ON t.id = s.id AND t.day = s.day"
                    + " WHEN MATCHED AND s.version > t.version THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
        return;
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        failed.incrementAndGet();
        if (tries == MOST_TRIES) {
          throw e;
        }
        rows.sparkSession().catalog().refreshTable("default.orders");
      }
    }
  }

  private void rewrite(SparkSession spark) {
    try {
      spark.sparkContext().setLocalProperties(new Properties());
      spark.catalog().refreshTable("default.orders");
      spark.sql(rewrite);
    } catch (Exception e) {
      LOG.warn("The rewrite lost to a merge: {}", Failures.describe(e));
    }
  }
}
