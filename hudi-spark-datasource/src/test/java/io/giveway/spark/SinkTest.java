package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.shim.Tasks;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestMetastore;
import io.giveway.testing.TestTable;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hudi.HoodieStreamingSink;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The streaming sink, as seen from a query. */
class SinkTest extends TableTestBase {
  private Feed feed;

  @BeforeEach
  void makeFeed() {
    feed = new Feed(folder, table);
  }

  @Test
  @Tag("smoke")
  void asyncClusteringGivesWayThenCommitsWhileTheStreamGoesOn() {
    async(1).with(Options.PLANS_PER_ROUND.key(), "1");
    Steps.Pause rewritten = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    StreamingQuery query = feed.add(0, 1, 2, 3, 100, 101, 102).start();
    rewritten.arrival();

    feed.add(0, 100);
    query.processAllAvailable();
    rewritten.resume();
    awaitMetric(query, "plansGivenWay", "1");
    feed.add(200);
    awaitMetric(query, "plansCommitted", "1");

    assertThat(query.lastProgress().sink().description()).startsWith("GivewaySink");
    assertThat(Feed.metrics(query)).containsEntry("plansFailed", "0");
    assertThat(table.fileGroups("a")).isEqualTo(1);

    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hoodie.clustering.async.enabled", "hoodie.clustering.inline"})
  void availableNowFinishesItsPlansBeforeItEnds(String mode) throws Exception {
    table
        .with(mode, "true")
        .with(Options.ASYNC_COMMITS.key(), "2")
        .with(Options.INLINE_COMMITS.key(), "2");

    StreamingQuery query = feed.add(0, 1, 2, 3).add(0, 4).drain();

    assertThat(Feed.metrics(query)).containsEntry("plansCommitted", "1");

    assertThat(table.fileGroups("a")).isEqualTo(1);
    table.assertSound();
    await().until(() -> givewayThreads().isEmpty());
  }

  @Test
  void failedPlanIsCountedAndTheStreamGoesOn() throws Exception {
    setbacks.expect(Setback.FAILED_PLAN);
    async(1)
        .with(HoodieClusteringConfig.EXECUTION_STRATEGY_CLASS_NAME.key(), "org.example.Missing");
    StreamingQuery query = feed.add(0, 1, 2).start();
    awaitMetric(query, "plansFailed", "1");

    feed.add(0);
    awaitMetric(query, "plansFailed", "2");

    assertThat(query.isActive()).isTrue();
    table.assertSound();
  }

  @Test
  void stopTakesRunningAndQueuedPlansBackBeforeItReturns() throws Exception {
    async(1);
    Steps.Pause claimed = steps.pauseAt(ProtocolStep.PLAN_CLAIMED);
    StreamingQuery query = feed.add(0, 1, 2, 100, 101, 102).start();
    claimed.arrival();
    Steps.background(
        () -> {
          await().atMost(Duration.ofMinutes(1)).until(() -> !query.isActive());
          claimed.resume();
          return query;
        });

    query.stop();

    assertThat(table.pendingPlans()).isEmpty();
    assertThat(query.exception().isEmpty()).isTrue();
    assertThat(table.commits()).hasSize(1);
    table.assertSound();
    await().until(() -> givewayThreads().isEmpty());
  }

  @Test
  void stopInTheMiddleOfAWriteIsNoFailureAndLeavesNothing() throws Exception {
    table.loaded();
    CompletableFuture<Void> writing = steps.blockUntilStopped(ProtocolStep.WRITE_CHECKED);
    List<Row> rows = table.rows(0, 7);
    StreamingQuery query = feed.add(rows).start();
    Steps.result(writing);

    query.stop();

    assertThat(query.exception().isEmpty()).isTrue();
    table.assertSound();
    feed.drain();
    table.expect(rows);
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {"giveway", "stock"})
  void replayedBatchIsNotWrittenTwiceWhicheverSinkWroteIt(String firstSink) throws Exception {
    table.with(TestTable.OPERATION, "insert");
    if (firstSink.equals("stock")) {
      table.without(TestTable.STRATEGY_OPTION);
    }
    feed.add(0).add(1).drain();
    Files.delete(feed.checkpoint().resolve("commits/1"));
    Files.delete(feed.checkpoint().resolve("commits/.1.crc"));

    table.with(TestTable.STRATEGY_OPTION, ClassNames.STRATEGY);
    feed.add(2).drain();

    table.assertSound();
    assertThat(table.commits()).hasSize(3);
  }

  @Test
  void newQueryIsNotTakenForAnOldOne() throws Exception {
    feed.add(0).drain();
    table
        .without(TestTable.STRATEGY_OPTION)
        .with("hoodie.datasource.write.streaming.checkpoint.identifier", "second");
    new Feed(folder.resolve("stock"), table).add(1).drain();

    table.with(TestTable.STRATEGY_OPTION, ClassNames.STRATEGY);
    new Feed(folder.resolve("new"), table).add(2).drain();

    table.assertSound();
  }

  @Test
  void failedBatchIsRetriedAndThenFailsTheQueryButNotTheJvm() {
    table.loaded().with(StreamOptions.RETRY_INTERVAL.key(), "1");
    AtomicInteger failures = TestDisk.fail("create", ".*\\.parquet", 1);
    StreamingQuery query = feed.add(0).start();
    query.processAllAvailable();
    assertThat(failures).hasValue(0);

    TestDisk.fail("create", ".*\\.parquet", Integer.MAX_VALUE);
    long before = steps.count(ProtocolStep.WRITE_BEGINS);
    feed.add(table.rows(1));

    assertThatThrownBy(query::processAllAvailable)
        .isInstanceOf(StreamingQueryException.class)
        .hasStackTraceContaining("injected");
    assertThat(steps.count(ProtocolStep.WRITE_BEGINS) - before).isEqualTo(3);
    table.assertSound();
  }

  @Test
  void failedBatchIsDroppedIfTheUserAsks() throws Exception {
    table.loaded().with(StreamOptions.IGNORE_FAILED_BATCH.key(), "true");
    TestDisk.fail("create", ".*\\.parquet", 1);

    feed.add(table.rows(0)).add(1).drain();

    table.assertSound();
  }

  @Test
  void failureAfterTheCommitDoesNotRepeatTheBatch() {
    table.with(TestTable.OPERATION, "insert").with(StreamOptions.RETRIES.key(), "2");
    table
        .with("hoodie.datasource.meta.sync.enable", "true")
        .with("hoodie.meta.sync.client.tool.class", "org.example.Missing");

    assertThatThrownBy(() -> feed.add(0).add(1).drain())
        .hasMessageContaining("Batch 1 is committed");
    table.assertSound();
  }

  @Test
  @SuppressWarnings("deprecation") // Trigger.Once is deprecated, and still in use.
  void pathOptionAndOtherTriggersWork() throws Exception {
    feed.add(0, 1);
    StreamingQuery once =
        feed.writer().option("PATH", table.path()).trigger(Trigger.Once()).start();
    assertThat(once.awaitTermination(120_000)).isTrue();
    feed.add(1, 2);
    StreamingQuery timed =
        feed.writer()
            .option("path", table.path())
            .outputMode("update")
            .trigger(Trigger.ProcessingTime("200 milliseconds"))
            .start();
    timed.processAllAvailable();

    assertThat(steps.count(ProtocolStep.WRITE_COMMITTED)).isEqualTo(2);
    table.assertSound();
  }

  @Test
  void toTableTakesTheSwitchFromTheTablesProperties() throws Exception {
    table.loaded();
    spark.sql(
        "CREATE TABLE streamed USING hudi LOCATION '%s' TBLPROPERTIES ('%s'='%s', 'hoodie.clustering.inline'='true', 'hoodie.clustering.inline.max.commits'='1')"
            .formatted(table.path(), TestTable.STRATEGY_OPTION, ClassNames.STRATEGY));
    table.schedule("a");

    feed.add(0).stream()
        .format("hudi")
        .options(TestTable.SMALL)
        .toTable("streamed")
        .processAllAvailable();

    assertThat(spark.sql("SELECT id, part, val, ts FROM streamed").collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
    assertThat(table.fileGroups("b")).isEqualTo(1);
    table.assertSound();
  }

  @Test
  @Tag("smoke")
  void foreachBatchIsGuarded() throws Exception {
    String plan = table.loaded().schedule("a");
    Map<String, String> options = table.options();
    String path = table.path();
    org.apache.spark.api.java.function.VoidFunction2<Dataset<Row>, Long> save =
        (rows, batch) ->
            rows.write().format("hudi").options(options).mode(SaveMode.Append).save(path);

    feed.add(0).stream().foreachBatch(save).start().processAllAvailable();

    assertKind(table.run(plan), PlanOutcome.Kind.GAVE_WAY);
    table.assertSound();
  }

  @Test
  void mergeOnReadIsCompactedBesideClustering() throws Exception {
    async(2)
        .with(TestTable.TYPE, MOR)
        .with("hoodie.compact.inline.max.delta.commits", "2")
        .with("hoodie.metadata.enable", "true");

    feed.add(0, 1, 2, 3, 100, 101, 102, 103).add(0).add(1, 200).add(2).drain();

    Timeline timeline = table.guarded().timeline();
    assertThat(timeline.completed())
        .extracting(instant -> timeline.metadata(instant).getOperationType())
        .contains(WriteOperationType.COMPACT, WriteOperationType.CLUSTER);
    table.assertSound();
  }

  @Test
  void keyGeneratorCleaningAndHiveSyncAreHonoured() throws Exception {
    TestMetastore.options("synced").forEach(table::with);
    table
        .with("hoodie.datasource.write.recordkey.field", "id,part")
        .with("hoodie.clean.commits.retained", "1");
    table.with("hoodie.datasource.hive_sync.enable", "true");

    feed.add(0, 100).add(0).add(0).drain();

    assertThat(TestMetastore.partitions("synced")).containsExactly("part=a", "part=b");
    assertThat(
            spark
                .read()
                .format("hudi")
                .load(table.path())
                .select("_hoodie_record_key")
                .as(Encoders.STRING())
                .collectAsList())
        .containsExactlyInAnyOrder("id:0,part:a", "id:100,part:b");
    assertThat(table.files()).filteredOn(file -> file.matches("a/.*parquet")).hasSize(2);
    table.assertSound();
  }

  @Test
  void metaFieldsOfAnotherHudiTableAreNotKeptAsData() throws Exception {
    TestTable source = new TestTable(folder.resolve("source"));
    for (long id : List.of(0L, 1L)) {
      source.upsert(0, id + 1);
      spark
          .readStream()
          .format("hudi")
          .load(source.path())
          .writeStream()
          .format("hudi")
          .options(table.options())
          .option("checkpointLocation", feed.checkpoint().toString())
          .trigger(Trigger.AvailableNow())
          .start(table.path())
          .awaitTermination();
    }
    assertThat(table.guarded().timeline().metadata(table.commits().get(1)).getMetadata("schema"))
        .doesNotContain("_hoodie_");
    table.expect(source.expected());
    table.assertSound();
  }

  @Test
  void stockMarkOfAnotherQueryDoesNotHideTheNextBatch() throws Exception {
    feed.add(0).drain();
    table.with(StreamOptions.RETRIES.key(), "1");
    steps.at(ProtocolStep.WRITE_BEGINS, Steps.FAIL);
    assertThatThrownBy(() -> feed.add(1).drain()).hasStackTraceContaining("injected");
    table.write(
        Map.of(HoodieStreamingSink.SINK_CHECKPOINT_KEY(), "{\"default_single_writer\":\"1\"}"),
        100);
    feed.drain();
    table.assertSound();
  }

  @Test
  void followingTasksLeavesSparksListenersAloneAlsoUnderAnInterrupt() {
    Tasks.follow(Sessions.context(spark, table.path()), table.path()).close();
    List<?> listeners = List.copyOf(spark.sparkContext().listenerBus().listeners());
    Tasks tasks = Tasks.follow(Sessions.context(spark, table.path()), table.path());
    List<?> meanwhile = List.copyOf(spark.sparkContext().listenerBus().listeners());
    Thread.currentThread().interrupt();
    tasks.close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(meanwhile).isEqualTo(listeners);
  }

  private TestTable async(int commits) {
    return table
        .with(Options.MAX_RISK.key(), "100")
        .with(Options.ASYNC.key(), "true")
        .with(Options.ASYNC_COMMITS.key(), String.valueOf(commits));
  }

  private static void awaitMetric(StreamingQuery query, String key, String value) {
    await()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(() -> assertThat(Feed.metrics(query)).containsEntry(key, value));
    query.processAllAvailable();
    assertThat(query.lastProgress().sink().metrics()).containsKey(key);
  }

  private static List<String> givewayThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.matches("giveway-(clustering|compaction|owner)"))
        .toList();
  }
}
