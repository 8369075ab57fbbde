package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.planning.PlanningBudget;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestObserver;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.hudi.HoodieCLIUtils;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.clustering.update.strategy.SparkAllowUpdateStrategy;
import org.apache.hudi.client.transaction.lock.InProcessLockProvider;
import org.apache.hudi.client.transaction.lock.ZookeeperBasedLockProvider;
import org.apache.hudi.metrics.Metrics;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code enable}, {@code disable} and {@code status}. */
class AdminCommandsTest extends TableTestBase {
  @Test
  void writerThatForgotTheSwitchObeysAnEnabledTableEvenAfterAnOverwrite() {
    table.without(TestTable.STRATEGY_OPTION).loaded();
    assertThat(Cli.on(table, "enable").lines(0)).first().isEqualTo("enabled " + table.path());
    table.expect(table.save(SaveMode.Overwrite, Map.of(), table.rows(0, 1, 2, 3)));
    table.expectGone(id -> id > 3);
    assertThat(Cli.on(table, "enable").lines(0)).first().asString().startsWith("already enabled");
    String plan = table.schedule("a");

    String write = table.upsert(0);

    assertGaveWay(table.run(plan), write);
    table.assertSound();
  }

  @Test
  void jobsThatDisagreeWithAnEnabledTableAreRefused() {
    String lock = TableOptions.LOCK.key() + "=" + ZookeeperBasedLockProvider.class.getName();
    table.loaded().without(TestTable.STRATEGY_OPTION);
    Cli.on(table, "enable").lines(0);

    Cli.on(table, "cluster", "--hoodie-conf", lock)
        .assertRefused(TableOptions.LOCK.key(), "must agree");
    Cli.on(table, "enable", "--hoodie-conf", lock).assertRefused("disable");
    assertThatThrownBy(
            () ->
                table.write(
                    Map.of(TableOptions.LOCK.key(), InProcessLockProvider.class.getName()), 0))
        .hasMessageContaining("must agree");
    assertThatThrownBy(
            () ->
                table.write(
                    Map.of(TestTable.STRATEGY_OPTION, SparkAllowUpdateStrategy.class.getName()), 0))
        .hasMessageContaining("must agree");
    table.assertSound();
  }

  @Test
  void hudisOwnClusteringCannotCommitOnAnEnabledTable() {
    String plan = table.loaded().schedule("a");
    Cli.on(table, "enable").lines(0);

    try (SparkRDDWriteClient<?> client =
        HoodieCLIUtils.createHoodieWriteClient(
            spark,
            table.path(),
            ScalaCollections.immutable(TestTable.SMALL),
            scala.Option.empty())) {
      assertThatThrownBy(() -> client.cluster(plan, true))
          .rootCause()
          .hasMessageContaining("HoodieClusteringJob");
    }
    table.upsert(0);
    table.assertSound();
  }

  @Test
  @Tag("smoke")
  void disableRemovesPlansAndRestoresWhatWasThere() {
    TableProperties properties = new TableProperties(table.loaded().path(), Sessions.hadoop(spark));
    properties.update(Map.of("hoodie.write.concurrency.mode", "SINGLE_WRITER"), Set.of());
    Map<String, String> before = properties.require().asMap();
    Cli.on(table, "enable", "--hoodie-conf", Options.GRACE_COMMITS.key() + "=9").lines(0);
    String plan = table.schedule("a");
    table.schedule("b");
    table.upsert(100);

    CompletableFuture<Cli> whileRunning =
        steps.meanwhile(ProtocolStep.PLAN_REWRITTEN, () -> Cli.on(table, "disable"));
    table.run(plan);

    assertThat(Steps.result(whileRunning).lines(1)).last().asString().startsWith("not disabled");
    assertThat(Cli.on(table, "disable").lines(0)).containsExactly("disabled " + table.path());
    assertThat(properties.require().asMap()).isEqualTo(before);
    assertThat(Cli.on(table, "disable").lines(0)).first().asString().startsWith("was not enabled");
    table.assertSound();
  }

  @Test
  void jobPutsHotFilesOffAndStatusShowsThemStarved() {
    table.loaded().with(Options.STARVED_COMMITS.key(), "1");
    IntStream.range(0, 3).forEach(i -> table.upsert(0, 2, 4));
    assertThat(
            Cli.on(
                    table,
                    "cluster",
                    "-m",
                    "scheduleAndExecute",
                    "--hoodie-conf=hoodie.giveway.quiet.ms=3600000")
                .out())
        .contains("3 files are put off", "committed: 3 files");
    table.upsert(0);
    String[] check = {"--check", "--hoodie-conf=hoodie.giveway.starved.after.commits=1"};
    Cli starved = Cli.on(table, "status", check);
    assertThat(starved.out())
        .containsPattern("SparkTakeTurnsStrategy.*\n +3 files for \\d+ s  a\n");
    assertThat(starved.lines(3)).contains("  files are starved, such as those of partition 'a'");
    // Once the writes have ended, nothing keeps the files from the next job.
    TestObserver.after(
        Duration.ofMinutes(19),
        () ->
            assertThat(Cli.on(table, "status", check).lines(0))
                .noneMatch(line -> line.contains("Starved")));
  }

  @Test
  void statusReadsAgainIfARollbackRemovesAFileUnderIt() {
    String plan = table.loaded().schedule("a");
    table.run(plan);
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("open") && path.endsWith(".replacecommit")) {
            TestDisk.listen(TestDisk.Listener.NONE);
            try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
              stock.rollback(plan);
            }
          }
        });

    assertThat(Cli.on(table, "status").lines(0)).contains("      3 of 3      a");
  }

  @Test
  @Tag("smoke")
  void statusShowsPlansAndSmallFilesAndChangesNothing() throws IOException {
    String gone = table.with("hoodie.metadata.enable", "true").loaded().schedule("a");
    String first = table.upsert(0);
    table.run(gone);
    String running = table.schedule("b");
    Steps.Pause rewritten = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    CompletableFuture<PlanOutcome> outcome = Steps.background(() -> table.run(running));
    rewritten.arrival();
    String second = table.upsert(100);
    List<String> changes = new CopyOnWriteArrayList<>();
    TestDisk.listen(
        (operation, path) -> changes.add(path.contains("/owners/") ? "open" : operation));

    List<String> text = Cli.on(table, "status").lines(0);
    JsonNode json = new ObjectMapper().readTree(Cli.on(table, "status", "--json").out());

    assertThat(changes).containsOnly("open", "list");
    assertThat(text)
        .anyMatch(line -> line.matches("  T  inflight +\\d+ s old, 3 files, live owner local-.*"))
        .contains("    marker T.replacement.inflight.reject, by write T", "      3 of 3      a")
        .anyMatch(line -> line.startsWith("  T  gave way   write T touched"));
    assertThat(json.fieldNames())
        .toIterable()
        .containsExactly(
            "version",
            "table",
            "enabled",
            "pending",
            "recent",
            "smallFileLimit",
            "partitions",
            "starved",
            "partitionCommit",
            "sortColumns",
            "preparing",
            "lastPause",
            "lock",
            "compaction",
            "streamer",
            "alerts");
    assertThat(json.at("/pending/0").fieldNames())
        .toIterable()
        .containsExactly("plan", "state", "ageSeconds", "files", "owner", "ownerAlive", "markers");
    assertThat(json.at("/pending/0/markers/0/write").asText()).isEqualTo(second);
    assertThat(json.at("/recent/0").toString())
        .startsWith(
            "{\"plan\":\"%s\",\"outcome\":\"gave_way\",\"write\":\"%s\"".formatted(gone, first));
    assertThat(json.at("/partitions/1").toString())
        .isEqualTo("{\"path\":\"b\",\"files\":3,\"smallFiles\":3,\"overlap\":null}");
    rewritten.resume();
    Steps.result(outcome);
  }

  @Test
  void strategyAndOptionsChangeInPlaceBesideARunningStream() {
    TableProperties properties = new TableProperties(table.loaded().path(), Sessions.hadoop(spark));
    Map<String, String> before = properties.require().asMap();
    String conf = "--hoodie-conf=";
    String grace = Options.GRACE_COMMITS.key();
    Cli.on(table, "enable", conf + grace + "=9").lines(0);
    Feed feed = new Feed(folder, table);
    StreamingQuery query = feed.start();
    feed.add(0);
    query.processAllAvailable();
    assertThatThrownBy(() -> table.write(Map.of(TestTable.STRATEGY_OPTION, ClassNames.CATCH_UP), 0))
        .hasMessageContaining("enable command");

    assertThat(
            Cli.on(
                    table,
                    "enable",
                    conf + TestTable.STRATEGY_OPTION + "=" + ClassNames.CATCH_UP,
                    conf + grace + "=7",
                    conf + Options.TURN_PAUSE.key() + "=900")
                .lines(0))
        .contains("  strategy: " + ClassNames.CATCH_UP)
        .first()
        .asString()
        .startsWith("changed");

    feed.add(2);
    query.processAllAvailable();
    // This write names the plain switch, and gets the table's strategy.
    table.write(
        Map.of(Options.INLINE.key(), "true", "hoodie.clustering.inline.max.commits", "1"), 4);
    assertThat(steps.count(ProtocolStep.GROUP_PREPARED)).isEqualTo(2);
    Cli.on(table, "enable", conf + grace + "=seven").assertRefused(grace);
    Cli.on(table, "enable", conf + grace + "=").lines(0);
    assertThat(properties.require().asMap())
        .doesNotContainKey(grace)
        .containsEntry(Options.TURN_PAUSE.key(), "900");
    query.processAllAvailable();
    Cli.on(table, "disable").lines(0);
    assertThat(properties.require().asMap()).isEqualTo(before);
    table.assertSound();
  }

  @Test
  void oneHotFileIsNotStarved() {
    table
        .with(Options.STARVED_COMMITS.key(), "1")
        .with(Options.QUIET.key(), "3600000")
        .with("hoodie.clustering.plan.strategy.sort.columns", "val");
    IntStream.range(0, 4).forEach(i -> table.upsert(0));
    GuardedTable guarded = table.guarded();
    new Planner(guarded)
        .schedule(
            guarded.timeline(),
            PlanningBudget.beside(ConflictRisk.of(guarded, guarded.timeline())));
    table.upsert(0);

    assertThat(table.guarded().backlog().starved(table.guarded().timeline())).hasSize(1);
    assertThat(
            Cli.on(
                    table,
                    "status",
                    "--check",
                    "--hoodie-conf=hoodie.giveway.starved.after.commits=1")
                .lines(0))
        .noneMatch(line -> line.contains("Starved"));
  }

  @Test
  void proceduresShowCatchUpTheLockAndCompaction() throws IOException {
    table
        .with(TestTable.TYPE, MOR)
        .with("hoodie.compact.inline", "false")
        .loaded()
        .without(TestTable.STRATEGY_OPTION);
    String path = "path => '" + table.path() + "'";
    String sort = "hoodie.clustering.plan.strategy.sort.columns=part";
    assertThat(
            call(
                "giveway_enable(%s, options => '%s=%s')"
                    .formatted(path, TestTable.STRATEGY_OPTION, ClassNames.CATCH_UP)))
        .startsWith("enabled ");
    String plan = table.schedule("b");
    String write = table.upsert(100);
    table.run(plan);
    assertThat(spark.sql("CALL giveway_plans(" + path + ")").drop("detail").collectAsList())
        .containsExactly(RowFactory.create(plan, "gave_way", write));
    CompletableFuture<String> during =
        steps.meanwhile(
            ProtocolStep.GROUP_PREPARED,
            () -> {
              table.upsert(0, 2, 100, 102);
              return table
                  .guarded()
                  .locked(now -> call("giveway_status(%s, options => '%s')".formatted(path, sort)));
            });

    Cli.on(table, "cluster", "-m", "scheduleAndExecute", "--hoodie-conf", sort).lines(0);

    assertThat(Steps.result(during))
        .contains(
            "3 files, sorted, 2 rows behind, held by a job",
            "3 of 3      a  (overlap 2.0)",
            "held by process " + ProcessHandle.current().pid() + "@",
            " log files of ");
    JsonNode after =
        new ObjectMapper().readTree(call("giveway_status(" + path + ", json => true)"));
    assertThat(after.at("/partitions/0").toString())
        .isEqualTo("{\"path\":\"a\",\"files\":1,\"smallFiles\":1,\"overlap\":0.0}");
    assertThat(after.get("lock").isNull()).isTrue();
    assertThatThrownBy(() -> call("giveway_status(tabel => 'x')"))
        .hasMessageContaining("table, path, options, json");
    assertThat(call("giveway_disable(" + path + ")")).startsWith("disabled ");
    table.assertSound();
  }

  @Test
  void overlapCountsOnlyFilesThatShareValues() {
    table.with("hoodie.parquet.small.file.limit", "0");
    table.upsert(0, 5);
    table.upsert(3, 6);
    table.upsert(7, 9);

    assertThat(
            Cli.on(table, "status", "--hoodie-conf=hoodie.clustering.plan.strategy.sort.columns=id")
                .lines(0))
        .contains("      3 of 3      a  (overlap 0.67)");
  }

  @Test
  void countersReachHudisReporters() {
    table
        .with("hoodie.metrics.on", "true")
        .with("hoodie.metrics.reporter.type", "INMEMORY")
        .with("hoodie.metrics.reporter.metricsname.prefix", "orders")
        .upsert(0);
    Feed feed = new Feed(folder, table);
    StreamingQuery query = feed.start();
    feed.add(0);
    query.processAllAvailable();

    Metrics metrics =
        Metrics.getInstance(table.guarded().config().getMetricsConfig(), table.guarded().storage());
    assertThat(metrics.getRegistry().getGauges().get("orders.giveway.filesSpliced").getValue())
        .isEqualTo(1L);
    metrics.shutdown();
  }

  private String call(String procedure) {
    return String.join("\n", spark.sql("CALL " + procedure).as(Encoders.STRING()).collectAsList());
  }
}
