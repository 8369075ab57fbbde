package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.shim.SparkLine;
import io.giveway.table.internal.table.TakenOverException;
import io.giveway.table.internal.util.Failures;
import io.giveway.utilities.internal.cli.JobSpark;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.shim.StopSignal;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The {@code stream-tables} command, with the flags of {@code HoodieMultiTableStreamer}. */
@CommandLine.Command(
    name = "stream-tables",
    description = "Stream into many tables, in one Spark application.",
    exitCodeList = {
      "0:each table's input was read, or a signal ended the run",
      "1:a table has failed; the other tables continued",
      "2:invalid flags or options"
    })
public final class StreamTablesCommand extends StreamFlags {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(5);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  @Option(
      names = "--config-folder",
      required = true,
      paramLabel = "PATH",
      description = "The folder of each table's <database>_<table>_config.properties.")
  String folder = "";

  @Option(
      names = "--base-path-prefix",
      paramLabel = "PATH",
      description = "Each table is stored in PATH/<database>/<table>.")
  @Nullable String pathPrefix;

  @Option(names = "--target-table", hidden = true)
  @Nullable String ignoredAsInStockHudi;

  @Override
  public Integer call() {
    Refusals refusals = new Refusals();
    check(refusals);
    refusals.check(this::flags);
    refusals.throwIfAny();
    TableList tables =
        new TableList(options(), confs(), folder, Optional.ofNullable(pathPrefix), hadoop());
    List<String> names = tables.names();
    // Single batches run one at a time, so that memory does not grow with the number of tables.
    ExecutorService threads =
        Executors.newFixedThreadPool(continuous && !dryRun ? names.size() : 1);
    try (StopSignal stop = new StopSignal();
        JobSpark spark = new JobSpark("multi-table-streamer", sparkFlags())) {
      Set<String> paths = ConcurrentHashMap.newKeySet();
      Map<String, CompletableFuture<Integer>> runs = new LinkedHashMap<>();
      for (String name : names) {
        Supplier<Integer> job =
            () -> run(name, tables, paths, SparkLine.copy(spark.session()), stop);
        runs.put(name, CompletableFuture.supplyAsync(job, threads));
      }
      List<String> failed =
          runs.entrySet().stream()
              .filter(run -> run.getValue().join() != Launch.OK)
              .map(Map.Entry::getKey)
              .toList();
      String list = failed.isEmpty() ? "" : ": " + String.join(", ", failed);
      print("%d of %d tables failed%s".formatted(failed.size(), names.size(), list));
      return failed.isEmpty() ? Launch.OK : Launch.FAILED;
    } finally {
      threads.shutdown();
    }
  }

  /** Runs one table. Each table gets its own session, because its transformers may create views. */
  private int run(
      String name, TableList tables, Set<String> paths, SparkSession spark, StopSignal stop) {
    String prefix = name + ": ";
    SparkSession.setActiveSession(spark);
    Optional<Watch> watch;
    try {
      String path = tables.table(name, transformers).path();
      if (!paths.add(path)) {
        throw new GivewayException(
            "Another table already uses the folder %s. Use a separate one.".formatted(path));
      }
      watch = watch(spark, name, path, prefix);
    } catch (RuntimeException e) {
      Launch.report(e, prefix, commandLine().getErr());
      return Launch.FAILED;
    }
    try {
      return runUntilDone(name, tables, spark, stop, watch);
    } finally {
      watch.ifPresent(Watch::close);
    }
  }

  /** Runs a table's job. A continuous run retries after a failure, and rereads the table's file. */
  private int runUntilDone(
      String name, TableList tables, SparkSession spark, StopSignal stop, Optional<Watch> watch) {
    String prefix = name + ": ";
    int code = Launch.OK;
    for (Duration pause = FIRST_PAUSE;
        !stop.isAsked();
        pause = ObjectUtils.min(pause.multipliedBy(2), LONGEST_PAUSE)) {
      Instant began = Instant.now();
      try {
        StreamJob.of(this, tables.table(name, transformers), hadoop(), new Refusals())
            .run(spark, stop, watch, line -> print(prefix + line));
        return Launch.OK;
      } catch (Throwable e) { // Also an Error, which would go unnoticed while other tables run.
        watch.ifPresent(found -> found.failed(e));
        Launch.report(e, prefix, commandLine().getErr());
        code = Launch.FAILED;
        // A run that ends when its input ends must not wait forever for a table that keeps failing.
        if (!continuous
            || watch.isEmpty()
            || !termination.isEmpty()
            || Failures.find(e, TakenOverException.class).isPresent()) {
          break;
        }
      }
      pause = watch.get().hasCommittedSince(began) ? FIRST_PAUSE : pause;
      printError("%sthe next try is in %d s".formatted(prefix, pause.toSeconds()));
      stop.pause(pause);
    }
    return code;
  }
}
