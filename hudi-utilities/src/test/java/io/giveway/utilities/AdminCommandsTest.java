package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.giveway.clustering.internal.Scala;
import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableProperties;
import io.giveway.clustering.internal.table.Outcome;
import io.giveway.spark.internal.session.Sessions;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.io.IOException;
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
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;

/** {@code enable}, {@code disable} and {@code status}. */
class AdminCommandsTest extends TableTestBase {
  @Test
  void writerThatForgotTheSwitchObeysAnEnabledTableEvenAfterAnOverwrite() {
    table.without(TestTable.SWITCH).loaded();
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
    String lock = Options.LOCK.key() + "=" + ZookeeperBasedLockProvider.class.getName();
    table.loaded().without(TestTable.SWITCH);
    Cli.on(table, "enable").lines(0);

    Cli.on(table, "cluster", "--hoodie-conf", lock).assertRefused(Options.LOCK.key(), "must agree");
    Cli.on(table, "enable", "--hoodie-conf", lock).assertRefused("disable");
    assertThatThrownBy(
            () -> table.write(Map.of(Options.LOCK.key(), InProcessLockProvider.class.getName()), 0))
        .hasMessageContaining("must agree");
    assertThatThrownBy(
            () ->
                table.write(Map.of(TestTable.SWITCH, SparkAllowUpdateStrategy.class.getName()), 0))
        .hasMessageContaining("must agree");
    table.assertSound();
  }

  @Test
  void hudisOwnClusteringCannotCommitOnAnEnabledTable() {
    String plan = table.loaded().schedule("a");
    Cli.on(table, "enable").lines(0);

    try (SparkRDDWriteClient<?> client =
        HoodieCLIUtils.createHoodieWriteClient(
            spark, table.path(), Scala.immutable(TestTable.SMALL), scala.Option.empty())) {
      assertThatThrownBy(() -> client.cluster(plan, true))
          .rootCause()
          .hasMessageContaining("HoodieClusteringJob");
    }
    table.upsert(0);
    table.assertSound();
  }

  @Test
  void disableRemovesPlansAndRestoresWhatWasThere() {
    TableProperties properties = new TableProperties(table.loaded().path(), Sessions.hadoop(spark));
    properties.update(Map.of("hoodie.write.concurrency.mode", "SINGLE_WRITER"), Set.of());
    Map<String, String> before = properties.require().asMap();
    Cli.on(table, "enable", "--hoodie-conf", Options.GRACE_COMMITS.key() + "=9").lines(0);
    String plan = table.schedule("a");
    table.schedule("b");
    table.upsert(100);

    CompletableFuture<Cli> whileRunning =
        steps.meanwhile(Step.PLAN_REWRITTEN, () -> Cli.on(table, "disable"));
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
    assertThat(
            Cli.on(table, "status", "--hoodie-conf=hoodie.giveway.starved.after.commits=1").out())
        .containsPattern("SparkTakeTurnsStrategy.*\n +3 files for \\d+ s  a\n");
  }

  @Test
  void statusShowsPlansAndSmallFilesAndChangesNothing() throws IOException {
    String gone = table.with("hoodie.metadata.enable", "true").loaded().schedule("a");
    String first = table.upsert(0);
    table.run(gone);
    String running = table.schedule("b");
    Steps.Pause rewritten = steps.pauseAt(Step.PLAN_REWRITTEN);
    CompletableFuture<Outcome> outcome = Steps.background(() -> table.run(running));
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
            "partitionCommit");
    assertThat(json.at("/pending/0").fieldNames())
        .toIterable()
        .containsExactly("plan", "state", "ageSeconds", "files", "owner", "ownerAlive", "markers");
    assertThat(json.at("/pending/0/markers/0/write").asText()).isEqualTo(second);
    assertThat(json.at("/recent/0").toString())
        .startsWith(
            "{\"plan\":\"%s\",\"outcome\":\"gave_way\",\"write\":\"%s\"".formatted(gone, first));
    assertThat(json.at("/partitions/1").toString())
        .isEqualTo("{\"path\":\"b\",\"files\":3,\"smallFiles\":3}");
    rewritten.resume();
    Steps.result(outcome);
  }
}
