package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Feed;
import io.giveway.testing.Rounds;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hudi's commands that undo commits, or change a table's indexes or version, beside plans. */
class MaintenanceTest extends TableTestBase {
  private SparkSession session;

  @BeforeEach
  void makeSession() {
    session = spark.newSession();
    table.with("hoodie.metadata.enable", "true");
    TestTable.SMALL.forEach(session.conf()::set);
    session.conf().set("hoodie.metadata.enable", "true");
    session.conf().set(TestTable.STRATEGY_OPTION, ClassNames.STRATEGY);
  }

  @AfterEach
  void dropTable() {
    session.sql("DROP TABLE IF EXISTS t");
  }

  @Test
  void writeIsRolledBackOnlyAfterThePlanThatRewroteIt() {
    String write = register().upsert(6);
    String plan = table.schedule("a");
    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);

    assertThatThrownBy(() -> rollBack(write))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(write, plan, "rollback_to_savepoint");

    table.assertSound();
    rollBack(plan);
    rollBack(write);
    table.expectGone(id -> id == 6);
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rollback_to_instant", "rollback_to_savepoint"})
  void runningPlanIsRemovedBeforeItsRowsAreUndone(String procedure) {
    String loaded = register().commits().get(0).requestedTime();
    call("create_savepoint(table => 't', commit_time => '%s')", loaded);
    String write = table.upsert(6);
    String plan = table.schedule("a");
    Steps.Pause rewritten = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    CompletableFuture<PlanOutcome> outcome = Steps.background(() -> table.run(plan));
    rewritten.arrival();
    steps.at(ProtocolStep.WRITE_EVICTING, fence -> rewritten.resume());
    // The worst moment for a commit: the undoing is planned, and the write's files are still there.
    TestDisk.listen(
        (operation, path) -> {
          if (path.matches(".*/table/.hoodie/timeline/\\d+\\.(rollback|restore)\\.inflight")
              && !Thread.currentThread().getName().equals("rival")) {
            rewritten.resume();
            Steps.result(outcome);
          }
        });

    call(
        procedure + "(table => 't', instant_time => '%s')",
        procedure.endsWith("instant") ? write : loaded);

    table.expectGone(id -> id == 6);
    table.assertSound();
    assertKind(Steps.result(outcome), PlanOutcome.Kind.GAVE_WAY);
  }

  @Test
  void noPlanIsScheduledDuringARestore() {
    String loaded = register().commits().get(0).requestedTime();
    call("create_savepoint(table => 't', commit_time => '%s')", loaded);
    table.upsert(6);
    AtomicInteger rollbacks = new AtomicInteger();
    TestDisk.listen(
        (operation, path) -> {
          // The restore's first rollback takes the fence away, and its second the write.
          if (operation.equals("create")
              && path.matches(".*/table/.hoodie/timeline/\\d+\\.rollback\\.inflight")
              && rollbacks.incrementAndGet() == 2) {
            Rounds.schedule(table.guarded()).forEach(table::run);
          }
        });

    call("rollback_to_savepoint(table => 't', instant_time => '%s')", loaded);

    assertThat(rollbacks).hasValueGreaterThan(1);
    table.expectGone(id -> id == 6);
    table.assertSound();
  }

  @Test
  void streamCanReplayWhatARestoreHasUndoneAsTheErrorSays() throws Exception {
    Feed feed = new Feed(folder, register());
    table.with("semantics", "exactly_once");
    feed.add(6).drain();
    String kept = table.commits().get(1).requestedTime();
    call("create_savepoint(table => 't', commit_time => '%s')", kept);
    feed.add(7).add(8).drain();
    call("rollback_to_savepoint(table => 't', instant_time => '%s')", kept);

    Path oldest = feed.checkpoint().resolve("offsets/0");
    Path purged = Files.move(oldest, folder.resolve("purged"));
    assertThatThrownBy(feed::drain)
        .hasMessageContaining("no longer reaches back to batch 1")
        .hasMessageNotContaining("delete commits");
    Files.move(purged, oldest);
    assertThatThrownBy(feed::drain).hasMessageContainingAll("restore", "delete commits/1 ", ".crc");

    for (String file : List.of("commits/1", "commits/2", "offsets/2")) {
      Files.delete(feed.checkpoint().resolve(file));
      Files.deleteIfExists(feed.checkpoint().resolve(file.replace("/", "/.") + ".crc"));
    }
    feed.drain();
    table.assertSound();
  }

  @Test
  void indexIsCreatedAndDroppedUnderTheLockAndFollowsARunningPlan() {
    String plan = register().schedule("a");
    long before = steps.count(ProtocolStep.WRITE_BEGINS);
    CompletableFuture<?> created =
        steps.meanwhile(
            ProtocolStep.PLAN_REWRITTEN, () -> session.sql("CREATE INDEX record_index ON t (id)"));

    PlanOutcome outcome = table.run(plan);

    Steps.result(created);
    assertThat(outcome.kind()).as(outcome.line()).isEqualTo(PlanOutcome.Kind.COMMITTED);
    assertThat(indexes()).contains("record_index");
    table.write(
        Map.of("hoodie.index.type", "RECORD_INDEX", "hoodie.metadata.record.index.enable", "true"),
        0);
    table.assertSound();
    session.sql("DROP INDEX record_index ON t");
    assertThat(indexes()).doesNotContain("record_index");
    assertThat(steps.count(ProtocolStep.WRITE_BEGINS) - before).isEqualTo(3);
  }

  @Test
  void procedureThatTakesNoLockRunsUnderTheTablesAndAnUpgradeIsRefusedBesideAPlan() {
    String plan = register().schedule("a");
    List<Boolean> locked = new CopyOnWriteArrayList<>();
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("delete") && path.endsWith(".hoodie/metadata")) {
            table.guarded().confirmLock();
            locked.add(true);
          }
        });

    call("delete_metadata_table(table => '%s')", "t");

    assertThat(locked).isNotEmpty();
    assertThatThrownBy(() -> call("downgrade_table(table => 't', to_version => '%s')", "EIGHT"))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(plan, "purge_pending_instant");
    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
    call("downgrade_table(table => 't', to_version => '%s')", "EIGHT");
    assertThat(table.guarded().timeline().version()).isEqualTo(HoodieTableVersion.EIGHT);
    table.assertSound();
  }

  private Set<String> indexes() {
    return table.guarded().timeline().metaClient().getTableConfig().getMetadataPartitions();
  }

  private TestTable register() {
    table.loaded();
    session.sql("CREATE TABLE t USING hudi LOCATION '%s'".formatted(table.path()));
    return table;
  }

  private void rollBack(String instant) {
    call("rollback_to_instant(table => 't', instant_time => '%s')", instant);
  }

  private void call(String procedure, String argument) {
    session.sql("CALL " + procedure.replace("%s", argument));
  }

  @Test
  void secondaryIndexBringsTheTimelineServer() {
    table
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.metadata.global.record.level.index.enable", "true")
        .loaded();
    SparkSession session = spark.newSession();
    table.options().forEach(session.conf()::set);
    session.sql("DROP TABLE IF EXISTS indexed");
    session.sql("CREATE TABLE indexed USING hudi LOCATION '" + table.path() + "'");
    table.without("hoodie.embed.timeline.server");
    assertThat(table.guarded().config().isEmbeddedTimelineServerEnabled()).isFalse();

    session.sql("CREATE INDEX by_val ON indexed (val)");

    // It is not started here, since it cannot be kept to loopback.
    assertThat(table.guarded().config().isEmbeddedTimelineServerEnabled()).isTrue();
  }
}
