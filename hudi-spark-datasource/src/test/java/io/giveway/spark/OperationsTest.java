package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Rounds;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hudi.exception.HoodieWriteConflictException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of Hudi's write operations against a running plan. */
class OperationsTest extends TableTestBase {
  @ParameterizedTest
  @CsvSource({
    "insert, COMMITTED",
    "bulk_insert, COMMITTED",
    "delete, GAVE_WAY",
    "insert_overwrite, GAVE_WAY",
    "insert_overwrite_table, GAVE_WAY"
  })
  void writeDuringExecution(String operation, PlanOutcome.Kind kind) {
    String plan = table.loaded().with("hoodie.parquet.small.file.limit", "100000000").schedule("a");
    List<Row> rows = table.rows(operation.equals("delete") ? 0 : 6);
    CompletableFuture<?> write =
        steps.meanwhile(
            ProtocolStep.PLAN_REWRITTEN,
            () -> table.save(SaveMode.Append, Map.of(TestTable.OPERATION, operation), rows));

    PlanOutcome outcome = table.run(plan);

    Steps.result(write);
    table.expect(rows);
    table.expectGone(
        id ->
            switch (operation) {
              case "delete" -> id == 0;
              case "insert_overwrite" -> id < 6;
              case "insert_overwrite_table" -> id != 6;
              default -> false;
            });
    assertKind(outcome, kind);
    table.assertSound();
  }

  @Test
  void planWaitsForAnOverwriteThatHasDeclaredNoUpdate() {
    String plan = table.loaded().schedule("a");
    CompletableFuture<PlanOutcome> outcome = new CompletableFuture<>();
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("create")
              && path.endsWith(".parquet")
              && !path.contains(plan)
              && steps.count(ProtocolStep.PLAN_CLAIMED) == 0) {
            Steps.background(() -> outcome.complete(table.run(plan)));
            await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> outcome.isDone() || steps.count(ProtocolStep.PLAN_WAITING) > 0);
          }
        });

    String write = table.write(Map.of(TestTable.OPERATION, "insert_overwrite"), 6);

    table.expectGone(id -> id < 6);
    assertGaveWay(Steps.result(outcome), write);
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop", "save mode"})
  void deletingWriteWaitsOnlyForTheOwnerToRemoveItsPlan(String how) {
    String inA = table.loaded().schedule("a");
    String inB = table.schedule("b");
    Steps.Pause rewritten = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    CompletableFuture<PlanOutcome> outcome = Steps.background(() -> table.run(inA));
    rewritten.arrival();
    CompletableFuture<List<String>> whileWaiting =
        steps.meanwhile(
            ProtocolStep.WRITE_EVICTING,
            () -> {
              List<String> pending = table.pendingPlans();
              assertThat(Rounds.schedule(table.guarded())).isEmpty();
              rewritten.resume();
              return pending;
            });

    if (how.equals("drop")) {
      table.save(
          SaveMode.Append,
          Map.of(
              TestTable.OPERATION,
              "delete_partition",
              "hoodie.datasource.write.partitions.to.delete",
              "a"),
          List.of());
      table.expectGone(id -> id < 100);
      assertKind(table.run(inB), PlanOutcome.Kind.COMMITTED);
    } else {
      table.expectGone(id -> true);
      table.expect(table.save(SaveMode.Overwrite, Map.of(), table.rows(7)));
    }

    assertThat(Steps.result(whileWaiting)).contains(inA);
    assertKind(Steps.result(outcome), PlanOutcome.Kind.GAVE_WAY);
    table.assertSound();
  }

  @Test
  void twoWritersOnOneFileGroupStillConflict() {
    table.loaded();
    CompletableFuture<String> first =
        steps.meanwhile(ProtocolStep.WRITE_STARTED, () -> table.upsert(0));

    assertThatThrownBy(() -> table.upsert(0)).isInstanceOf(HoodieWriteConflictException.class);
    Steps.result(first);
    table.assertSound();
  }
}
