package io.giveway.bench;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.planning.RewriteTimeEstimator;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.utilities.internal.RootCommand;
import io.giveway.utilities.internal.cli.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** Measures how time and memory grow with ten times the input. */
final class ScaleProbes {
  private static final int FILES_PER_PARTITION = 20;
  private static final int ROWS_PER_FILE = 20_000;

  private ScaleProbes() {}

  static String planning(Path folder) {
    SparkSession spark = Trial.spark(Map.of());
    List<GuardedTable> tables = List.of(table(spark, folder, 200), table(spark, folder, 2000));
    double[] millis = {Double.MAX_VALUE, Double.MAX_VALUE};
    double[] megabytes = millis.clone();
    for (int round = 0; round < 10; round++) {
      GuardedTable table = tables.get(round % 2);
      System.gc();
      long free = Runtime.getRuntime().freeMemory();
      long began = System.nanoTime();
      List<String> plans =
          new Planner(table)
              .schedule(
                  table.timeline(),
                  new PlanningBudget(
                      ConflictRisk.NONE,
                      new RewriteTimeEstimator(),
                      Duration.ZERO,
                      Duration.ZERO,
                      1))
              .plans();
      millis[round % 2] = Math.min(millis[round % 2], (System.nanoTime() - began) / 1e6);
      megabytes[round % 2] =
          Math.min(megabytes[round % 2], (free - Runtime.getRuntime().freeMemory()) / 1e6);
      new PlanRunner(table).purge(PlanOutcome.stopped(plans.get(0)));
    }
    return Probe.compare("Planning, ms", "for 200 file groups", millis[0], "for 2,000", millis[1])
        + Probe.compare(
            "Planning, MB allocated",
            "for 200 file groups",
            megabytes[0],
            "for 2,000",
            megabytes[1]);
  }

  static String backlog(Path folder) throws IOException, InterruptedException, ExecutionException {
    Trial.spark(
        Map.of("spark.sql.extensions", ClassNames.HUDI_EXTENSION + "," + ClassNames.EXTENSION));
    round(folder.resolve("warm-up"), 5);
    return Probe.compare(
        "Streamer's live heap in a round of 10 MB, MB",
        "with 5 files waiting",
        round(folder.resolve("usual"), 5),
        "with 50",
        round(folder.resolve("tenfold"), 50));
  }

  private static double round(Path folder, int files)
      throws IOException, InterruptedException, ExecutionException {
    Path input = Files.createDirectories(folder.resolve("input"));
    for (int file = 0; file < files; file++) {
      Files.write(
          input.resolve(file + ".json"),
          IntStream.range(file * ROWS_PER_FILE, (file + 1) * ROWS_PER_FILE)
              .mapToObj(id -> "{\"id\":%d,\"note\":\"%075d\"}".formatted(id, id))
              .toList());
    }
    return Probe.liveHeap(
        () -> {
          int code =
              Launch.parser(new RootCommand())
                  .execute(
                      "stream",
                      "--target-base-path",
                      "file:" + folder.resolve("table"),
                      "--source-limit",
                      "10000000",
                      "--hoodie-conf",
                      "hoodie.streamer.source.dfs.root=file:" + input,
                      "--hoodie-conf",
                      "hoodie.datasource.write.recordkey.field=id");
          if (code != Launch.OK) {
            throw new IllegalStateException("The streamer has exited with " + code);
          }
          return code;
        });
  }

  private static GuardedTable table(SparkSession spark, Path folder, int groups) {
    String path = "file:" + folder.resolve("table" + groups);
    spark
        .range(0, groups, 1, FILES_PER_PARTITION)
        .selectExpr("id", "string(id % " + groups / FILES_PER_PARTITION + ") AS day")
        .write()
        .format("hudi")
        .options(
            Map.of(
                "hoodie.table.name",
                "t",
                "hoodie.datasource.write.recordkey.field",
                "id",
                "hoodie.datasource.write.partitionpath.field",
                "day",
                "hoodie.datasource.write.operation",
                "bulk_insert",
                "hoodie.embed.timeline.server",
                "false"))
        .mode(SaveMode.Append)
        .save(path);
    return GuardedTable.open(
        Sessions.context(spark, path), TableSetup.ofJob(path, Sessions.hadoop(spark), Map.of()));
  }
}
