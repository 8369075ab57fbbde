package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clustering that is started without Giveway's options, or without Giveway, on its tables. */
class StockClusteringTest extends TableTestBase {
  @Test
  void procedureWithoutTheSwitchObeysMarkers() {
    String plan = table.with("hoodie.metadata.enable", "true").loaded().schedule("a");
    table.upsert(0);

    List<Row> ran =
        spark
            .sql("CALL run_clustering(path => '%s', op => 'execute')".formatted(table.path()))
            .collectAsList();

    table.assertSound();
    assertThat(ran)
        .extracting(row -> row.getString(0) + " " + row.getString(2))
        .containsExactly(plan + " GAVE_WAY");
  }

  @Test
  void inlineClusteringWithoutTheSwitchObeysMarkers() {
    table.loaded().schedule("a");
    table.upsert(0);

    table.without(TestTable.STRATEGY_OPTION).with(Options.INLINE.key(), "true").upsert(100);

    table.assertSound();
  }

  @Test
  void writeWithoutTheSwitchIsTakenOverOnlyIfItClustersATableThatGivewayHasUsed() {
    Map<String, String> async = Map.of(Options.ASYNC.key(), "true");
    Map<String, String> unfit =
        Map.of(Options.ASYNC.key(), "true", "hoodie.clean.failed.writes.policy", "EAGER");
    table.without(TestTable.STRATEGY_OPTION).loaded();
    assertThat(setupOf(async)).isEmpty();

    String plan = table.schedule("a");
    assertThat(setupOf(async)).isPresent();
    assertThat(setupOf(Map.of())).isEmpty();
    assertThat(setupOf(unfit)).isEmpty();

    var pending = table.guarded().timeline().plan(plan).orElseThrow();
    table.guarded().markers().leave(pending, "20260301120005000", pending.fileGroups());
    assertThatThrownBy(() -> setupOf(unfit))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll("rejected", "needs LAZY", "disable");
  }

  @ParameterizedTest
  @ValueSource(strings = {"6", "9"})
  void stockJobCannotStartARejectedPlan(String version) {
    table.with("hoodie.write.table.version", version).with("hoodie.metadata.enable", "true");
    String plan = table.loaded().schedule("a");
    String write = table.upsert(0);

    assertThatThrownBy(() -> runStock(plan));

    assertThat(table.markers()).containsExactly(plan + ".replacement.request.reject");
    assertGaveWay(table.run(plan), write);
    table.assertSound();
  }

  @Test
  void stockJobThatHasStartedCannotCommitOverAWrite() {
    table.with("hoodie.metadata.streaming.write.enabled", "false");
    String plan = table.with("hoodie.metadata.enable", "true").loaded().schedule("a");
    Steps.Pause rewriting = steps.pauseAtCreate(markerOf(plan));
    CompletableFuture<?> job = Steps.background(() -> runStock(plan));
    rewriting.arrival();
    steps.at(
        ProtocolStep.WRITE_COMMITTED,
        write -> {
          rewriting.resume();
          Steps.result(job.handle((value, failure) -> write));
        });

    table.upsert(0);

    table.assertSound();
    assertThat(job).isCompletedExceptionally();
  }

  @Test
  void writeRunsAgainIfAStockJobCommitsDuringItsCheck() {
    String plan = table.loaded().schedule("a");
    steps.at(ProtocolStep.WRITE_MARKING, afterLookup -> {});
    CompletableFuture<?> job = steps.meanwhile(ProtocolStep.WRITE_MARKING, () -> runStock(plan));

    table.upsert(0);

    Steps.result(job);
    table.assertSound();
    assertThat(table.fileGroups("a")).isEqualTo(1);
  }

  @Test
  void writeRunsAgainIfAStockJobCommitsJustBeforeItIsStopped() {
    String plan = table.loaded().schedule("a");
    Steps.Pause rewriting = steps.pauseAtCreate(markerOf(plan));
    CompletableFuture<?> job = Steps.background(() -> runStock(plan));
    rewriting.arrival();
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("create") && path.contains("/.giveway/history/")) {
            // The write has found the plan pending, and begins to remove it.
            rewriting.resume();
            Steps.result(job.handle((value, failure) -> path));
          }
        });

    table.upsert(0);

    Steps.result(job);
    table.assertSound();
    assertThat(table.fileGroups("a")).isEqualTo(1);
  }

  @Test
  void writeCommitsThoughItsPlanCannotBeWithdrawn() {
    String plan = table.loaded().schedule("a");
    var failuresLeft = TestDisk.fail("rename", ".*/withdrawn/.*", 1);

    String write = table.upsert(0);

    assertThat(failuresLeft).hasValue(0);
    assertGaveWay(table.run(plan), write);
    table.assertSound();
  }

  @Test
  void stockJobCannotCommitAPlanWhoseRemovalWasCutOff() {
    String plan = table.loaded().schedule("a");
    steps.at(ProtocolStep.ROLLBACK_SWEPT, Steps.FAIL);
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      var rewritten = stock.cluster(plan, false);
      rewritten.getWriteStatuses().count();
      var timeline = table.guarded().timeline();
      assertThatThrownBy(() -> new PlanRunner(table.guarded()).purge(PlanOutcome.died(plan)))
          .hasMessage("injected");

      assertThatThrownBy(
          () ->
              timeline
                  .metaClient()
                  .getActiveTimeline()
                  .transitionClusterInflightToComplete(
                      false, timeline.find(plan).orElseThrow(), new HoodieReplaceCommitMetadata()));
    }
    table.upsert(100);
    table.assertSound();
  }

  @Test
  void planThatAStockJobStartsJustAfterItsWithdrawalIsRemoved() throws IOException {
    String plan = table.loaded().schedule("a");
    table.upsert(0);
    Files.createFile(Path.of(table.path(), ".hoodie/timeline", plan + ".clustering.inflight"));

    table.upsert(100);

    table.assertSound();
  }

  private Optional<TableSetup> setupOf(Map<String, String> options) {
    return TableSetup.ofWrite(table.path(), Sessions.hadoop(spark), options, Map.of());
  }

  private Object runStock(String plan) {
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      return stock.cluster(plan, true);
    }
  }

  /** Matches the marker that Hudi makes before it writes a file of the plan. */
  private static String markerOf(String plan) {
    return ".*" + plan + "\\.parquet\\.marker.*";
  }
}
