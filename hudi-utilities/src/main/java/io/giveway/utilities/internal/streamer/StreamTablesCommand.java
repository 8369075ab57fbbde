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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The flags of {@code HoodieMultiTableStreamer}. */
@CommandLine.Command(
    name = "stream-tables",
    description = "Stream into many tables, in one Spark application.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:each table's input was read, or a signal ended the run",
      "1:a table has failed; the others went on",
      "2:a wrong call"
    },
    modelTransformer = UnsupportedFlags.class)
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
      description = "The tables are in <database>/<table> under it.")
  @Nullable String pathPrefix;

  @Option(names = "--target-table", hidden = true)
  @Nullable String unusedAsInStock;

  @Override
  public Integer call() {
    Refusals refusals = new Refusals();
    check(refusals);
    refusals.check(this::flags);
    refusals.throwIfAny();
    TableList tables =
        new TableList(options(), confs(), folder, Optional.ofNullable(pathPrefix), hadoop());
    List<String> names = tables.names();
    // Single rounds take turns, so that memory does not grow with the number of tables.
    ExecutorService threads =
        Executors.newFixedThreadPool(continuous && !dryRun ? names.size() : 1);
    try (StopSignal stop = new StopSignal();
        JobSpark spark = new JobSpark("multi-table-streamer", sparkFlags())) {
      Set<String> paths = ConcurrentHashMap.newKeySet();
      List<CompletableFuture<Integer>> runs =
          names.stream()
              .map(
                  name ->
                      CompletableFuture.supplyAsync(
                          () -> run(name, tables, paths, SparkLine.copy(spark.session()), stop),
                          threads))
              .toList();
      List<String> failed =
          IntStream.range(0, names.size())
              .filter(i -> runs.get(i).join() != Launch.OK)
              .mapToObj(names::get)
              .toList();
      print(
          "%d of %d tables failed%s"
              .formatted(
                  failed.size(),
                  names.size(),
                  failed.isEmpty() ? "" : ": " + String.join(", ", failed)));
      return failed.isEmpty() ? Launch.OK : Launch.FAILED;
    } finally {
      threads.shutdown();
    }
  }

  /** Each table has its own session, since its transformers may make views. */
  private int run(
      String name, TableList tables, Set<String> paths, SparkSession spark, StopSignal stop) {
    String prefix = name + ": ";
    SparkSession.setActiveSession(spark);
    StreamJob.Table table;
    Optional<Watch> watch;
    try {
      table = tables.table(name, transformers);
      if (!paths.add(table.path())) {
        throw new GivewayException(
            "Another table has the folder %s. Give each its own.".formatted(table.path()));
      }
      watch = watch(spark, name, table.path(), prefix);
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

  /** A continuous run tries a failed table again, with its own properties read anew. */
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
      } catch (Throwable e) { // An Error too, or it would go unseen while the others run.
        watch.ifPresent(found -> found.failed(e));
        Launch.report(e, prefix, commandLine().getErr());
        code = Launch.FAILED;
        // A run that is to end when its input does must not wait for a table that never reads.
        if (!continuous
            || watch.isEmpty()
            || !termination.isEmpty()
            || Failures.find(e, TakenOverException.class).isPresent()) {
          break;
        }
      }
      pause = watch.get().hasCommittedSince(began) ? FIRST_PAUSE : pause;
      commandLine()
          .getErr()
          .println("%sthe next try is in %d s".formatted(prefix, pause.toSeconds()));
      commandLine().getErr().flush();
      stop.pause(pause);
    }
    return code;
  }
}
