package io.giveway.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.utilities.internal.cli.BaseCommand;
import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.Launch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * Runs one contender on one workload, in a JVM of its own. It prints each batch and saves the
 * result. A counting pass also lists every storage call in a file. Without a contender it only
 * writes the input.
 */
@CommandLine.Command(name = "trial", description = "Run one contender on one workload.")
public final class Trial extends BaseCommand {
  static final String RESULT = "result.json";

  @CommandLine.Mixin TrialFlags flags = new TrialFlags();

  @Option(names = "--workload", split = ",", required = true, paramLabel = "NAME")
  List<String> workloads = List.of();

  @Option(names = "--contender", paramLabel = "NAME")
  String contenderName = "none";

  @Option(names = "--pass", paramLabel = "NAME", description = "time (the default) or count.")
  String passName = Pass.TIME.label();

  @Option(names = "--run", paramLabel = "N")
  int run = 1;

  public static void main(String[] args) {
    // The threads of stock Hudi's sink would keep the JVM alive.
    Runtime.getRuntime().halt(Launch.parser(new Trial()).execute(args));
  }

  static String name(Input input, Contender contender, Pass pass, int run) {
    return "%s_%s_%s_%d".formatted(input.label(), contender.label(), pass.label(), run);
  }

  static SparkSession spark(Map<String, String> more) {
    Map<String, String> conf = new HashMap<>(more);
    conf.put(
        "spark.sql.shuffle.partitions", String.valueOf(Runtime.getRuntime().availableProcessors()));
    conf.put("spark.sql.streaming.numRecentProgressUpdates", "100000");
    conf.keySet().removeIf(key -> System.getProperty(key) != null); // The caller's -D wins.
    return new JobSpark("giveway-bench", conf).session();
  }

  @Override
  public Integer call()
      throws IOException, InterruptedException, ExecutionException, TimeoutException {
    flags.dir = Files.createDirectories(flags.dir).toRealPath();
    List<Input> inputs =
        Bench.choose("--workload", workloads, Workload.values(), Workload::label).stream()
            .map(flags::input)
            .toList();
    List<Contender> field =
        Bench.choose("--contender", List.of(contenderName), Contender.values(), Contender::label);
    if (field.isEmpty()) {
      for (Input input : inputs) {
        writeIfMissing(spark(Map.of()), input);
      }
      return Launch.OK;
    }
    Pass pass = Bench.choose("--pass", List.of(passName), Pass.values(), Pass::label).get(0);
    String name = name(inputs.get(0), field.get(0), pass, run);
    Path scratch = flags.dir.resolve(name + Bench.SCRATCH);
    FileUtils.deleteDirectory(scratch.toFile());
    Result result = measure(inputs.get(0), field.get(0), pass, Files.createDirectories(scratch));
    for (Result.Batch batch : result.batches()) {
      String counts =
          " %.0f calls %.0f MB %s".formatted(batch.allCalls(), batch.heap(), batch.calls());
      print(
          "batch %d: %.3f s%s"
              .formatted(batch.number(), batch.time(), pass == Pass.COUNT ? counts : ""));
    }
    print(
        "total %.1f s, %d wrong rows, %d files, %s"
            .formatted(result.total(), result.wrongRows(), result.filesAtEnd(), result.metrics()));
    new ObjectMapper().writeValue(scratch.resolve(RESULT).toFile(), result);
    Files.move(
        scratch.resolve(RESULT),
        flags.dir.resolve(name + Results.SUFFIX),
        StandardCopyOption.REPLACE_EXISTING);
    return Launch.OK;
  }

  private Result measure(Input input, Contender contender, Pass pass, Path scratch)
      throws IOException, InterruptedException, ExecutionException, TimeoutException {
    Workload workload = input.workload();
    Path local = scratch.resolve("table");
    String folder = workload == Workload.RECENT_S3 ? S3Server.newFolder() : "file:" + local;
    BenchTable table = contender.table(folder, workload);
    SparkSession spark = spark(conf(table, workload, pass));
    writeIfMissing(spark, input);
    table.load(spark, input.loaded(spark));
    double loaded = dataFiles(local).getSum() / 1e6;
    boolean waits = !flags.skipQuiet && pass == Pass.TIME && workload.isClustered();
    Result.Scan before = waits ? scan(table.read(spark)) : null;
    Optional<CatchUpFigures> catchUp =
        Optional.of(contender)
            .filter(Contender::catchesUp)
            .map(unused -> new CatchUpFigures(Sessions.table(spark, folder + HudiBenchTable.NAME)));
    table.prepare();
    StreamRun stream =
        workload == Workload.CLUSTERING
            ? cluster(spark, table, input)
            : StreamRun.of(
                spark,
                table,
                input,
                input.folder(flags.dir),
                scratch.resolve("checkpoint"),
                pass == Pass.COUNT ? Optional.of(local.toString()) : Optional.empty());
    if (pass == Pass.COUNT) {
      saveCalls(stream, local, name(input, contender, pass, run));
    }
    long filesAtEnd = table.files(spark);
    Map<String, String> metrics = new TreeMap<>(stream.metrics());
    if (catchUp.isPresent()) {
      Dataset<Row> atEnd = table.read(spark);
      metrics.putAll(catchUp.get().atEnd());
      metrics.put(CatchUpFigures.RANGE_AT_END, String.valueOf(scan(atEnd).files()));
    }
    Result.Quiet quiet = null;
    if (before != null) {
      if (workload != Workload.CLUSTERING) {
        table.awaitQuiet(spark);
      }
      quiet = new Result.Quiet(table.files(spark), before, scan(table.read(spark)));
    }
    long began = System.nanoTime();
    boolean right = input.matches(table.read(spark), flags.dir);
    double read = secondsSince(began);
    if (catchUp.isPresent()) {
      table.stop(spark);
      table.cluster(spark);
      metrics.put(CatchUpFigures.RANGE_AT_REST, String.valueOf(scan(table.read(spark)).files()));
    }
    return new Result(
        input,
        contender,
        pass,
        run,
        stream.total(),
        stream.batches(),
        table.failedWrites(spark),
        right ? 0 : Math.max(1, input.wrongRows(table.read(spark))),
        filesAtEnd,
        metrics,
        read,
        Math.max(0, dataFiles(local).getMax()) / 1e6,
        loaded,
        quiet);
  }

  private void saveCalls(StreamRun stream, Path local, String name) throws IOException {
    Files.write(
        flags.dir.resolve(name + ".calls.tsv"),
        stream.calls().stream()
            .map(
                call ->
                    String.join(
                        "\t",
                        String.valueOf(call.millis()),
                        call.area(),
                        call.kind(),
                        call.path().replace(local.toString(), ""),
                        call.thread()))
            .toList());
  }

  private Map<String, String> conf(BenchTable table, Workload workload, Pass pass) {
    Map<String, String> conf = new HashMap<>(table.sparkConf());
    if (pass == Pass.COUNT) {
      conf.put("spark.hadoop.fs.file.impl", CountingFileSystem.class.getName());
    }
    if (workload == Workload.RECENT_S3) {
      S3Server.require(flags.endpoint);
      S3Server.options(flags.endpoint)
          .forEach((key, value) -> conf.put("spark.hadoop." + key, value));
    }
    return conf;
  }

  private void writeIfMissing(SparkSession spark, Input input) throws IOException {
    if (!input.isWritten(flags.dir)) {
      input.write(spark, flags.dir);
    }
  }

  private static StreamRun cluster(SparkSession spark, BenchTable table, Input input) {
    table.rehearseClustering(
        spark, new Input(Workload.CLUSTERING, 0, input.percent()).loaded(spark, 2));
    long began = System.nanoTime();
    table.cluster(spark);
    double total = secondsSince(began);
    long left = table.files(spark);
    if (left > input.workload().days) {
      throw new IllegalStateException(
          "Clustering has left %d files, more than one a day".formatted(left));
    }
    return new StreamRun(total, List.of(), Map.of(), List.of());
  }

  /** The sizes of the table's Parquet files on local disk, old versions included. */
  private static LongSummaryStatistics dataFiles(Path table) {
    return (Files.exists(table)
            ? FileUtils.listFiles(table.toFile(), new String[] {"parquet"}, true)
            : List.<File>of())
        .stream()
            .filter(
                file ->
                    file.getParentFile().getName().contains("2026-")
                        && !file.getPath().contains("rehearsal"))
            .mapToLong(File::length)
            .summaryStatistics();
  }

  /** Times a filter and returns the best of three runs, to exclude the JVM's warm-up. */
  private static Result.Scan scan(Dataset<Row> table) {
    List<Result.Scan> scans = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      long began = System.nanoTime();
      Dataset<Row> filtered = table.where("customer BETWEEN 5000 AND 5099");
      filtered.collectAsList();
      long files =
          ScalaCollections.list(filtered.queryExecution().executedPlan().collectLeaves()).stream()
              .flatMap(leaf -> ScalaCollections.optional(leaf.metrics().get("numFiles")).stream())
              .mapToLong(metric -> metric.value())
              .sum();
      scans.add(new Result.Scan(files, secondsSince(began)));
    }
    return Collections.min(scans, Comparator.comparing(Result.Scan::time));
  }

  private static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }
}
