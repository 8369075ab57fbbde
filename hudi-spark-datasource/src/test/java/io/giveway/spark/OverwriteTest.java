package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.SparkCatchUpClusteringStrategy;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.guard.TableWipe;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Rounds;
import io.giveway.testing.Samples;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IORunnable;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code SaveMode.Overwrite} deletes the table's folder, and so runs beside no other write. */
class OverwriteTest extends TableTestBase {
  @Test
  void overwriteWaitsForARunningWrite() {
    table.loaded();
    Steps.Pause writing = steps.pauseAt(ProtocolStep.WRITE_STARTED);
    CompletableFuture<List<Row>> write =
        Steps.background(() -> table.save(SaveMode.Append, Map.of(), table.rows(0, 200)));
    writing.arrival();

    assertThatThrownBy(
            () ->
                table.save(SaveMode.Overwrite, Map.of(Options.GATE_WAIT.key(), "0"), table.rows(7)))
        .hasMessageContaining("is running. Nothing was changed");
    table.assertRows();
    CompletableFuture<List<Row>> overwrite =
        Steps.background(() -> table.save(SaveMode.Overwrite, Map.of(), table.rows(7)));
    steps.awaitStep(ProtocolStep.WIPE_WAITING);
    writing.resume();

    Steps.result(write);
    table.expectGone(id -> true);
    table.expect(Steps.result(overwrite));
    table.assertSound();
  }

  /** An overwrite deletes file by file, so the write may find any part of the table gone. */
  @ParameterizedTest
  @ValueSource(strings = {"", ".hoodie/timeline"})
  void committedWriteSucceedsIfAnOverwriteDeletesTheTableAsItCleans(String deleted) {
    writeAndBeforeCleaning(() -> FileUtils.deleteDirectory(new File(table.path(), deleted)));

    FileUtils.deleteQuietly(new File(table.path()));
    table.expect(table.save(SaveMode.Overwrite, Map.of(), table.rows(7)));
    table.assertSound();
  }

  @Test
  void committedWriteSucceedsIfItsCleaningFailsAfterAnOverwrite() {
    List<Row> rows = table.rows(7);

    writeAndBeforeCleaning(
        () -> {
          Steps.result(Steps.background(() -> table.save(SaveMode.Overwrite, Map.of(), rows)));
          throw new HoodieException("injected");
        });

    table.expect(rows);
    table.assertSound();
  }

  @Test
  void committedWriteSucceedsIfItsCleaningFailsAsAnOverwriteBegins() {
    CompletableFuture<List<Row>> overwrite = new CompletableFuture<>();

    writeAndBeforeCleaning(
        () -> {
          Steps.Pause fenced = steps.pauseAt(ProtocolStep.WRITE_BEGINS);
          Steps.background(
              () -> overwrite.complete(table.save(SaveMode.Overwrite, Map.of(), table.rows(7))));
          fenced.arrival();
          throw new HoodieException("injected");
        });

    steps.resumeAll();
    table.expect(Steps.result(overwrite));
    table.assertSound();
  }

  @Test
  void failedCleaningIsReportedIfNothingOverwritesTheTable() {
    assertThatThrownBy(
            () ->
                writeAndBeforeCleaning(
                    () -> {
                      throw new HoodieException("injected");
                    }))
        .hasStackTraceContaining("injected");
  }

  /** Runs a write whose rows will be overwritten, and the action just after its commit. */
  private void writeAndBeforeCleaning(IORunnable action) {
    table.loaded();
    AtomicBoolean ran = new AtomicBoolean();
    steps.at(
        ProtocolStep.WRITE_CHECKED,
        write ->
            TestDisk.listen(
                (operation, path) -> {
                  if (operation.equals("delete")
                      && path.endsWith(".heartbeat/" + write)
                      && !ran.getAndSet(true)) {
                    action.run();
                  }
                }));

    table.save(SaveMode.Append, Map.of(), table.rows(0, 200));

    assertThat(ran).isTrue();
    table.expectGone(id -> true);
  }

  @Test
  void writeRemovesAnOverwriteThatWentInflightAfterItsRollback() throws IOException {
    table.loaded();
    leaveOrphanedOverwrite();

    table.upsert(0, 200);

    table.assertSound();
  }

  @Test
  void plannerRemovesSuchAnOverwriteToo() throws IOException {
    table.loaded();
    leaveOrphanedOverwrite();

    assertThat(new Planner(table.guarded()).isDue(table.guarded().timeline(), 1)).isTrue();
    assertKind(table.run(table.schedule("a")), PlanOutcome.Kind.COMMITTED);

    table.assertSound();
  }

  @Test
  void catchUpRemovesSuchAnOverwriteToo() throws IOException {
    table.with(TestTable.STRATEGY_OPTION, SparkCatchUpClusteringStrategy.class.getName()).loaded();
    leaveOrphanedOverwrite();

    Rounds.catchUp(table.guarded(), new RoundObserver() {});

    assertThat(table.fileGroups("a")).isEqualTo(1);
    table.assertSound();
  }

  private void leaveOrphanedOverwrite() throws IOException {
    GuardedTable guarded = table.guarded();
    HoodieTableMetaClient hudi = guarded.timeline().metaClient();
    String dead = hudi.createNewInstantTime(false);
    hudi.getActiveTimeline().createRequestedCommitWithReplaceMetadata(dead, "replacecommit");
    guarded.locked(
        now -> {
          new Rollbacks(guarded).removeWrite(now, dead);
          return dead;
        });
    Files.createFile(Path.of(table.path(), ".hoodie/timeline", dead + ".replacecommit.inflight"));
  }

  @Test
  void fenceOfVersionOneStopsAWrite() throws IOException {
    table.loaded();
    String fence = "20260301120000000.replacecommit.requested";
    Files.copy(Samples.FOLDER.resolve(fence), Path.of(table.path(), ".hoodie/timeline", fence));
    new Rollbacks(table.guarded()).leaveToExpire(fence.substring(0, 17));

    assertThatThrownBy(
            () -> TableWipe.requireNone(table.guarded(), table.guarded().timeline(), "1"))
        .hasMessageContaining("overwritten");
  }

  @Test
  void writeThatBeginsBehindAnOverwriteGoesIntoTheNewTable() {
    table.loaded();
    Steps.Pause fenced = steps.pauseAt(ProtocolStep.WRITE_BEGINS);
    CompletableFuture<List<Row>> overwrite =
        Steps.background(() -> table.save(SaveMode.Overwrite, Map.of(), table.rows(7)));
    fenced.arrival();

    Steps.Pause waiting = steps.pauseAt(ProtocolStep.WRITE_FENCED);
    CompletableFuture<List<Row>> write =
        Steps.background(() -> table.save(SaveMode.Append, Map.of(), table.rows(0, 200)));
    waiting.arrival();
    fenced.resume();
    table.expectGone(id -> true);
    table.expect(Steps.result(overwrite));
    waiting.resume();

    table.expect(Steps.result(write));
    table.assertSound();
  }
}
