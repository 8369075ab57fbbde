package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Assumes;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stream keeps between batches never outlives the table that it describes. */
class WarmTableTest extends TableTestBase {
  private Feed feed;

  @BeforeEach
  void useMetadataTable() {
    table.with("hoodie.metadata.enable", "true").with(StreamOptions.RETRY_INTERVAL.key(), "1");
    feed = new Feed(folder, table);
  }

  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  void batchSeesWhatOthersDidSinceTheLast(String type) {
    table.with(TestTable.TYPE, type).with(StreamOptions.NO_COMPACTION.key(), "true").loaded();
    StreamingQuery query = feed.start();
    batch(query, 0, 100);

    table.upsert(1, 6);
    batch(query, 0, 6, 101);

    assertKind(table.run(table.schedule("a")), PlanOutcome.Kind.COMMITTED);
    batch(query, 2, 100);
    table.assertRows();

    List<Row> saved = table.expected();
    String savepoint = table.commits().get(table.commits().size() - 1).requestedTime();
    batch(query, 3, 7, 102);
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.savepoint(savepoint, "test", "");
      stock.restoreToSavepoint(savepoint);
    }
    table.expectGone(id -> id == 7);
    table.expect(saved);
    batch(query, 2, 7, 103);
    table.assertSound();
    assertThat(Feed.metric(query, "writesRunAgain")).isZero();
  }

  @Test
  void batchSeesACommitThatWasArchivedSinceTheLast() {
    table.loaded();
    StreamingQuery query = feed.start();
    batch(query, 0);
    Map<String, String> shortHistory =
        Map.of(
            "hoodie.clean.automatic", "false",
            "hoodie.keep.min.commits", "2",
            "hoodie.keep.max.commits", "3",
            "hoodie.clean.commits.retained", "1",
            "hoodie.metadata.compact.max.delta.commits", "1");
    String unseen = table.write(shortHistory, 1);
    for (int i = 0; i < 6 && table.guarded().timeline().contains(unseen); i++) {
      table.write(shortHistory, 100);
    }
    assertThat(table.guarded().timeline().contains(unseen)).isFalse();

    batch(query, 0);

    table.assertRows();
  }

  @Test
  void batchKeepsAColumnThatAnotherWriterAdded() {
    table.with("hoodie.write.set.null.for.missing.columns", "true").loaded();
    StreamingQuery query = feed.start();
    batch(query, 0);
    batch(query, 0);
    table
        .frame(table.rows(1))
        .withColumn("added", functions.lit("kept"))
        .write()
        .format("hudi")
        .options(table.options())
        .mode(SaveMode.Append)
        .save(table.path());

    batch(query, 0);

    assertThat(
            spark
                .read()
                .format("hudi")
                .load(table.path())
                .where("id < 2")
                .select("id", "added")
                .collectAsList())
        .containsExactlyInAnyOrder(RowFactory.create(0L, null), RowFactory.create(1L, "kept"));
  }

  @Test
  void checkSeesACommitMadeDuringTheWrite() {
    table.loaded();
    StreamingQuery query = feed.start();
    CompletableFuture<String> rival =
        steps.meanwhile(ProtocolStep.WRITE_STARTED, () -> table.upsert(1));

    batch(query, 0);

    Steps.result(rival);
    table.assertSound();
  }

  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  void partitionStatisticsAreThoseOfStockHudi(String type) throws Exception {
    table.with(TestTable.TYPE, type);
    TestTable stock = new TestTable(folder.resolve("stock").toString());
    table.options().forEach(stock::with);
    stock.without(TestTable.STRATEGY_OPTION).loaded();
    table.loaded();
    for (long[] ids : new long[][] {{0, 1, 6}, {2, 3, 4, 5, 200}, {0, 100}}) {
      feed.add(ids);
      stock.upsert(ids);
    }

    feed.drain();

    table.assertSound();
    assertThat(partitionStatistics(table))
        .hasSize(15)
        .containsExactlyInAnyOrderElementsOf(partitionStatistics(stock));
  }

  @Test
  void commitThatFailsInTheMetadataTableLeavesNothingThere() throws Exception {
    table.loaded();
    AtomicReference<String> failed = new AtomicReference<>();
    steps.at(ProtocolStep.METADATA_WRITTEN, ((Consumer<String>) failed::set).andThen(Steps.FAIL));

    feed.add(0, 6, 200).add(1).drain();

    assertThat(table.files()).noneMatch(file -> file.contains(failed.get()));
    assertThat(table.read().where("ts >= 2").count()).isEqualTo(4);
    table.assertSound();
  }

  @Test
  void stagedCommitThatFailsAfterTheMetadataTableIsThereOnce() throws Exception {
    table.loaded().with(StreamOptions.SEMANTICS.key(), StreamOptions.EXACTLY_ONCE);
    AtomicInteger left = TestDisk.fail("rename", ".*/table/.hoodie/timeline/.*\\d\\.commit", 1);

    feed.add(0, 6, 200).add(1).drain();

    assertThat(left).hasValue(0);
    assertThat(
            table.files().stream()
                .filter(file -> file.matches(".*metadata/.*/\\d+_\\d+\\.deltacommit"))
                .map(file -> file.replaceAll(".*/|_.*", "")))
        .isNotEmpty()
        .doesNotHaveDuplicates();
    table.assertSound();
  }

  @Test
  void tableIsCleanedArchivedAndItsMetadataCompactedBesideTheStream() throws Exception {
    table
        .with("hoodie.clean.commits.retained", "4")
        .with("hoodie.keep.min.commits", "5")
        .with("hoodie.keep.max.commits", "6")
        .with("hoodie.metadata.compact.max.delta.commits", "4")
        .loaded();
    Set<String> cleaners = ConcurrentHashMap.newKeySet();
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("create") && path.contains(".clean.requested")) {
            cleaners.add(Thread.currentThread().getName());
          }
        });
    for (int i = 0; i < 11; i++) {
      feed.add(0, 100);
    }

    feed.drain();

    table.assertSound();
    assertThat(cleaners).containsExactly("giveway-housekeeping");
    assertThat(table.commits()).hasSizeBetween(5, 6);
    // Two files that never changed, and of the third one version more than the commits retained.
    assertThat(table.files()).filteredOn(file -> file.matches("a/.*parquet")).hasSize(2 + 5);
    assertThat(table.files())
        .anyMatch(file -> file.matches(".hoodie/metadata/.hoodie/timeline/.*\\.commit"));
  }

  @Test
  @Assumes(
      by = "WarmClient WarmListing TimelineStorage",
      that =
          "A write client opens the table only through createMetaClient and createTable, and its view lists files through the view manager.")
  void warmBatchReadsNoFileOfTheMetadataTable() {
    table.loaded();
    StreamingQuery query = feed.start();
    batch(query, 0, 100);
    batch(query, 0, 100);
    List<String> opened = new CopyOnWriteArrayList<>();
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("open")) {
            opened.add(path);
          }
        });

    batch(query, 1, 6, 101);

    assertThat(opened)
        .isNotEmpty()
        .noneMatch(path -> path.matches(".*/metadata/.*(\\.hfile|\\.log\\..*)"));
    table.assertSound();
  }

  private void batch(StreamingQuery query, long... ids) {
    long before = steps.count(ProtocolStep.WRITE_COMMITTED);
    feed.add(ids);
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () -> {
              query.processAllAvailable();
              return steps.count(ProtocolStep.WRITE_COMMITTED) > before;
            });
  }

  private List<Row> partitionStatistics(TestTable of) {
    return spark
        .read()
        .format("hudi")
        .load(of.path() + "/.hoodie/metadata")
        .where(
            "type = 6 AND ColumnStatsMetadata.columnName NOT IN ('_hoodie_commit_time', '_hoodie_partition_path')")
        .select("ColumnStatsMetadata.*")
        .selectExpr(
            "fileName",
            "columnName",
            "to_json(minValue)",
            "to_json(maxValue)",
            "valueCount",
            "nullCount",
            "isTightBound")
        .collectAsList();
  }
}
