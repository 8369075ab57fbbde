package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.rewrite.Rewrite;
import io.giveway.clustering.internal.rewrite.SparkRewrite;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.testing.Rounds;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;

/** The cleaner and the archiver beside plans. */
class RetentionTest extends TableTestBase {
  @Test
  void roundOfPlansCostsNoHistory() {
    table.with("hoodie.metadata.enable", "true").with("hoodie.clean.commits.retained", "2");
    table.upsert(0, 100, 200);
    String before = table.upsert(0, 1, 101, 201);
    List<Row> then = table.expected();
    List<String> round = Rounds.schedule(table.guarded());
    assertThat(round).hasSize(3);
    round.forEach(plan -> assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED));

    table.upsert(0);

    assertThat(asOf(before)).containsExactlyInAnyOrderElementsOf(then);
    table.upsert(0);
    assertThatThrownBy(() -> asOf(before)).hasMessageContaining("cleaned up");
    table.assertSound();
  }

  @Test
  void plansPushNoWriteIntoTheArchive() {
    archiveEarly().upsert(0, 100, 200);
    Rounds.schedule(table.guarded()).forEach(table::run);
    String second = table.upsert(0);
    table.upsert(0);

    assertThat(table.commits()).hasSize(6);
    table.upsert(0);
    assertThat(table.guarded().timeline().find(second)).isEmpty();
  }

  @Test
  void rollbackThatNamesAnArchivedCommitIsNotFinished() {
    String first = archiveEarly().with("hoodie.clean.automatic", "false").upsert(0);
    GuardedTable guarded = table.guarded();
    Timeline now = guarded.timeline();
    guarded
        .hudi(now)
        .scheduleRollback(
            guarded.context(),
            now.metaClient().createNewInstantTime(false),
            now.find(first).orElseThrow(),
            false,
            false,
            false);

    table.upsert(100);
    table.upsert(100);
    table.upsert(100);

    assertThat(guarded.timeline().find(first)).isEmpty();
    table.assertRows();
  }

  @Test
  void planThatThrowsAfterItsCommitIsKeptThoughItIsArchivedByThen() {
    String plan = archiveEarly().loaded().schedule("a");
    GuardedTable guarded = table.guarded();
    steps.at(ProtocolStep.PLAN_COMMITTED, Steps.FAIL);
    Function<Plan, Rewrite> slowToStop =
        claimed ->
            new SparkRewrite(guarded, claimed) {
              @Override
              public boolean stop() {
                IntStream.range(0, 4).forEach(write -> table.upsert(100));
                return super.stop();
              }
            };

    PlanOutcome outcome = PlanRunner.inWriter(guarded, slowToStop).run(plan);

    assertThat(guarded.timeline().find(plan)).isEmpty();
    table.assertSound();
    assertKind(outcome, PlanOutcome.Kind.COMMITTED);
  }

  @Test
  void deletedRowStaysGoneWhenTheArchiverPassesARestore() {
    table
        .with(TestTable.TYPE, MOR)
        .with("hoodie.clean.automatic", "false")
        .with("hoodie.compact.inline.max.delta.commits", "1");
    String first =
        archiveEarly()
            .with("hoodie.keep.min.commits", "3")
            .with("hoodie.keep.max.commits", "4")
            .upsert(0, 1);
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.savepoint(first, "user", "");
      stock.restoreToSavepoint(first);
      stock.deleteSavepoint(first);
    }
    String update = table.upsert(0);
    table.save(
        SaveMode.Append,
        Map.of(TestTable.OPERATION, "delete", "hoodie.compact.inline", "true"),
        table.rows(0));
    table.expectGone(id -> id == 0);

    table.upsert(100);

    assertThat(table.guarded().timeline().find(update)).isEmpty();
    table.assertRows();
  }

  private TestTable archiveEarly() {
    return table
        .with("hoodie.clean.commits.retained", "1")
        .with("hoodie.keep.min.commits", "2")
        .with("hoodie.keep.max.commits", "3");
  }

  private List<Row> asOf(String instant) {
    return spark
        .read()
        .format("hudi")
        .option("as.of.instant", instant)
        .load(table.path())
        .select("id", "part", "val", "ts")
        .collectAsList();
  }

  @Test
  void emptyCleanFileFailsNoWrite() throws IOException {
    table.loaded().schedule("a");
    String time = table.guarded().timeline().metaClient().createNewInstantTime(false);
    Files.createFile(Path.of(table.path(), ".hoodie/timeline", time + "_" + time + ".clean"));

    table.with("hoodie.clean.automatic", "false").upsert(100);

    table.assertRows();
  }
}
