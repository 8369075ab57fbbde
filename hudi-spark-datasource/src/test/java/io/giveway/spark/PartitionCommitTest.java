package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Assumes;
import io.giveway.testing.Feed;
import io.giveway.testing.Receiver;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestMetastore;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Partition commit in the streaming sink. A row's partition is an hour, and its value its time. */
class PartitionCommitTest extends TableTestBase {
  private static final String COMMIT = "sink.partition-commit.";
  private static final List<String> CALLS = new CopyOnWriteArrayList<>();

  private Feed feed;
  private Receiver receiver;
  private long ids;

  /** A user's policy, which notes how many data files its partition has in use. */
  public static final class Noting implements PartitionCommitPolicy {
    private final String label;

    public Noting(String first, String second) {
      this.label = first + second;
    }

    @Override
    public void commit(PartitionEvent event) {
      CALLS.add(
          "%s %s %d"
              .formatted(
                  label,
                  event.values(),
                  new TestTable(event.table()).fileGroups(event.partition())));
    }
  }

  @BeforeEach
  void makeFeed() throws IOException {
    feed = new Feed(folder, table);
    receiver = new Receiver();
    Map.of(
            COMMIT + "trigger",
            "partition-time",
            COMMIT + "delay",
            "1 h",
            COMMIT + "policy.kind",
            "http",
            COMMIT + "policy.http.url",
            receiver.url(),
            "partition.time-extractor.timestamp-pattern",
            "2026-03-01 $part:00:00",
            "hoodie.giveway.event-time.field",
            "val",
            "hoodie.giveway.partition-commit.retry-backoff",
            "10 ms")
        .forEach(table::with);
  }

  @AfterEach
  void stopReceiver() {
    receiver.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"AT_LEAST_ONCE", "EXACTLY_ONCE"})
  void hoursAreAnnouncedOnceVisibleWithLateRowsAndAcrossRestarts(String semantics)
      throws Exception {
    table.with("semantics", semantics);
    CompletableFuture<Long> visible =
        steps.meanwhile(ProtocolStep.PARTITION_DUE, () -> table.read().count());
    add("10:10", "11:05").drain();
    assertThat(visible).isCompletedWithValue(2L);
    assertThat(receiver.partitions()).containsExactly("10");
    List<Row> odd =
        List.of(
            RowFactory.create(90L, "11", "2999-01-01 00:00:00", 1L),
            RowFactory.create(91L, "never", "soon", 1L));
    table.expect(odd);
    add("10:50").add(odd).drain();
    assertThat(receiver.partitions()).containsExactly("10");
    table.with("partition.end-input-to-done", "true");
    add("12:01").drain();
    assertThat(receiver.partitions()).containsExactly("10", "10!", "11", "12", "never");
    table.assertSound();
  }

  @Test
  void receiverThatFailsOrHangsStallsNothingAndGetsTheSameEventsLater() throws Exception {
    table
        .with(COMMIT + "policy.http.header.X-Token", "s3cret")
        .with(COMMIT + "policy.http.timeout", "300 ms");
    receiver.answer(500);
    StreamingQuery query = add("09:00", "10:01").start();
    await().atMost(Duration.ofMinutes(1)).until(() -> receiver.tries().size() > 1);
    receiver.answer(Receiver.HANG);
    int tries = receiver.tries().size();
    add("11:01");
    query.processAllAvailable();
    await().atMost(Duration.ofMinutes(1)).until(() -> receiver.tries().size() > tries + 1);
    assertThat(Feed.metric(query, "partitionEventsWaiting")).isEqualTo(2);
    table.assertSound();
    query.stop();
    table.with("hoodie.giveway.partition-commit.end-timeout", "100 ms");
    feed.drain();
    receiver.answer(200);
    table
        .without("hoodie.giveway.partition-commit.end-timeout")
        .without(COMMIT + "policy.http.timeout");
    feed.drain();
    assertThat(receiver.partitions()).containsExactly("09", "10");
    assertThat(receiver.tries().stream().distinct())
        .hasSize(2)
        .allMatch(event -> event.path("token").asText().equals("s3cret"));
    assertThat(table.commits())
        .noneMatch(
            commit ->
                table
                    .guarded()
                    .timeline()
                    .metadata(commit)
                    .getExtraMetadata()
                    .toString()
                    .contains("s3cret"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void policiesRunInOrderAndStockHudiStillServesThePartition(String metadata) throws Exception {
    CALLS.clear();
    table
        .without(COMMIT + "policy.http.url")
        .with("hoodie.metadata.enable", metadata)
        .with("hoodie.datasource.write.hive_style_partitioning", "true")
        .with(COMMIT + "policy.kind", "default, success-file, cluster, custom")
        .with(COMMIT + "policy.class", Noting.class.getName())
        .with(COMMIT + "policy.class.parameters", "a;b");
    add("10:00", "10:01", "10:02", "11:01").drain();
    assertThat(CALLS).containsExactly("ab {part=10} 1");
    table
        .with("hoodie.clean.policy", "KEEP_LATEST_FILE_VERSIONS")
        .with("hoodie.clean.failed.writes.policy", "LAZY");
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.cluster(
          stock.scheduleClustering(org.apache.hudi.common.util.Option.empty()).get(), true);
      stock.clean();
    }
    assertThat(table.files())
        .contains("part=10/_SUCCESS")
        .doesNotContain("part=11/_SUCCESS")
        .filteredOn(file -> file.matches("part=10/.*parquet"))
        .hasSize(1);
    table.assertRows();
  }

  @Test
  @Assumes(
      by = "AnnouncedSync HudiDatasource",
      that =
          "The datasource writer's metaSync runs the sync tools that the options name, and Hive sync adds only the partitions that getPartitionEvents returns.")
  void metastoreGetsAPartitionWhenItIsCompleteAndNotBefore() throws Exception {
    TestMetastore.options("hourly").forEach(table::with);
    table
        .with("hoodie.datasource.hive_sync.enable", "true")
        .with(COMMIT + "policy.kind", "metastore,http")
        .with("semantics", "EXACTLY_ONCE");
    add("10:10").drain();
    assertThat(TestMetastore.partitions("hourly")).isEmpty();
    add("11:10").drain();
    assertThat(TestMetastore.partitions("hourly")).containsExactly("part=10");
  }

  @ParameterizedTest
  @CsvSource({"false, O%27Hare, %2541", "true, O%2527Hare, %252541"})
  void valuesWithQuotesCommasAndPercentSignsReachEveryPolicy(
      String encoded, String quote, String percent) throws Exception {
    CALLS.clear();
    TestMetastore.options("odd_" + encoded).forEach(table::with);
    table
        .with("hoodie.datasource.write.partitionpath.urlencode", encoded)
        .with("partition.end-input-to-done", "true")
        .with(COMMIT + "policy.kind", "metastore, success-file, cluster, custom, http")
        .with(COMMIT + "policy.class", Noting.class.getName())
        .with(COMMIT + "policy.class.parameters", "a;b");
    List<Row> rows =
        Stream.of("O'Hare", "a,b", "%41")
            .map(part -> RowFactory.create(ids++, part, "2026-03-01 10:00:00", 1L))
            .toList();
    table.expect(rows);
    feed.add(rows).drain();
    assertThat(CALLS)
        .containsExactlyInAnyOrder("ab {part=O'Hare} 1", "ab {part=a,b} 1", "ab {part=%41} 1");
    // Hive escapes the names of the folders, which Hudi's sync gives it as values.
    assertThat(TestMetastore.partitions("odd_" + encoded))
        .containsExactlyInAnyOrder("part=" + quote, "part=a,b", "part=" + percent);
    assertThat(table.files()).filteredOn(file -> file.endsWith("_SUCCESS")).hasSize(3);
    assertThat(table.commits())
        .filteredOn(commit -> commit.getAction().equals("replacecommit"))
        .hasSize(3);
    assertThat(table.read().count()).isEqualTo(3);
  }

  @Test
  void failureOfTheQueryDoesNotShowAHeader() {
    table
        .with(COMMIT + "policy.http.header.Authorization", "Bearer s3cret")
        .with(StreamOptions.RETRIES.key(), "1");
    steps.at(ProtocolStep.WRITE_BEGINS, Steps.FAIL);
    SparkSession.clearActiveSession(); // As on a thread of an application's own pool.
    assertThatThrownBy(() -> add("10:00").drain())
        .satisfies(
            failure ->
                assertThat(ExceptionUtils.getStackTrace(failure))
                    .contains("injected", "Authorization")
                    .doesNotContain("s3cret"));
  }

  @Test
  @Tag("smoke")
  void watermarkOfTheQueryIsTheDefaultAndAQuietStreamAnnouncesItsLastPartition() {
    table
        .without("hoodie.giveway.event-time.field")
        .with(COMMIT + "watermark-time-zone", TimeZone.getDefault().getID())
        .with("partition.idle-time-to-done", "1 s");
    add("09:00", "10:00", "11:20");
    Feed.read(spark, feed.input())
        .selectExpr("*", "timestamp(val) AS at")
        .withWatermark("at", "30 minutes")
        .writeStream()
        .format("hudi")
        .options(table.options())
        .option("checkpointLocation", feed.checkpoint().toString())
        .start(table.path());
    await().atMost(Duration.ofMinutes(1)).until(() -> receiver.partitions().size() == 3);
    assertThat(receiver.tries())
        .extracting(event -> event.path("reason").asText())
        .containsExactly("partition-time", "idle", "idle");
    table.assertSound();
  }

  @ParameterizedTest
  @CsvSource({
    "hoodie.datasource.write.partitionpath.field, '', no partitions",
        "sink.partition-commit.delay, soon, 30 s", "sink.partition-commit.dealy, 1 h, Did you mean",
    "sink.partition-commit.policy.kind, 'http,mail', which is not a policy",
        "hoodie.giveway.event-time.field, at, do not have",
        "hoodie.giveway.event-time.field, '', needs a watermark",
    "partition.time-extractor.timestamp-pattern, $dt, not a partition column",
        "sink.partition-commit.policy.http.url, ftp://x, http://"
  })
  void wrongOptionsAreRefusedAtTheStart(String key, String value, String message) {
    table.with(key, value);
    assertThatThrownBy(feed::start).hasMessageContaining(message);
  }

  private Feed add(String... times) {
    List<Row> rows =
        Stream.of(times)
            .map(
                time ->
                    RowFactory.create(
                        ids++, time.substring(0, 2), "2026-03-01 " + time + ":00", 1L))
            .toList();
    table.expect(rows);
    return feed.add(rows);
  }

  @Test
  void batchWithoutPartitionsHasNoEventTime() {
    Settings settings = Settings.of(Map.of(PartitionOptions.EVENT_TIME_FIELD.key(), "ts"));
    Dataset<Row> none =
        spark.createDataFrame(
            new JavaSparkContext(spark.sparkContext()).emptyRDD(),
            StructType.fromDDL(TestTable.SCHEMA));

    assertThat(EventTimes.of(none, settings)).isEqualTo(EventTimes.NONE);
  }
}
