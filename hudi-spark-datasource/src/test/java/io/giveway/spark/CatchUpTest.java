package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.turn.TurnFile;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Feed;
import io.giveway.testing.Rounds;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.model.PartialUpdateAvroPayload;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes and table services between the sorting of a group and its commit. */
class CatchUpTest extends TableTestBase {
  private static final String SORT = "hoodie.clustering.plan.strategy.sort.columns";
  private static final String PREPARED = ".hoodie/.giveway/prepared/";

  private final List<String> notes = new CopyOnWriteArrayList<>();

  @BeforeEach
  void useCatchUp() {
    table
        .with(TestTable.STRATEGY_OPTION, ClassNames.CATCH_UP)
        .with("hoodie.metadata.enable", "true")
        .with(SORT, "val,id");
  }

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, 9", "MERGE_ON_READ, 9", "MERGE_ON_READ, 6"})
  void keepsEveryKindOfChange(String type, String version) {
    table.with(TestTable.TYPE, type).with("hoodie.write.table.version", version).loaded().upsert(0);
    CompletableFuture<List<Row>> before =
        steps.meanwhile(
            ProtocolStep.GROUP_PREPARED,
            () -> {
              table.upsert(0, 2); // They move in the order.
              delete(3, 4, 5);
              table.with("hoodie.parquet.small.file.limit", "100000000").upsert(3, 7);
              // A late update loses by its ordering field.
              table.save(
                  SaveMode.Append, Map.of(), List.of(RowFactory.create(1L, "a", "late", 0L)));
              return withMetaFields();
            });
    assertCommitted(round("a"));
    assertThat(withMetaFields()).containsExactlyInAnyOrderElementsOf(Steps.result(before));
    assertThat(steps.count(ProtocolStep.GROUP_SORTED)).isOne();
    assertThat(notes).isEmpty();
    assertThat(table.fileGroups("a")).isLessThanOrEqualTo(2);
    table.upsert(0, 1, 3, 7);
    table.assertSound();
  }

  @Test
  void keepsDuplicateKeysAndListsOfTheRowWriter() {
    table.with("hoodie.merge.allow.duplicate.on.inserts", "true");
    Consumer<Map<String, String>> write =
        more ->
            table
                .frame(table.rows(0, 0, 1, 2))
                .withColumn("list", functions.expr("array(val, part)"))
                .write()
                .format("hudi")
                .options(table.options())
                .options(more)
                .mode(SaveMode.Append)
                .save(table.path());
    write.accept(Map.of(TestTable.OPERATION, "bulk_insert"));
    write.accept(Map.of(TestTable.OPERATION, "insert"));
    CompletableFuture<List<Row>> before =
        steps.meanwhile(
            ProtocolStep.GROUP_PREPARED,
            () -> {
              write.accept(
                  Map.of(
                      TestTable.OPERATION,
                      "insert",
                      "hoodie.parquet.small.file.limit",
                      "100000000"));
              write.accept(Map.of());
              return withMetaFields();
            });
    assertCommitted(round("a"));
    assertThat(withMetaFields())
        .hasSize(12)
        .containsExactlyInAnyOrderElementsOf(Steps.result(before));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ZORDER", "HILBERT"})
  void followsACurveAndARowThatLeavesItsPartition(String layout) {
    table
        .with("hoodie.layout.optimize.strategy", layout)
        .with("hoodie.metadata.global.record.level.index.enable", "true")
        .with("hoodie.metadata.global.record.level.index.min.filegroup.count", "1")
        .with(
            "hoodie.index.type",
            layout.equals("ZORDER") ? "GLOBAL_RECORD_LEVEL_INDEX" : "GLOBAL_BLOOM")
        .with("hoodie.record.index.update.partition.path", "true")
        .loaded()
        .upsert(0);
    steps.meanwhile(
        ProtocolStep.GROUP_PREPARED,
        () -> {
          table.expect(
              table.save(
                  SaveMode.Append, Map.of(), List.of(RowFactory.create(2L, "b", "moved", 99L))));
          return table.upsert(1);
        });
    assertCommitted(round("a"));
    table.upsert(0, 1, 3);
    assertThat(notes).isEmpty();
    assertThat(table.fileGroups("a")).isOne();
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  void dropsAWriteThatIsRolledBackAfterItWasRead(String type) {
    table.with(TestTable.TYPE, type).loaded().upsert(1, 2);
    List<Row> kept = table.expected();
    String undone = table.upsert(0, 2);
    steps.meanwhile(
        ProtocolStep.GROUP_PREPARED,
        () -> {
          try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
            table.expect(kept);
            return stock.rollback(undone);
          }
        });
    assertCommitted(round("a"));
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  void catchesUpAfterCompactionAndTheCleaner(String type) {
    table
        .with(TestTable.TYPE, type)
        .with("hoodie.clean.policy", "KEEP_LATEST_FILE_VERSIONS")
        .with("hoodie.clean.fileversions.retained", "1")
        .with("hoodie.compact.inline", String.valueOf(type.equals(MOR)))
        .with("hoodie.compact.inline.max.delta.commits", "3")
        .loaded()
        .upsert(0);
    steps.meanwhile(
        ProtocolStep.GROUP_PREPARED,
        () -> {
          delete(5);
          return LongStream.range(0, 5).mapToObj(id -> table.upsert(id)).toList();
        });
    steps.meanwhile(ProtocolStep.GROUP_CAUGHT_UP, () -> table.upsert(0, 5));
    assertCommitted(round("a"));
    assertThat(steps.count(ProtocolStep.GROUP_CAUGHT_UP)).isOne();
    assertThat(steps.count(ProtocolStep.GROUP_SORTED)).isOne();
    table.assertSound();
  }

  /** A log row that loses fills the nulls of the base file's row, which keeps its meta fields. */
  @Test
  void seesARowThatCompactionChangedUnderItsOldSequenceNumber() {
    table
        .with(TestTable.TYPE, MOR)
        .with("hoodie.datasource.write.payload.class", PartialUpdateAvroPayload.class.getName())
        .loaded();
    Map<String, String> compact =
        Map.of("hoodie.compact.inline", "true", "hoodie.compact.inline.max.delta.commits", "1");
    table.save(SaveMode.Append, compact, List.of(RowFactory.create(8L, "a", null, 9L)));
    CompletableFuture<List<Row>> before =
        steps.meanwhile(
            ProtocolStep.GROUP_PREPARED,
            () -> {
              table.save(
                  SaveMode.Append, compact, List.of(RowFactory.create(8L, "a", "filled", 5L)));
              return withMetaFields();
            });
    assertCommitted(round("a"));
    assertThat(table.read().where("id = 8").first().getString(2)).isEqualTo("filled");
    assertThat(withMetaFields()).containsExactlyInAnyOrderElementsOf(Steps.result(before));
  }

  @Test
  void leavesAGroupThatACompactionHasToTheNextRound() {
    table
        .with(TestTable.TYPE, MOR)
        .with("hoodie.compact.inline", "false")
        .with("hoodie.compact.inline.max.delta.commits", "1")
        .loaded()
        .upsert(0);
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      CompletableFuture<String> compaction =
          steps.meanwhile(
              ProtocolStep.GROUP_PREPARED,
              () -> {
                String instant = stock.scheduleCompaction(Option.empty()).get();
                LongStream.range(0, 5).forEach(unused -> table.upsert(0));
                return instant;
              });
      assertThat(round("a")).isEmpty();
      assertThat(steps.count(ProtocolStep.GROUP_CAUGHT_UP)).isZero();
      String instant = Steps.result(compaction);
      stock.commitCompaction(instant, stock.compact(instant), Option.empty());
    }
    assertCommitted(round("a"));
    assertThat(steps.count(ProtocolStep.GROUP_SORTED)).isOne();
    table.assertSound();
  }

  @Test
  void roundThatTakesUpAnOlderGroupAlsoClustersTheFilesAddedSince() {
    table.loaded();
    leavePrepared();
    table.upsert(7);
    assertThat(table.fileGroups("a")).isEqualTo(4);

    assertThat(round("a")).extracting(PlanOutcome::kind).containsOnly(PlanOutcome.Kind.COMMITTED);

    assertThat(table.fileGroups("a")).isOne();
    table.assertSound();
  }

  @Test
  void sortsAgainAfterAColumnIsAdded() {
    setbacks.expect(Setback.SORTED_BY_SPARK);
    setbacks.expect(Setback.SORTED_IN_VAIN);
    table.loaded().upsert(0);
    steps.meanwhile(
        ProtocolStep.GROUP_PREPARED,
        () -> {
          table
              .frame(table.rows(100))
              .withColumn("added", functions.expr("nullif(id, -1)"))
              .write()
              .format("hudi")
              .options(table.options())
              .mode(SaveMode.Append)
              .save(table.path());
          return true;
        });
    assertThat(round("a")).isEmpty();
    assertThat(notes).singleElement().asString().contains("the table's schema has changed");
    assertCommitted(round("a"));
    assertThat(spark.read().format("hudi").load(table.path()).where("added = 100").count()).isOne();
    assertThat(table.read().count()).isEqualTo(12);
  }

  @Test
  void aWriterWaitsForTheTurnAndNoLongerThanItsBound() {
    table.loaded().upsert(0);
    Steps.Pause turn = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    CompletableFuture<List<PlanOutcome>> job = Steps.background(() -> round("a"));
    turn.arrival();
    Steps.Pause again = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    // It keeps off the plan's files, and still must not complete within the plan.
    String impatient = table.write(Map.of(Options.TURN_PAUSE.key(), "100"), 100);
    assertThat(new TurnFile(table.guarded()).lastPause()).isPresent();
    turn.resume();
    again.arrival();
    Steps.Pause waiting = steps.pauseAt(ProtocolStep.WRITE_PAUSED);
    CompletableFuture<String> patient = Steps.background(() -> table.upsert(1));
    waiting.arrival();
    steps.resumeAll();
    List<PlanOutcome> outcomes = Steps.result(job);
    assertGaveWay(outcomes.get(0), impatient);
    assertCommitted(outcomes.subList(1, outcomes.size()));
    assertThat(Steps.result(patient))
        .isGreaterThan(
            table
                .guarded()
                .timeline()
                .find(outcomes.get(1).plan())
                .orElseThrow()
                .getCompletionTime());
    assertThat(steps.count(ProtocolStep.GROUP_SORTED)).isOne();
    table.assertSound();
  }

  @Test
  void aWriterDoesNotWaitForADeadJobAndRemovesWhatNobodyWillUse() {
    table.loaded().upsert(0);
    String id = leavePrepared();
    new TurnFile(table.guarded()).beat("of a dead job");
    table.age(PREPARED + "turn");
    table.upsert(0);
    assertThat(steps.count(ProtocolStep.WRITE_PAUSED)).isZero();
    assertThat(table.guarded().prepared().names()).containsExactly(id);
    table.age(PREPARED + id + "/owner");
    table.upsert(0);
    table.assertSound();
  }

  @Test
  void aSecondJobLeavesAHeldGroupAndARestartedOneTakesItUp() {
    table.loaded().upsert(0);
    CompletableFuture<List<PlanOutcome>> second =
        steps.meanwhile(ProtocolStep.GROUP_SORTED, () -> round("a"));
    leavePrepared();
    assertThat(Steps.result(second)).isEmpty();
    assertThat(notes).singleElement().asString().contains("by another job");
    table.upsert(1);
    assertCommitted(round("a"));
    assertThat(steps.count(ProtocolStep.GROUP_SORTED)).isOne();
    table.assertSound();
  }

  @Test
  void aJobWhoseGroupAnotherHasClusteredDropsIt() {
    setbacks.expect(Setback.SORTED_IN_VAIN);
    table.loaded().upsert(0);
    steps.meanwhile(ProtocolStep.GROUP_PREPARED, () -> table.run(table.schedule("a")));
    assertThat(round("a")).isEmpty();
    assertThat(notes).singleElement().asString().contains("file groups are gone");
    table.assertSound();
  }

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, AT_LEAST_ONCE", "MERGE_ON_READ, EXACTLY_ONCE"})
  void clustersAStreamThatIsHotEverywhere(String type, String semantics) {
    table
        .with(TestTable.TYPE, type)
        .with(StreamOptions.NO_COMPACTION.key(), "true")
        .loaded()
        .with(StreamOptions.SEMANTICS.key(), semantics)
        .with(Options.ASYNC.key(), "true")
        .with(Options.ASYNC_COMMITS.key(), "2")
        .with(Options.QUIET.key(), "600000");
    Feed feed = new Feed(folder, table);
    StreamingQuery query = feed.start();
    // The next batch is there before the last has ended.
    Runnable next = () -> feed.add(0, 2, 4, 100, 102, 104);
    next.run();
    next.run();
    AtomicLong fed = new AtomicLong(2);
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInSameThread()
        .until(
            () -> {
              if (Files.exists(feed.checkpoint().resolve("offsets/" + (fed.get() - 1)))) {
                next.run();
                fed.incrementAndGet();
              }
              return table.guarded().timeline().replaced().size() >= 6;
            });
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () ->
                Files.exists(feed.checkpoint().resolve("commits/" + (fed.get() - 1)))
                    && Feed.metric(query, "groupsPreparing") == 0);
    query.processAllAvailable();
    assertThat(Feed.metrics(query))
        .containsEntry("writesRunAgain", "0")
        .containsEntry("plansFailed", "0");
    await().untilAsserted(table::assertSound);
  }

  @Test
  @Tag("smoke")
  void runClusteringCatchesUp() {
    table.loaded().upsert(0);
    steps.meanwhile(ProtocolStep.GROUP_PREPARED, () -> table.upsert(0, 100));
    assertThat(
            spark
                .sql(
                    "CALL run_clustering(path => '%s', order => 'id', options => '%s=%s')"
                        .formatted(table.path(), TestTable.STRATEGY_OPTION, ClassNames.CATCH_UP))
                .select("state")
                .collectAsList())
        .containsOnly(RowFactory.create("COMPLETED"));
    assertThat(List.of(table.fileGroups("a"), table.fileGroups("b"))).containsOnly(1);
    assertThat(table.read().where("part = 'a'").select("id").as(Encoders.LONG()).collectAsList())
        .isSorted();
    table.assertSound();
  }

  /** Ends a job between its sort and its turn. Returns its group's id. */
  private String leavePrepared() {
    steps.at(
        ProtocolStep.GROUP_PREPARED,
        group -> {
          throw new ThreadDeath();
        });
    assertThatThrownBy(() -> round("a")).isInstanceOf(ThreadDeath.class);
    return table.guarded().prepared().all().get(0).id();
  }

  private List<PlanOutcome> round(String partition) {
    GuardedTable guarded =
        table.guarded(Map.of(HoodieClusteringConfig.PARTITION_SELECTED.key(), partition));
    return Rounds.catchUp(
            guarded,
            new RoundObserver() {
              @Override
              public void note(GuardedTable table, String line) {
                notes.add(line);
              }
            })
        .outcomes();
  }

  private void delete(long... ids) {
    table.save(SaveMode.Append, Map.of(TestTable.OPERATION, "delete"), table.rows(ids));
    table.expectGone(id -> Arrays.stream(ids).anyMatch(gone -> gone == id));
  }

  private void assertCommitted(List<PlanOutcome> outcomes) {
    assertThat(outcomes).as("%s", notes).hasSize(1);
    assertKind(outcomes.get(0), PlanOutcome.Kind.COMMITTED);
  }

  private List<Row> withMetaFields() {
    return spark.read().format("hudi").load(table.path()).drop("_hoodie_file_name").collectAsList();
  }
}
