package io.giveway.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.giveway.clustering.internal.Scala;
import io.giveway.utilities.internal.cli.JobSpark;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryProgress;

/**
 * One contender on one workload, in a JVM of its own. Arguments: the workload, the folder of its
 * batches, and then the contender and its folder. Without these two it writes the batches.
 */
public final class Trial {
  static final String RESULT = "result.json";

  private Trial() {}

  public static void main(String[] args) throws Exception {
    Workload workload = Workload.valueOf(args[0]);
    Path batches = Path.of(args[1]);
    if (args.length == 2) {
      try (JobSpark spark = spark(Map.of())) {
        workload.writeBatches(spark.session(), batches);
      }
      return;
    }
    Contender contender = Contender.valueOf(args[2]);
    Path folder = Path.of(args[3]);
    Format format = contender.format(folder);
    Result result =
        run(spark(format.sparkConf()).session(), workload, batches, contender, format, folder);
    new ObjectMapper().writeValue(folder.resolve(RESULT).toFile(), result);
    Runtime.getRuntime().halt(0); // The stock sink's threads would keep the JVM alive.
  }

  static JobSpark spark(Map<String, String> more) {
    String cores = String.valueOf(Runtime.getRuntime().availableProcessors());
    Map<String, String> conf = new HashMap<>(more);
    conf.put("spark.sql.shuffle.partitions", cores);
    conf.put("spark.hadoop.fs.file.impl", PlainDisk.class.getName());
    return new JobSpark("giveway-bench", conf);
  }

  private static Result run(
      SparkSession spark,
      Workload workload,
      Path batches,
      Contender contender,
      Format format,
      Path folder)
      throws TimeoutException, InterruptedException, ExecutionException {
    format.load(spark, workload.loaded(spark));
    Result.Scan before = scan(format.read(spark));
    Instant began = Instant.now();
    StreamingQuery query =
        format.start(
            spark,
            spark
                .readStream()
                .schema(Workload.SCHEMA)
                .option("maxFilesPerTrigger", 1)
                .parquet(batches.toString())
                .writeStream()
                .option("checkpointLocation", folder.resolve("checkpoint").toString()));
    query.processAllAvailable();
    double total = seconds(began, Instant.now());
    long filesAtEnd = format.files(spark);
    List<StreamingQueryProgress> progress =
        Stream.of(query.recentProgress())
            .filter(one -> one.durationMs().containsKey("addBatch"))
            .toList();
    double[] starts =
        progress.stream()
            .mapToDouble(one -> seconds(began, Instant.parse(one.timestamp())))
            .toArray();
    format.awaitQuiet(spark);
    return new Result(
        workload,
        contender,
        total,
        IntStream.range(0, progress.size())
            .mapToObj(
                i ->
                    new Result.Batch(
                        starts[i], (i + 1 < starts.length ? starts[i + 1] : total) - starts[i]))
            .toList(),
        format.failedWrites(spark),
        workload.wrongRows(spark, batches, format.read(spark)),
        filesAtEnd,
        format.files(spark),
        progress.get(progress.size() - 1).sink().metrics(),
        before,
        scan(format.read(spark)));
  }

  /** The best of three, so that the first does not pay for the JVM's warm-up. */
  private static Result.Scan scan(Dataset<Row> table) {
    List<Result.Scan> scans = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Instant began = Instant.now();
      Dataset<Row> filtered = table.where("customer BETWEEN 5000 AND 5099");
      filtered.collectAsList();
      long files =
          Scala.list(filtered.queryExecution().executedPlan().collectLeaves()).stream()
              .flatMap(leaf -> Scala.optional(leaf.metrics().get("numFiles")).stream())
              .mapToLong(metric -> metric.value())
              .sum();
      scans.add(new Result.Scan(files, seconds(began, Instant.now())));
    }
    return Collections.min(scans, Comparator.comparing(Result.Scan::time));
  }

  private static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toMillis() / 1000.0;
  }
}
