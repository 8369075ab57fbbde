package io.giveway.utilities;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.shim.ScalaCollections;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.streaming.ReportsSinkMetrics;
import org.apache.spark.sql.execution.streaming.StreamingQueryWrapper;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import scala.Function1;
import scala.collection.Iterator;

/**
 * A user's application, which does what a test asks of it, one request after another: as a notebook
 * would. Its argument is the folder of the requests. It knows Giveway only by its options, except
 * that it lowers thresholds and reads their counts.
 */
public final class UserApp {
  /** What to do, such as {@code stream}, on which table, with which input. */
  public record Request(String kind, String table, String input, Map<String, String> options) {}

  static final ObjectMapper JSON = new ObjectMapper();

  private UserApp() {}

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    SparkSession spark = SparkSession.builder().getOrCreate();
    for (int number = 0; ; number++) {
      Path next = folder.resolve(number + ".request");
      while (!Files.exists(next)) {
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
      Map<String, String> reply;
      try {
        reply = run(spark, JSON.readValue(next.toFile(), Request.class));
      } catch (Exception | LinkageError e) { // The test fails on it, and the next one goes on.
        reply = Map.of("failure", ExceptionUtils.getStackTrace(e));
      }
      send(reply, folder.resolve(number + ".reply"));
    }
  }

  static void send(Object message, Path file) throws IOException {
    Files.move(
        Files.write(file.resolveSibling("." + file.getFileName()), JSON.writeValueAsBytes(message)),
        file);
  }

  private static Map<String, String> run(SparkSession spark, Request request) throws Exception {
    switch (request.kind()) {
      case "thresholds":
        return thresholds(spark, new HashMap<>(request.options()));
      case "sql":
        request.options().forEach(spark.conf()::set);
        try {
          return Map.of("rows", spark.sql(request.input()).collectAsList().toString());
        } finally {
          request.options().keySet().forEach(spark.conf()::unset);
        }
      case "write":
        spark
            .read()
            .parquet(request.input())
            .write()
            .format("hudi")
            .options(request.options())
            .mode(SaveMode.Append)
            .save(request.table());
        return Map.of();
      default:
        return stream(spark, request);
    }
  }

  /** Each file of the input is a batch. Returns the sink's metrics. */
  private static Map<String, String> stream(SparkSession spark, Request request) throws Exception {
    StreamingQuery query =
        spark
            .readStream()
            .schema(spark.read().parquet(request.input()).schema())
            .option("maxFilesPerTrigger", 1)
            .parquet(request.input())
            .writeStream()
            .format("hudi")
            .options(request.options())
            .option("checkpointLocation", request.table() + "-checkpoint")
            .trigger(Trigger.AvailableNow())
            .start(request.table());
    query.awaitTermination();
    return ((ReportsSinkMetrics) ((StreamingQueryWrapper) query).streamingQuery().sink()).metrics();
  }

  /**
   * Lowers those thresholds and no others, in the driver and both executors. Returns how often each
   * has been passed, as {@code driver.<key>} and {@code executors.<key>}.
   */
  private static Map<String, String> thresholds(
      SparkSession spark, HashMap<String, String> limits) {
    Function1<Iterator<Integer>, Iterator<String>> inExecutor =
        (Function1<Iterator<Integer>, Iterator<String>> & Serializable)
            unused -> ScalaCollections.seq(lower(limits, "executors.")).iterator();
    List<String> counts = new ArrayList<>(lower(limits, "driver."));
    // The tasks of a barrier stage run at one time, and so each in an executor of its own.
    counts.addAll(
        new JavaSparkContext(spark.sparkContext())
            .parallelize(List.of(0, 1), 2)
            .rdd()
            .barrier()
            .mapPartitions(
                inExecutor, false, scala.reflect.ClassTag$.MODULE$.<String>apply(String.class))
            .toJavaRDD()
            .collect());
    Map<String, String> sums = new TreeMap<>();
    counts.stream()
        .map(count -> count.split("=", 2))
        .forEach(
            count ->
                sums.merge(
                    count[0],
                    count[1],
                    (one, other) -> String.valueOf(Long.parseLong(one) + Long.parseLong(other))));
    return sums;
  }

  private static List<String> lower(Map<String, String> limits, String where) {
    Stream.of(Threshold.values()).map(Threshold::property).forEach(System::clearProperty);
    limits.forEach(System::setProperty);
    return Stream.of(Threshold.values())
        .map(threshold -> where + threshold.key() + "=" + threshold.passes())
        .toList();
  }
}
