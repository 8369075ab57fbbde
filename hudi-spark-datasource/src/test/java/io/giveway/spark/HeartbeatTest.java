package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.state.PlanOwners;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.smallbatch.ServiceClient;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Assumes;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pause that outlasts a heartbeat. The operation is insert, so that a repeat shows. */
class HeartbeatTest extends TableTestBase {
  private final AtomicReference<String> paused = new AtomicReference<>();

  @BeforeEach
  void writeFirstRow() {
    table.with(TestTable.OPERATION, "insert").upsert(0);
  }

  @Test
  void stagedInstantOutlivesAnotherWriterButNotItsHeartbeat() throws Exception {
    Feed feed = new Feed(folder, table.with("semantics", "exactly_once"));
    steps.at(ProtocolStep.BATCH_CHECKPOINTED, Steps.FAIL);
    assertThatThrownBy(() -> feed.add(1).drain()).hasStackTraceContaining("injected");
    String staged = table.guarded().timeline().pendingWrites().get(0).requestedTime();
    table.upsert(100);
    assertThat(table.guarded().timeline().isPending(staged)).isTrue();
    expire(staged);
    feed.drain();
    assertWrittenAgain();
  }

  @Test
  @Assumes(
      by = "WriteHeartbeats StaleWriteException",
      that =
          "A client starts a heartbeat for each new instant, and asks after each beat whether it has expired.")
  void writeWhoseHeartbeatResumesAfterItRanOutIsWrittenAgain() {
    table.with(TableOptions.HEARTBEAT.key(), "1500");
    steps.at(
        ProtocolStep.WRITE_STARTED,
        instant -> {
          paused.set(instant);
          Rollbacks others = new Rollbacks(table.guarded());
          CompletableFuture<Void> resumed = new CompletableFuture<>();
          TestDisk.listen(
              (operation, path) -> {
                if (operation.equals("create") && path.endsWith(".heartbeat/" + instant)) {
                  Steps.result(resumed);
                }
              });
          await().until(() -> others.isDead(instant));
          resumed.complete(null);
          await().until(() -> !others.isDead(instant));
        });
    table.upsert(1);
    assertWrittenAgain();
  }

  @Test
  void writeThatPausesAfterItsCheckIsWrittenAgain() {
    steps.at(ProtocolStep.WRITE_CHECKED, this::expire);
    table.upsert(1);
    assertWrittenAgain();
  }

  @Test
  void batchThatPausesWhileItUpdatesTheMetadataTableIsWrittenAgain() throws Exception {
    steps.at(
        ProtocolStep.WRITE_CHECKED,
        instant ->
            TestDisk.listen(
                (operation, path) -> {
                  if (operation.equals("create") && path.contains("/.hoodie/metadata/")) {
                    TestDisk.listen(TestDisk.Listener.NONE);
                    expire(instant);
                  }
                }));
    new Feed(folder, table.with("hoodie.metadata.enable", "true")).add(1).drain();
    assertWrittenAgain();
  }

  @Test
  @Assumes(
      by = "CleanerHeartbeats",
      that =
          "The cleaner asks its heartbeat client, outside the lock, before it rolls a write back.")
  void cleanerSparesAWriteWhoseHeartbeatRunsOutAsItCommits() {
    assertSparesACommittingWrite(
        new TestTable(table.path())
            .with("hoodie.client.init.callback.classes", ClassNames.CALLBACK)
            .with("hoodie.write.concurrency.mode", "OPTIMISTIC_CONCURRENCY_CONTROL")
            .with("hoodie.clean.failed.writes.policy", "LAZY")
            .with(TableOptions.LOCK.key(), TableOptions.DEFAULT_LOCK)
            .stockClient());
  }

  @Test
  void cleanerOfTheClusteringJobSparesSuchAWriteToo() {
    GuardedTable guarded = table.guarded();

    assertSparesACommittingWrite(new ServiceClient(guarded.context(), guarded.config()));
  }

  private void assertSparesACommittingWrite(SparkRDDWriteClient<Object> client) {
    table.with("hoodie.clean.automatic", "false");
    try (client) {
      CompletableFuture<Boolean> cleaned = new CompletableFuture<>();
      Thread cleaner =
          new Thread(() -> cleaned.completeAsync(() -> client.clean() == null, Runnable::run));
      steps.at(
          ProtocolStep.WRITE_CHECKED,
          instant ->
              TestDisk.listen(
                  (operation, path) -> {
                    if (path.matches(".*/timeline/" + instant + "_\\d+\\.commit.*")) {
                      TestDisk.listen(TestDisk.Listener.NONE);
                      expire(instant);
                      cleaner.start();
                      await().until(() -> waitsForLock(cleaner));
                    }
                  }));
      table.upsert(1);
      Steps.result(cleaned);
    }
    assertThat(table.guarded().timeline().isCompleted(paused.get())).isTrue();
    table.assertSound();
  }

  @Test
  void fileThatIsMadeAfterAnotherWritersRollbackIsRemoved() {
    rollBackJustBeforeCreating(".*/table/a/[^/]*parquet", () -> true);

    assertThatThrownBy(() -> table.upsert(1)).isInstanceOf(HoodieException.class);
    table.assertSound();
  }

  /** The rollback finds the log file in partition a, and misses the one in partition b. */
  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void lateLogFileInVersionSixIsRemovedAndNoOtherLogFile(String metadata) {
    useVersionSix(Map.of("hoodie.metadata.enable", metadata));
    assertLateLogFileIsRemoved();
  }

  /** The compaction leaves change data capture logs, whose blocks are of another kind. */
  @Test
  void lateLogFileInVersionSixIsRemovedBesideChangeLogs() {
    useVersionSix(
        Map.of(
            "hoodie.table.cdc.enabled", "true",
            "hoodie.compact.inline", "true",
            "hoodie.compact.inline.max.delta.commits", "1"));
    assertThat(logFiles("a")).anyMatch(file -> file.endsWith(".cdc"));

    assertLateLogFileIsRemoved();
  }

  private void assertLateLogFileIsRemoved() {
    List<String> logs = logFiles("b");
    int before = logFiles("a").size();
    rollBackJustBeforeCreating(".*/table/b/[^/]*log[^/]*", () -> logFiles("a").size() > before);

    assertThatThrownBy(() -> table.upsert(0, 100)).isInstanceOf(HoodieException.class);

    assertThat(logFiles("b")).isEqualTo(logs);
    assertThat(new File(table.path(), ".hoodie/.heartbeat/" + paused.get()))
        .as("the heartbeat that a failed rollback leaves")
        .doesNotExist();
    assertReadableThroughMetadataTable();
  }

  /** The first rollback finds no file, and the write goes on. The second one names its log file. */
  @Test
  void logFileThatASecondRollbackNamesStays() {
    useVersionSix(Map.of("hoodie.metadata.enable", "true"));
    rollBackJustBeforeCreating(".*/table/.hoodie/\\d+.deltacommit.inflight.*", () -> true);
    steps.at(ProtocolStep.WRITE_CHECKED, this::expire);

    table.upsert(2);

    assertThat(table.guarded().timeline().rollbacks()).hasSize(2);
    assertReadableThroughMetadataTable();
  }

  private void assertReadableThroughMetadataTable() {
    Dataset<Row> rows =
        spark.read().format("hudi").option("hoodie.metadata.enable", "true").load(table.path());
    assertThat(rows.select("id", "part", "val", "ts").collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
    table.assertSound();
  }

  private void useVersionSix(Map<String, String> options) {
    table =
        new TestTable(folder.resolve("six"))
            .with(TestTable.TYPE, MOR)
            .with("hoodie.write.table.version", "6");
    options.forEach(table::with);
    table.loaded().upsert(0, 100);
  }

  private List<String> logFiles(String partition) {
    return table.files().stream().filter(file -> file.matches(partition + "/.*log.*")).toList();
  }

  private void rollBackJustBeforeCreating(String file, Callable<Boolean> ready) {
    steps.at(ProtocolStep.WRITE_STARTED, paused::set);
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("create") && path.matches(file)) {
            TestDisk.listen(TestDisk.Listener.NONE);
            await().until(ready);
            Steps.result(
                Steps.background(
                    () -> {
                      try (SparkRDDWriteClient<Object> cleaner = table.stockClient()) {
                        return cleaner.rollback(paused.get());
                      }
                    }));
          }
        });
  }

  @Test
  void planOwnerDoesNotResumeAHeartbeatThatRanOut() {
    table.upsert(1);
    String plan = table.with(TableOptions.HEARTBEAT.key(), "1000").schedule("a");
    PlanOwners owners = table.guarded().owners();
    File beat = new File(table.path(), ".hoodie/.giveway/owners/" + plan);
    CompletableFuture<Boolean> staysDead =
        steps.meanwhile(
            ProtocolStep.PLAN_CLAIMED,
            () -> {
              long first = beat.lastModified();
              await().until(() -> beat.lastModified() > first);
              table.age(".hoodie/.giveway/owners/" + plan);
              await().during(Duration.ofSeconds(1)).until(() -> !owners.isAlive(plan));
              return true;
            });
    table.run(plan);
    assertThat(staysDead).isCompletedWithValue(true);
    table.assertSound();
  }

  private void expire(String instant) {
    paused.set(instant);
    table.age(".hoodie/.heartbeat/" + instant);
  }

  private void assertWrittenAgain() {
    assertThat(table.guarded().timeline().find(paused.get())).isEmpty();
    assertThat(paused.get()).isNotNull();
    table.assertSound();
  }

  private static boolean waitsForLock(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(frame -> frame.getMethodName().equals("tryLock"));
  }
}
