package io.giveway.bench;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.utilities.internal.RootCommand;
import io.giveway.utilities.internal.cli.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Measures how fast the streamer reads, and the cost of streaming several tables in one job. */
final class StreamerProbes {
  private static final String COLUMNS = "id STRING, n LONG, amount DOUBLE, day STRING, note STRING";
  private static final long TEXT_BYTES = 100_000_000;

  private StreamerProbes() {}

  /** A dry run reads, converts, checks and keeps each row, and writes none. */
  static String reading(Path folder) throws IOException {
    SparkSession spark = spark();
    StringBuilder report = new StringBuilder();
    Path schema =
        Files.writeString(
            folder.resolve("schema.avsc"),
            org.apache.avro.SchemaBuilder.record("r")
                .fields()
                .requiredString("id")
                .optionalLong("n")
                .optionalDouble("amount")
                .optionalString("day")
                .optionalString("note")
                .endRecord()
                .toString());
    for (String format : List.of("csv", "json")) {
      String input = "file:" + folder.resolve(format);
      write(spark, TEXT_BYTES / (format.equals("csv") ? 90 : 132), format, input);
      List<String> call =
          List.of(
              "stream",
              "--dry-run",
              "--source-class",
              format,
              "--op",
              "insert",
              "--target-base-path",
              "file:" + folder.resolve("table"),
              "--hoodie-conf",
              "hoodie.streamer.source.dfs.root=" + input);
      double[] seconds =
          medians(
              () ->
                  spark
                      .read()
                      .format(format)
                      .option("header", "true")
                      .schema(COLUMNS)
                      .load(input)
                      .write()
                      .format("noop")
                      .mode("append")
                      .save(),
              () ->
                  run(
                      call,
                      "--schemaprovider-class",
                      "file",
                      "--hoodie-conf",
                      "hoodie.streamer.schemaprovider.source.schema.file=file:" + schema),
              () -> run(call));
      report
          .append(
              Probe.compare(
                  "Reading " + format + ", s", "by Spark", seconds[0], "with a schema", seconds[1]))
          .append(
              Probe.compare(
                  "Reading " + format + ", s", "by Spark", seconds[0], "inferring it", seconds[2]));
    }
    return report.toString();
  }

  /** Runs the steps in turn, eight times. Returns each step's median after three warm-up runs. */
  static double[] medians(Runnable... steps) {
    double[][] seconds = new double[steps.length][8];
    for (int turn = 0; turn < 8; turn++) {
      for (int step = 0; step < steps.length; step++) {
        seconds[step][turn] = seconds(steps[step]);
      }
    }
    return Stream.of(seconds)
        .mapToDouble(times -> Arrays.stream(times, 3, 8).sorted().toArray()[2])
        .toArray();
  }

  static String tables(Path folder) throws IOException, InterruptedException, ExecutionException {
    spark();
    double[] seconds = new double[3];
    double[] heap = new double[3];
    int[] counts = {2, 1, 10};
    for (int i = 0; i < counts.length; i++) {
      Path job = Files.createDirectories(folder.resolve("job" + i));
      Path input = Files.createDirectories(job.resolve("input"));
      Files.write(
          input.resolve("a.json"),
          IntStream.range(0, 1000).mapToObj("{\"id\":%d}"::formatted).toList());
      List<String> names = IntStream.range(0, counts[i]).mapToObj(table -> "t" + table).toList();
      for (String name : names) {
        Files.writeString(
            job.resolve("default_" + name + "_config.properties"),
            "hoodie.datasource.write.recordkey.field=id\nhoodie.streamer.source.dfs.root=file:"
                + input);
      }
      int at = i;
      heap[i] =
          Probe.liveHeap(
              () ->
                  seconds[at] =
                      seconds(
                          () ->
                              run(
                                  List.of(
                                      "stream-tables",
                                      "--config-folder",
                                      "file:" + job,
                                      "--base-path-prefix",
                                      "file:" + job,
                                      "--hoodie-conf",
                                      "hoodie.streamer.ingestion.tablesToBeIngested="
                                          + String.join(",", names)))));
    }
    return Probe.compare("First rounds, s", "of one table", seconds[1], "of ten", seconds[2])
        + Probe.compare("Their live heap, MB", "of one table", heap[1], "of ten", heap[2]);
  }

  static SparkSession spark() {
    return Trial.spark(
        Map.of("spark.sql.extensions", ClassNames.HUDI_EXTENSION + "," + ClassNames.EXTENSION));
  }

  static void run(List<String> call, String... more) {
    int code =
        Launch.parser(new RootCommand())
            .execute(Stream.concat(call.stream(), Stream.of(more)).toArray(String[]::new));
    if (code != Launch.OK) {
      throw new IllegalStateException("The streamer has exited with " + code);
    }
  }

  private static double seconds(Runnable work) {
    long began = System.nanoTime();
    work.run();
    return (System.nanoTime() - began) / 1e9;
  }

  private static void write(SparkSession spark, long rows, String format, String input) {
    spark
        .range(0, rows, 1, 8)
        .selectExpr(
            "concat('k', id) AS id",
            "id * 7 AS n",
            "id / 4 AS amount",
            "string(date_add('2026-01-01', int(id % 365))) AS day",
            "concat(md5(string(id)), ' and some more words') AS note")
        .write()
        .format(format)
        .option("header", "true")
        .save(input);
  }
}
