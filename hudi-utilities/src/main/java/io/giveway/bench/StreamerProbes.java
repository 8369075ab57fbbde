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

/** What the streamer's reading costs, and its tables. */
final class StreamerProbes {
  private static final String COLUMNS = "id STRING, n LONG, amount DOUBLE, day STRING, note STRING";
  private static final long TEXT_BYTES = 100_000_000;
  private static final long CHAIN_ROWS = 1_000_000;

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

  /**
   * Each round changes 10,000 rows all over a table of a million: it deletes a tenth, and adds a
   * tenth.
   */
  static String chain(Path folder) {
    SparkSession spark = spark();
    StringBuilder report = new StringBuilder();
    for (String type : List.of("COPY_ON_WRITE", "MERGE_ON_READ")) {
      String base = "file:" + folder.resolve(type);
      List<String> call =
          List.of(
              "stream",
              "--table-type",
              type,
              "--hoodie-conf",
              "hoodie.datasource.write.recordkey.field=id");
      Runnable first =
          () ->
              run(
                  call,
                  "--source-class",
                  "json",
                  "--target-base-path",
                  base + "/first",
                  "--hoodie-conf",
                  "hoodie.streamer.source.dfs.root=" + base + "/input");
      Runnable second =
          () ->
              run(
                  call,
                  "--source-class",
                  "hudi",
                  "--target-base-path",
                  base + "/second",
                  "--hoodie-conf",
                  "hoodie.streamer.source.hoodieincr.path=" + base + "/first");
      int[] round = {0};
      Runnable input =
          () -> {
            int number = round[0]++;
            (number == 0
                    ? spark.range(0, CHAIN_ROWS, 1, 2)
                    : spark.range(number, CHAIN_ROWS, 100, 1))
                .selectExpr(
                    "IF(%d > 0 AND id DIV 100 %% 10 = 1, id + %d, id) AS id"
                        .formatted(number, CHAIN_ROWS),
                    "id * 7 + %d AS n".formatted(number),
                    "id / 4 AS amount",
                    "concat(md5(string(id + %d)), ' and some more words') AS note"
                        .formatted(number),
                    "%d > 0 AND id DIV 100 %% 10 = 0 AS _hoodie_is_deleted".formatted(number))
                .write()
                .mode("append")
                .json(base + "/input");
          };
      double[] seconds = medians(input, first, second);
      report.append(
          Probe.compare(
              "A round on " + type + ", s",
              "of the first table",
              seconds[1],
              "of the second",
              seconds[2]));
    }
    return report.toString();
  }

  /** Runs the steps in turn, eight times. The first three warm the JVM. */
  private static double[] medians(Runnable... steps) {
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

  private static SparkSession spark() {
    return Trial.spark(
        Map.of("spark.sql.extensions", ClassNames.HUDI_EXTENSION + "," + ClassNames.EXTENSION));
  }

  private static void run(List<String> call, String... more) {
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
