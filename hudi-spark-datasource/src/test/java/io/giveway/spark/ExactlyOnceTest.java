package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Assumes;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.FileUtils;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The two-phase commit. The operation is insert, so that a repeat shows. */
class ExactlyOnceTest extends TableTestBase {
  private Feed feed;

  @BeforeEach
  void makeFeed() {
    feed = new Feed(folder, table);
    table
        .with("semantics", "exactly_once")
        .with(TestTable.OPERATION, "insert")
        .with(StreamOptions.RETRY_INTERVAL.key(), "1");
  }

  @Test
  @Tag("smoke")
  void rowsAppearAfterTheCheckpointWithNoFurtherBatchAndAnEmptyBatchStagesNothing() {
    table.loaded();
    CompletableFuture<Long> whileStaged =
        steps.meanwhile(ProtocolStep.BATCH_STAGED, () -> table.read().count());
    StreamingQuery query = feed.add(6, 7).start();
    query.processAllAvailable();
    assertThat(Steps.result(whileStaged)).isEqualTo(12);
    table.assertSound();
    feed.add(List.of());
    query.processAllAvailable();
    assertThat(steps.count(ProtocolStep.BATCH_STAGED)).isEqualTo(1);
    assertThat(table.commits()).hasSize(2);
    assertThat(staging()).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({
    "BATCH_WRITTEN, EXACTLY_ONCE",
    "BATCH_STAGED, AT_LEAST_ONCE",
    "BATCH_CHECKPOINTED, AT_LEAST_ONCE",
    "BATCH_PUBLISHED, EXACTLY_ONCE"
  })
  void failureAtAnyStepAndARestartInEitherModeGiveTheRowsOnce(ProtocolStep step, String mode)
      throws Exception {
    crashAt(step, 0, 1);
    assertThat(table.commits()).hasSize(step == ProtocolStep.BATCH_PUBLISHED ? 2 : 1);
    table.with("semantics", mode);
    steps.at(ProtocolStep.RESTORING, Steps.FAIL);
    assertThatThrownBy(feed::drain).hasStackTraceContaining("injected");
    feed.drain();
    table.assertSound();
    assertThat(staging()).isEmptyDirectory();
  }

  @Test
  void firstBatchOfANewTableStaysHiddenWhenAnotherWriterCommits() {
    crashAt(ProtocolStep.BATCH_STAGED, 0);
    table.upsert(100);
    assertThat(table.read().count()).isEqualTo(1);
  }

  @Test
  void restoreIsDoneBeforeProcessAllAvailableReturns() {
    table.loaded();
    crashAt(ProtocolStep.BATCH_CHECKPOINTED, 6);
    feed.start().processAllAvailable();
    assertThat(steps.count(ProtocolStep.BATCH_PUBLISHED)).isEqualTo(1);
    table.assertSound();
  }

  @Test
  void orphanIsNotPublishedByTheRestore() throws Exception {
    table.loaded();
    crashAt(ProtocolStep.BATCH_STAGED, 6);
    CompletableFuture<Integer> beforeReplay =
        steps.meanwhile(ProtocolStep.BATCH_STAGED, () -> table.commits().size());
    feed.drain();
    assertThat(beforeReplay).isCompletedWithValue(1);
    table.assertSound();
  }

  @Test
  void batchOfTheDefaultModeIsNotStagedAgain() throws Exception {
    table.without("semantics");
    feed.add(0).drain();
    forgetCheckpointOf(0);
    table.with(StreamOptions.SEMANTICS.key(), "EXACTLY_ONCE");
    feed.add(1).drain();
    assertThat(steps.count(ProtocolStep.BATCH_STAGED)).isEqualTo(1);
    table.assertSound();
  }

  @Test
  void publishThatAStopCutsShortIsFinishedAsTheQueryEnds() throws Exception {
    CompletableFuture<Void> publishing = steps.blockUntilStopped(ProtocolStep.BATCH_CHECKPOINTED);
    StreamingQuery query = feed.add(0).start();
    Steps.result(publishing);
    query.stop();
    table.assertSound();
  }

  @Test
  void instantThatWasRolledBackMeanwhileIsWrittenAgain() throws Exception {
    table.loaded();
    crashAt(ProtocolStep.BATCH_CHECKPOINTED, 6);
    rollBackStaged();
    feed.drain();
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rows", ""})
  void batchWhoseRowsAreGoneTooFailsAndCanBeReplayedAsTheErrorSays(String lost) throws Exception {
    table.loaded();
    crashAt(ProtocolStep.BATCH_CHECKPOINTED, 6);
    String instant = rollBackStaged();
    FileUtils.cleanDirectory(new File(staging().toFile().listFiles()[0], lost));
    assertThatThrownBy(feed::drain).hasMessageContainingAll("Batch 0", instant, "delete commits/0");
    forgetCheckpointOf(0);
    feed.drain();
    table.assertSound();
  }

  @Test
  void clusteringGivesWayToAStagedInstantAndARivalsWriteHasItWrittenAgain() throws Exception {
    String plan = table.with(TestTable.OPERATION, "upsert").loaded().schedule("a");
    crashAt(ProtocolStep.BATCH_CHECKPOINTED, 0);
    assertKind(table.run(plan), PlanOutcome.Kind.GAVE_WAY);
    table.upsert(1);
    feed.drain();
    table.assertSound();
  }

  @Test
  void stagedInstantWhoseFileGroupsWereReplacedIsWrittenAgain() throws Exception {
    table.with(TestTable.OPERATION, "upsert").with(TestTable.TYPE, MOR).loaded();
    String plan = table.schedule("a");
    crashAt(ProtocolStep.BATCH_CHECKPOINTED, 0);
    try (SparkRDDWriteClient<Object> stock =
        table
            .without("semantics")
            .with("hoodie.clean.failed.writes.policy", "LAZY")
            .with("hoodie.clean.automatic", "false")
            .stockClient()) {
      stock.cluster(plan, true);
    }
    feed.drain();
    assertThat(table.fileGroups("a")).isEqualTo(1);
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  @Assumes(
      by = "InstantCommitter BatchClient StagedCommit",
      that =
          "Another client can commit a written instant, given its write statistics, schema, operation and conflict baseline.")
  void recordIndexHasABatchThatANewRunPublished(String type) throws Exception {
    table
        .with(TestTable.TYPE, type)
        .with(TestTable.OPERATION, "upsert")
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.metadata.global.record.level.index.enable", "true")
        .with("hoodie.index.type", "GLOBAL_RECORD_LEVEL_INDEX")
        .with("hoodie.metadata.global.record.level.index.min.filegroup.count", "1")
        .upsert(0);
    crashAt(ProtocolStep.BATCH_CHECKPOINTED, 0, 1);
    String staged = table.guarded().timeline().pendingWrites().get(0).requestedTime();
    feed.drain();
    assertThat(table.guarded().timeline().isCompleted(staged)).isTrue();
    table.upsert(1);
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {"bulk_insert", "insert_overwrite", "delete"})
  void otherOperationsAreStagedToo(String operation) throws Exception {
    table.loaded().with(TestTable.OPERATION, operation);
    table.expectGone(id -> id < 100 && operation.equals("insert_overwrite"));
    crashAt(ProtocolStep.BATCH_CHECKPOINTED, operation.equals("delete") ? 0 : 6);
    assertThat(table.commits()).hasSize(1);
    table.expectGone(id -> id == 0 && operation.equals("delete"));
    feed.drain();
    table.assertSound();
  }

  @Test
  void markOutlivesArchivalAndQueriesAreIndependent() throws Exception {
    table
        .with("hoodie.keep.min.commits", "2")
        .with("hoodie.keep.max.commits", "3")
        .with("hoodie.clean.commits.retained", "1")
        .with("hoodie.commits.archival.batch", "1");
    crashAt(ProtocolStep.BATCH_PUBLISHED, 0);
    String first = table.commits().get(1).requestedTime();
    new Feed(folder.resolve("other"), table).add(1).add(2).add(3).add(4).drain();
    assertThat(table.guarded().timeline().find(first)).isEmpty();
    feed.drain();
    forgetCheckpointOf(0);
    feed.drain();
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {"AT_LEAST_ONCE", "EXACTLY_ONCE"})
  void staleDriverCannotCommitOverItsSuccessor(String mode) {
    table.loaded().with("semantics", mode);
    steps.at(
        ProtocolStep.WRITE_STARTED,
        instant -> table.guarded().writerLog(table.guarded().writers().get(0)).claim("successor"));
    assertThatThrownBy(() -> feed.add(table.rows(6)).drain())
        .hasMessageContaining("has taken over");
    table.assertRows();
  }

  @ParameterizedTest
  @CsvSource({
    "semantics, twice, 'AT_LEAST_ONCE, EXACTLY_ONCE'",
        "hoodie.giveway.semantics, at_least_once, Keep one",
    "hoodie.clean.failed.writes.policy, EAGER, LAZY",
        "hoodie.datasource.write.streaming.ignore.failed.batch, true, drops batches"
  })
  void contradictionsAreRefusedAtTheStart(String key, String value, String message) {
    table.with(key, value);
    assertThatThrownBy(feed::start).hasMessageContaining(message);
  }

  @Test
  void temporaryCheckpointIsRefused() {
    assertThatThrownBy(
            () -> {
              spark.conf().set("spark.sql.streaming.forceDeleteTempCheckpointLocation", "true");
              Feed.read(spark, feed.input())
                  .writeStream()
                  .format("hudi")
                  .options(table.options())
                  .start(table.path());
            })
        .hasMessageContaining("checkpointLocation");
    spark.conf().unset("spark.sql.streaming.forceDeleteTempCheckpointLocation");
  }

  private void crashAt(ProtocolStep step, long... ids) {
    steps.at(step, Steps.FAIL);
    assertThatThrownBy(() -> feed.add(ids).drain()).hasStackTraceContaining("injected");
  }

  /** What any writer does once the instant's heartbeat has run out. */
  private String rollBackStaged() {
    String instant = table.guarded().timeline().pendingWrites().get(0).requestedTime();
    new Rollbacks(table.guarded()).leaveToExpire(instant);
    table.age(".hoodie/.heartbeat/" + instant);
    table.upsert(106);
    assertThat(table.guarded().timeline().find(instant)).isEmpty();
    return instant;
  }

  private void forgetCheckpointOf(int batch) throws IOException {
    Files.delete(feed.checkpoint().resolve("commits/" + batch));
    Files.deleteIfExists(feed.checkpoint().resolve("commits/." + batch + ".crc"));
  }

  private Path staging() {
    return feed.checkpoint().resolve("giveway");
  }
}
