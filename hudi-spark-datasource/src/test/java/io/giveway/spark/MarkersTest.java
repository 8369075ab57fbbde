package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.RejectMarker;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Assumes;
import io.giveway.testing.Rounds;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The two markers, and the two calls of {@code validateClustering}. */
class MarkersTest extends TableTestBase {
  @Test
  @Assumes(
      by = "UpdateStrategyBase NamedClasses",
      that =
          "A write that finds a pending plan builds the update strategy with three arguments, and gives it the tagged records.")
  void updateBeforeExecutionAbortsThePlanWithoutReadingData() {
    String plan = table.loaded().schedule("a");

    String write = table.upsert(0);

    assertThat(table.markers()).containsExactly(plan + ".replacement.request.reject");
    RejectMarker marker = table.guarded().markers().find(plan).orElseThrow();
    assertThat(marker.write()).contains(write);
    assertThat(marker.fileGroups()).singleElement().asString().startsWith("a/");
    List<String> opened = new CopyOnWriteArrayList<>();
    TestDisk.listen((operation, path) -> opened.add(operation + " " + path));
    PlanOutcome outcome = table.run(plan);
    assertThat(opened).isNotEmpty().noneMatch(line -> line.endsWith(".parquet"));
    assertGaveWay(outcome, write);
    assertThat(steps.count(ProtocolStep.PLAN_CLAIMED)).isZero();
    table.assertSound();
  }

  @Test
  @Tag("smoke")
  void updateDuringExecutionRollsThePlanBackAndRemovesTheMarkerLast() {
    String plan = table.loaded().schedule("a");
    Steps.Pause rewritten = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    Steps.Pause rolledBack = steps.pauseAt(ProtocolStep.ROLLBACK_DONE);
    CompletableFuture<PlanOutcome> outcome = Steps.background(() -> table.run(plan));
    rewritten.arrival();

    String write = table.upsert(0);

    assertThat(table.markers()).containsExactly(plan + ".replacement.inflight.reject");
    assertThat(table.files()).anyMatch(file -> file.endsWith(plan + ".parquet"));
    rewritten.resume();
    rolledBack.arrival();
    assertThat(table.pendingPlans()).isEmpty();
    assertThat(table.markers()).hasSize(1);
    rolledBack.resume();
    assertGaveWay(Steps.result(outcome), write);
    table.assertSound();
  }

  @Test
  void writeElsewhereLeavesNoMarkerAndThePlanCommits() {
    String plan = table.loaded().schedule("a");
    table.upsert(100);
    CompletableFuture<List<String>> markers =
        steps.meanwhile(
            ProtocolStep.PLAN_REWRITTEN,
            () -> {
              table.with("hoodie.parquet.small.file.limit", "100000000").upsert(6, 101);
              return table.markers();
            });

    PlanOutcome outcome = table.run(plan);

    assertThat(Steps.result(markers)).isEmpty();
    assertThat(outcome.line()).isEqualTo("plan " + plan + " committed: 3 files before, 1 after");
    assertThat(table.fileGroups("a")).isEqualTo(2);
    table.assertSound();
  }

  @ParameterizedTest
  @CsvSource({"request, ''", "inflight, '{\"version\":1,\"wri'"})
  void emptyOrTornMarkerOfEitherKindCounts(String kind, String content) throws IOException {
    String plan = table.loaded().schedule("a");
    Path markers = Files.createDirectories(Path.of(table.path(), ".hoodie", ".tmp"));
    Files.writeString(markers.resolve(plan + ".replacement." + kind + ".reject"), content);

    assertKind(table.run(plan), PlanOutcome.Kind.GAVE_WAY);
    table.assertSound();
  }

  @Test
  void conflictCostsOnlyItsOwnPlanAndItsPartitionIsNotForgotten() {
    GuardedTable guarded = table.loaded().guarded();
    List<String> round = Rounds.schedule(guarded);
    table.upsert(0);

    assertThat(round.stream().map(table::run).map(PlanOutcome::kind))
        .containsExactly(PlanOutcome.Kind.GAVE_WAY, PlanOutcome.Kind.COMMITTED);
    assertThat(Rounds.schedule(guarded).stream().map(table::run).map(PlanOutcome::kind))
        .containsExactly(PlanOutcome.Kind.COMMITTED);
    assertThat(Rounds.schedule(guarded)).as("nothing is left to gain").isEmpty();
    assertThat(List.of(table.fileGroups("a"), table.fileGroups("b"))).containsOnly(1);
    table.assertSound();
  }

  @Test
  void runningPlanIsCancelledAndRolledBackOnlyAfterItsTasksHaveEnded() {
    String plan = table.loaded().schedule("a");
    Steps.Pause writing = steps.pauseAtCreate(".*" + plan + "\\.parquet");
    CompletableFuture<PlanOutcome> outcome = Steps.background(() -> table.run(plan));
    writing.arrival();

    String write = table.upsert(0);

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> spark.sparkContext().statusTracker().getActiveJobIds().length == 0);
    await()
        .during(Duration.ofSeconds(2))
        .until(() -> steps.count(ProtocolStep.ROLLBACK_SCHEDULED) == 0);
    writing.resume();
    assertGaveWay(Steps.result(outcome), write);
    assertThat(steps.count(ProtocolStep.PLAN_REWRITTEN)).isZero();
    table.assertSound();
  }
}
