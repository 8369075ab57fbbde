package io.giveway.utilities.internal.demo;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.state.PlanHistory;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.utilities.internal.cli.BaseCommand;
import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.demo.Orders.Order;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.apache.spark.sql.streaming.Trigger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Streams upserts into a local table with concurrent clustering, and checks every row. */
@CommandLine.Command(
    name = "demo",
    description =
        "Stream upserts into a local table, watch clustering catch up with them, and check every row.")
public final class Demo extends BaseCommand {
  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description = "A new or empty folder to work in and keep. Default: a temporary one.")
  @Nullable Path dir;

  private final Set<String> shown = new HashSet<>();
  private final long began = System.nanoTime();

  @Override
  public Integer call() throws IOException, StreamingQueryException, TimeoutException {
    Path work = workFolder();
    try (JobSpark spark =
        new JobSpark(
            "giveway-demo",
            Map.of(
                "spark.master", "local[4]",
                "spark.ui.enabled", "false",
                "spark.sql.shuffle.partitions", "2",
                "spark.sql.warehouse.dir", work.resolve("warehouse").toUri().toString(),
                "spark.sql.extensions", ClassNames.HUDI_EXTENSION + "," + ClassNames.EXTENSION))) {
      Orders orders = new Orders(work.resolve("input"));
      String table = "file:" + work.resolve("orders");
      print("Streaming %d batches of upserts into %s".formatted(Orders.BATCHES, table));
      print("Every batch updates every day. Clustering runs concurrently, and catches up.");
      print("");
      StreamingQuery query = start(spark.session(), work, table);
      boolean ended;
      do {
        ended = query.awaitTermination(300);
        show(spark.session(), query, orders, table);
      } while (!ended);
      return check(spark.session(), orders, table);
    } finally {
      if (dir == null) {
        FileUtils.deleteQuietly(work.toFile());
      }
    }
  }

  private Path workFolder() throws IOException {
    if (dir == null) {
      return Files.createTempDirectory("giveway-demo");
    }
    if (Files.exists(dir)
        && !(Files.isDirectory(dir) && FileUtils.isEmptyDirectory(dir.toFile()))) {
      throw new GivewayException(
          "--dir %s exists and is not an empty folder. Name a new or empty folder.".formatted(dir));
    }
    return Files.createDirectories(dir).toRealPath();
  }

  private static StreamingQuery start(SparkSession spark, Path work, String table)
      throws TimeoutException {
    return spark
        .readStream()
        .schema(Orders.SCHEMA)
        .option("maxFilesPerTrigger", 1)
        .json("file:" + work.resolve("input"))
        .writeStream()
        .format("hudi")
        .option("hoodie.clustering.async.enabled", "true")
        .option("hoodie.clustering.updates.strategy", ClassNames.CATCH_UP)
        .option("hoodie.clustering.async.max.commits", "3")
        .option("hoodie.clustering.plan.strategy.sort.columns", "amount")
        .option("hoodie.parquet.small.file.limit", "0")
        .option("hoodie.table.name", "orders")
        .option("hoodie.datasource.write.recordkey.field", "id")
        .option("hoodie.datasource.write.partitionpath.field", "day")
        .option("hoodie.table.ordering.fields", "version")
        .option("checkpointLocation", "file:" + work.resolve("checkpoint"))
        .trigger(Trigger.AvailableNow())
        .start(table);
  }

  private void show(SparkSession spark, StreamingQuery query, Orders orders, String path) {
    for (StreamingQueryProgress progress : query.recentProgress()) {
      if (progress.numInputRows() > 0) {
        printOnce(
            "batch %d committed: %s"
                .formatted(progress.batchId(), orders.summary(progress.batchId())));
      }
    }
    if (!shown.isEmpty()) {
      PlanHistory history = Sessions.table(spark, path).history();
      history.plans().stream()
          .sorted()
          .flatMap(plan -> history.find(plan).stream())
          .forEach(end -> printOnce("  " + end.line()));
    }
  }

  private void printOnce(String line) {
    if (shown.add(line)) {
      print("%4d s  %s".formatted(Duration.ofNanos(System.nanoTime() - began).toSeconds(), line));
    }
  }

  private int check(SparkSession spark, Orders orders, String table) {
    List<Row> stored =
        spark
            .read()
            .format("hudi")
            .load(table)
            .select("id", "day", "amount", "version")
            .collectAsList();
    Set<Order> missing = new HashSet<>(orders.latest());
    long unexpected =
        stored.stream()
            .map(row -> new Order(row.getLong(0), row.getString(1), row.getLong(2), row.getLong(3)))
            .filter(order -> !missing.remove(order))
            .count();
    print("");
    if (missing.isEmpty() && unexpected == 0) {
      print(
          "OK: the table holds exactly the latest version of all %d input rows."
              .formatted(stored.size()));
      return Launch.OK;
    }
    print(
        "WRONG: %d rows are missing, and %d are stale or repeated."
            .formatted(missing.size(), unexpected));
    return Launch.FAILED;
  }
}
