package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.testing.Feed;
import io.giveway.testing.Jvm;
import io.giveway.testing.OpenUploads;
import io.giveway.testing.S3Clients;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestS3;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A cluster of two executors, with speculation on where that is allowed. Input, checkpoint and
 * output are on S3, no lock is named, and each application loses an executor to {@code kill -9} in
 * the middle of its writing.
 */
@Tag("soak")
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class StandaloneIT extends TableTestBase {
  private Standalone cluster;
  private String home;
  private String app;
  private boolean speculation;

  @BeforeEach
  void start() throws IOException {
    TestS3.useIn(Sessions.hadoop(spark));
    home = TestS3.newFolder();
    table = new TestTable(home + "/output");
    app = Bundle.appJar(folder);
    cluster = new Standalone(folder);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  /** Hudi never lets the metadata table's writer run with speculation, whatever the option says. */
  @ParameterizedTest
  @CsvSource({
    "client, true, " + ClassNames.STRATEGY,
    "cluster, false, " + ClassNames.CATCH_UP,
    "cluster, true, " + ClassNames.CATCH_UP
  })
  void streamAndJob(String mode, boolean speculates, String strategy) throws IOException {
    speculation = speculates;
    table
        .with(TestTable.STRATEGY_OPTION, strategy)
        .with("hoodie.block.writes.on.speculative.execution", "false")
        .with("hoodie.metadata.enable", String.valueOf(!speculates))
        .with("hoodie.giveway.driver.max.bytes", "0") // So that executors write.
        .with("hoodie.clustering.plan.strategy.sort.columns", "val")
        .with(Options.MAX_RISK.key(), "100") // The job starts while the files are still hot.
        .with("semantics", "EXACTLY_ONCE");

    stream(mode);
    table.assertSound();

    assertThat(table.fileGroups("a")).isGreaterThan(1);
    List<String> job =
        new ArrayList<>(
            List.of(
                "--class",
                HoodieClusteringJob.class.getName(),
                Bundle.JAR,
                "-sp",
                table.path(),
                "-m",
                "scheduleAndExecute"));
    table.options().forEach((key, value) -> job.add("--hoodie-conf=" + key + "=" + value));
    String printed = run(mode, job);
    assertThat(printed).contains(" committed: ");
    assertThat(table.fileGroups("a")).as(printed).isEqualTo(1);
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {"client", "cluster"})
  void fileSink(String mode) throws IOException {
    table.with("sink", "giveway-files");

    stream(mode);

    assertThat(spark.read().schema(TestTable.SCHEMA).json(table.path()).collectAsList())
        .containsExactlyInAnyOrderElementsOf(
            spark.read().schema(TestTable.SCHEMA).json(home + "/input").collectAsList());
    assertThat(table.files()).allMatch(name -> name.startsWith("part-"));
    assertThat(OpenUploads.in(table.path())).isEmpty();
  }

  @Test
  void fileSinkRefusesSpeculation() {
    new Feed(folder, table.with("sink", "giveway-files")).add(0);
    List<String> args = new ArrayList<>(TestS3.sparkOptions("--conf="));
    args.addAll(
        List.of("--conf=spark.speculation=true", "--class", StreamApp.class.getName(), app));
    args.addAll(Bundle.streamArgs(folder, table));

    try (Jvm submit = cluster.submit(args)) {
      submit.expectExit(1);
      assertThat(submit.err()).contains("Option spark.speculation is true", "Set it to false");
    }
    assertThat(table.files()).isEmpty();
  }

  private void stream(String mode) throws IOException {
    Feed feed = new Feed(folder, table).add(0, 1, 2, 100, 101, 102).add(0, 3, 103).add(1, 4);
    TestS3.fs()
        .copyFromLocalFile(
            new org.apache.hadoop.fs.Path(feed.input().toUri()),
            new org.apache.hadoop.fs.Path(home, "input"));
    List<String> args = Bundle.streamArgs(folder, table);
    args.set(0, home);
    args.addAll(0, List.of("--class", StreamApp.class.getName(), app));
    run(mode, args);
  }

  /** Returns what the driver has printed. */
  private String run(String mode, List<String> application) throws IOException {
    List<String> args = new ArrayList<>(TestS3.sparkOptions("--conf="));
    args.addAll(
        List.of(
            "--deploy-mode",
            mode,
            "--conf=spark.speculation=" + speculation,
            "--conf=spark.speculation.multiplier=1",
            "--conf=spark.speculation.quantile=0.1",
            "--conf=spark.default.parallelism=2",
            "--conf=spark.sql.shuffle.partitions=2",
            "--conf=spark.hadoop.fs.s3a.s3.client.factory.impl=" + S3Clients.class.getName(),
            "--conf=spark.plugins=" + StallingExecutors.class.getName(),
            "--conf=" + StallingExecutors.FOLDER + "=" + folder));
    String besideSpark = Bundle.join(Bundle.apps());
    Stream.of("driver", "executor")
        .forEach(role -> args.add("--conf=spark." + role + ".extraClassPath=" + besideSpark));
    // A worker starts a driver without the options that Spark needs on Java 17.
    args.add("--conf=spark.driver.extraJavaOptions=@" + Jvm.ROOT.resolve("config/jvm.options"));
    args.addAll(application);
    Path stalled = folder.resolve("stalled");
    Files.createFile(folder.resolve("armed"));
    try (Jvm submit = cluster.submit(args)) {
      await().atMost(Duration.ofMinutes(5)).until(() -> Files.exists(stalled) || !submit.isAlive());
      assertThat(stalled).as(() -> submit + cluster.driverLogs()).exists();
      ProcessHandle.of(Long.parseLong(Files.readString(stalled)))
          .ifPresent(ProcessHandle::destroyForcibly);
      Files.delete(stalled);
      String printed = submit.expectExit(0) + cluster.driverLogs();
      assertThat(cluster.worker().err()).as(printed).doesNotContain("exited with failure");
      return printed;
    }
  }
}
