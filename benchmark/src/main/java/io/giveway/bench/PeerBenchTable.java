package io.giveway.bench;

import io.giveway.table.internal.util.Failures;
import io.giveway.table.internal.util.Threads;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Delta or Iceberg table: {@code MERGE} in a retry loop, with a concurrent sorted rewrite. */
final class PeerBenchTable implements BenchTable {
  private static final Logger LOG = LoggerFactory.getLogger(PeerBenchTable.class);
  private static final int MAX_TRIES = 10;

  private final Peer peer;
  private final Workload workload;
  private final AtomicLong failed = new AtomicLong();
  private final ExecutorService beside =
      Executors.newSingleThreadExecutor(Threads.daemons("rewrite"));
  private volatile Future<?> rewriting = CompletableFuture.completedFuture(null);

  PeerBenchTable(Peer peer, Workload workload) {
    this.peer = peer;
    this.workload = workload;
  }

  /** Hash joins spare a merge the sorting of the rows that it copies. */
  @Override
  public Map<String, String> sparkConf() {
    Map<String, String> conf = new HashMap<>(peer.conf());
    conf.put("spark.sql.join.preferSortMergeJoin", "false");
    conf.put("spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold", "64m");
    return conf;
  }

  @Override
  public void load(SparkSession spark, Dataset<Row> rows) {
    create("default.orders", rows);
  }

  @Override
  public void rehearseClustering(SparkSession spark, Dataset<Row> rows) {
    create("default.rehearsal", rows);
    spark.sql(peer.rewrite().replace("TABLE", "default.rehearsal"));
  }

  @Override
  public void cluster(SparkSession spark) {
    spark.catalog().refreshTable("default.orders");
    spark.sql(peer.rewrite().replace("TABLE", "default.orders"));
  }

  @Override
  public StreamingQuery start(SparkSession spark, DataStreamWriter<Row> stream)
      throws TimeoutException {
    VoidFunction2<Dataset<Row>, Long> batch =
        (rows, number) -> {
          merge(rows);
          if (workload.isClustered() && (number + 1) % CLUSTER_EVERY == 0 && rewriting.isDone()) {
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

  private void create(String name, Dataset<Row> rows) {
    rows.createOrReplaceTempView("loaded");
    String properties =
        peer.properties().entrySet().stream()
            .map(entry -> "'%s' = '%s'".formatted(entry.getKey(), entry.getValue()))
            .collect(Collectors.joining(", "));
    rows.sparkSession()
        .sql(
            "CREATE TABLE %s USING %s PARTITIONED BY (day) TBLPROPERTIES (%s) AS SELECT * FROM loaded"
                .formatted(name, peer.provider(), properties));
  }

  /** Returns a condition on the batch's partitions, so that the merge reads no other partition. */
  private String pruning(Dataset<Row> rows) {
    if (!workload.isClustered() || workload == Workload.UNIFORM) {
      return "";
    }
    return rows.select("day").collectAsList().stream()
        .map(row -> row.getString(0))
        .distinct()
        .collect(Collectors.joining("', '", " AND t.day IN ('", "')"));
  }

  private void merge(Dataset<Row> rows) {
    rows.createOrReplaceTempView("batch");
    String pruning = pruning(rows);
    for (int tries = 1; ; tries++) {
      try {
        rows.sparkSession()
            .sql(
                "MERGE INTO default.orders t USING batch s ON t.id = s.id AND t.day = s.day"
                    + pruning
                    + " WHEN MATCHED AND s.version > t.version THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
        return;
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        failed.incrementAndGet();
        if (tries == MAX_TRIES) {
          throw e;
        }
        rows.sparkSession().catalog().refreshTable("default.orders");
      }
    }
  }

  private void rewrite(SparkSession spark) {
    try {
      spark.sparkContext().setLocalProperties(new Properties());
      cluster(spark);
    } catch (Exception e) {
      LOG.warn("The rewrite lost to a merge: {}", Failures.describe(e));
    }
  }
}
