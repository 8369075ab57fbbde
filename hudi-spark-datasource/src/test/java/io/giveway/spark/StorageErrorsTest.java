package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import java.io.FileNotFoundException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hudi.exception.HoodieIOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Errors of the disk at the marker, the commit and the rollback. */
class StorageErrorsTest extends TableTestBase {
  @Test
  void markerThatCannotBeWrittenFailsNoWriteAndLosesNothing() {
    String plan = table.loaded().schedule("a");
    TestDisk.fail("create", ".*\\.reject", Integer.MAX_VALUE);
    CompletableFuture<String> write =
        steps.meanwhile(ProtocolStep.PLAN_REWRITTEN, () -> table.upsert(0));

    assertGaveWay(table.run(plan), Steps.result(write));
    table.assertSound();
  }

  @Test
  void planWhoseCommitFailsIsRolledBackFromTheMetadataTableToo() {
    setbacks.expect(Setback.FAILED_PLAN);
    String plan = table.with("hoodie.metadata.enable", "true").loaded().schedule("a");
    TestDisk.fail("rename", ".*/table/.hoodie/timeline/.*\\.replacecommit", 1);

    assertKind(table.run(plan), PlanOutcome.Kind.FAILED);
    table.assertSound();
    assertThat(table.fileGroups("a")).isEqualTo(3);
  }

  @Test
  void planThatThrowsAfterItsCommitIsKept() {
    String plan = table.loaded().schedule("a");
    steps.at(ProtocolStep.PLAN_COMMITTED, StorageErrorsTest::loseTheReply);

    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
    table.assertSound();
  }

  @Test
  void planWhoseOutcomeCannotBeReadIsNotCleanedUp() {
    setbacks.expect(Setback.FAILED_PLAN);
    String plan = table.loaded().schedule("a");
    steps.at(
        ProtocolStep.PLAN_COMMITTED,
        instant -> {
          TestDisk.fail("list", ".*/timeline", Integer.MAX_VALUE);
          loseTheReply(instant);
        });

    assertKind(table.run(plan), PlanOutcome.Kind.FAILED);
    TestDisk.listen(TestDisk.Listener.NONE);
    table.upsert(0);

    assertThat(table.fileGroups("a")).isEqualTo(1);
    table.assertSound();
  }

  @Test
  void writeWhoseCommitFailsIsRolledBack() {
    table.loaded();
    TestDisk.fail("rename", ".*\\d\\.commit", 1);

    assertThatThrownBy(() -> table.upsert(0, 7)).hasStackTraceContaining("injected");
    table.assertSound();
  }

  @ParameterizedTest
  @CsvSource({
    "rename, .*rollback.requested",
    "delete, .*parquet",
    "delete, .*clustering.requested",
    "rename, .*\\.rollback",
    "delete, .*reject"
  })
  void failedRollbackIsFinishedByAWriter(String operation, String path) {
    setbacks.expect(Setback.FAILED_PLAN);
    String plan = table.loaded().schedule("a");
    AtomicReference<AtomicInteger> failures = new AtomicReference<>();
    steps.meanwhile(
        ProtocolStep.PLAN_REWRITTEN,
        () -> {
          table.upsert(0);
          return failures.getAndSet(TestDisk.fail(operation, path, 1000));
        });

    assertKind(table.run(plan), PlanOutcome.Kind.FAILED);
    assertThat(failures.get()).hasValueLessThan(1000);
    table.assertRows();
    TestDisk.listen(TestDisk.Listener.NONE);
    if (table.guarded().owners().exists(plan)) {
      table.age(".hoodie/.giveway/owners/" + plan);
    }
    table.upsert(1);

    table.assertSound();
  }

  private static void loseTheReply(String instant) {
    throw new HoodieIOException("injected: no reply to the commit of " + instant);
  }

  @Test
  void planningOutlivesAFileThatARollbackTakesFromTheMetadataTable() {
    table.with("hoodie.metadata.enable", "true").loaded();
    AtomicBoolean there = new AtomicBoolean(true);
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("open")
              && path.matches(".*/metadata/files/.*\\.log\\..*")
              && there.getAndSet(false)) {
            throw new FileNotFoundException(path);
          }
        });
    table.schedule("a");
    assertThat(there).isFalse();
  }

  @Test
  void writeRunsAgainOnlyForAFileThatWentWithAPlan() {
    String plan = table.loaded().schedule("a");
    new PlanRunner(table.guarded()).purge(PlanOutcome.stopped(plan));
    long before = steps.count(ProtocolStep.WRITE_BEGINS);

    steps.at(ProtocolStep.WRITE_STARTED, instant -> missFile(plan + ".clustering.requested"));
    table.upsert(0);
    steps.at(ProtocolStep.WRITE_STARTED, instant -> missFile("input.json"));
    assertThatThrownBy(() -> table.upsert(1)).hasStackTraceContaining("input.json");

    assertThat(steps.count(ProtocolStep.WRITE_BEGINS) - before).isEqualTo(3);
    table.assertSound();
  }

  @Test
  void writeRunsAgainForAFileThatAPlanHasReplaced() {
    String file =
        table.loaded().files().stream()
            .filter(name -> name.matches("(.*/)?a/[^.].*parquet"))
            .findFirst()
            .orElseThrow();
    table.run(table.schedule("a"));
    steps.at(ProtocolStep.WRITE_STARTED, instant -> missFile(file));

    table.upsert(0);

    table.assertSound();
  }

  private static void missFile(String name) {
    throw new HoodieIOException("injected", new FileNotFoundException(name));
  }
}
