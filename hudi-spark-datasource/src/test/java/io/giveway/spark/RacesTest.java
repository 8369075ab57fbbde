package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.ClusteringRejectedException;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Rounds;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.clustering.update.strategy.SparkAllowUpdateStrategy;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The races that markers alone lose. Those of SQL and overwrites have their own tests. */
class RacesTest extends TableTestBase {
  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  void planCannotCommitBetweenIndexLookupAndStrategy(String type) {
    String plan = table.with(TestTable.TYPE, type).loaded().schedule("a");
    Steps.Pause lookedUp = steps.pauseAt(ProtocolStep.WRITE_LOOKED_UP);
    CompletableFuture<String> write = Steps.background(() -> table.upsert(0));
    lookedUp.arrival();

    CompletableFuture<PlanOutcome> outcome = runUntilItWaits(plan);
    lookedUp.resume();

    assertGaveWay(Steps.result(outcome), Steps.result(write));
    assertThat(steps.count(ProtocolStep.WRITE_BEGINS))
        .as("the load, and one run of the upsert")
        .isEqualTo(2);
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  void writeRunsAgainIfAJobWithoutTheGateCommitsAfterItsLookup(String type) {
    String plan = table.with(TestTable.TYPE, type).loaded().schedule("a");
    CompletableFuture<?> stockJob =
        steps.meanwhile(
            ProtocolStep.WRITE_LOOKED_UP,
            () -> {
              try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
                return stock.cluster(plan, true);
              }
            });

    table.upsert(0);

    Steps.result(stockJob);
    assertThat(table.guarded().timeline().isCompleted(plan)).isTrue();
    table.assertSound();
    assertThat(steps.count(ProtocolStep.WRITE_BEGINS))
        .as("the load, and two runs of the upsert")
        .isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"upsert, 0", "insert, 6"})
  void planScheduledAfterTheWriteTookItsViewGivesWay(String operation, long key) {
    table.loaded().with("hoodie.parquet.small.file.limit", "100000000");
    Steps.Pause started = steps.pauseAt(ProtocolStep.WRITE_STARTED);
    CompletableFuture<String> write =
        Steps.background(() -> table.write(Map.of(TestTable.OPERATION, operation), key));
    started.arrival();

    CompletableFuture<PlanOutcome> outcome = runUntilItWaits(table.schedule("a"));
    started.resume();

    assertGaveWay(Steps.result(outcome), Steps.result(write));
    assertThat(steps.count(ProtocolStep.WRITE_LOOKED_UP))
        .as("Hudi never called the strategy")
        .isZero();
    table.assertSound();
  }

  @Test
  void planCommitsOnceAnOlderWriteElsewhereHasEnded() {
    table.loaded();
    Steps.Pause started = steps.pauseAt(ProtocolStep.WRITE_STARTED);
    CompletableFuture<String> write = Steps.background(() -> table.upsert(100));
    started.arrival();

    CompletableFuture<PlanOutcome> outcome = runUntilItWaits(table.schedule("a"));
    started.resume();

    Steps.result(write);
    assertKind(Steps.result(outcome), PlanOutcome.Kind.COMMITTED);
    table.assertSound();
  }

  @Test
  void planThatStartsWhileTheRequestMarkerIsBeingWrittenGivesWay() {
    String plan = table.loaded().schedule("a");
    Steps.Pause marking = steps.pauseAt(ProtocolStep.WRITE_MARKING);
    CompletableFuture<String> write = Steps.background(() -> table.upsert(0));
    marking.arrival();
    Steps.Pause rewritten = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    CompletableFuture<PlanOutcome> outcome = Steps.background(() -> table.run(plan));
    rewritten.arrival();
    Steps.Pause markingAgain = steps.pauseAt(ProtocolStep.WRITE_MARKING);

    marking.resume();
    markingAgain.arrival();

    assertThat(table.markers()).containsExactly(plan + ".replacement.request.reject");
    assertThatThrownBy(
            () -> table.guarded().hooks(table.guarded().timeline()).validateClustering(plan))
        .isInstanceOf(ClusteringRejectedException.class);
    markingAgain.resume();
    rewritten.resume();
    assertGaveWay(Steps.result(outcome), Steps.result(write));
    table.assertSound();
  }

  @Test
  void planGivesWayPastTheBoundOfItsWait() {
    String plan = table.loaded().with(Options.GATE_WAIT.key(), "300").schedule("a");
    CompletableFuture<PlanOutcome> outcome =
        steps.meanwhile(ProtocolStep.WRITE_STARTED, () -> table.run(plan));

    String write = table.upsert(100);

    assertGaveWay(Steps.result(outcome), write);
    assertThat(Steps.result(outcome).detail()).contains(Options.GATE_WAIT.key());
    table.assertSound();
  }

  @Test
  void writeBetweenPlanningAndSchedulingKeepsItsGroupsOutOfTheRound() {
    table.loaded();
    CompletableFuture<String> write =
        steps.meanwhile(ProtocolStep.PLAN_DRAFTED, () -> table.upsert(0));

    List<String> round = Rounds.schedule(table.guarded());

    Steps.result(write);
    assertThat(round).hasSize(1);
    assertKind(table.run(round.get(0)), PlanOutcome.Kind.COMMITTED);
    assertThat(table.fileGroups("a")).isEqualTo(3);
    table.assertSound();
  }

  @Test
  void planOfStockHudiIsCheckedAgainstAWriteThatLeftNoMarker() {
    table.loaded().with(HoodieClusteringConfig.PARTITION_SELECTED.key(), "a");
    String plan;
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      plan = stock.scheduleClustering(Option.empty()).get();
    }

    String write =
        table.write(Map.of(TestTable.STRATEGY_OPTION, SparkAllowUpdateStrategy.class.getName()), 0);

    assertThat(table.markers()).isEmpty();
    assertGaveWay(table.run(plan), write);
    table.assertSound();
  }

  private CompletableFuture<PlanOutcome> runUntilItWaits(String plan) {
    CompletableFuture<PlanOutcome> outcome = Steps.background(() -> table.run(plan));
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> outcome.isDone() || steps.count(ProtocolStep.PLAN_WAITING) > 0);
    assertThat(outcome).isNotDone();
    return outcome;
  }
}
