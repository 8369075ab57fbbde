package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.giveway.spark.internal.rolling.FileFormat;
import io.giveway.spark.internal.rolling.RollingFiles;
import io.giveway.spark.internal.rolling.RollingState;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import scala.Tuple2;

/** {@code format("giveway-files")}. */
class FileSinkTest extends TableTestBase {
  private static final AtomicInteger FAILURES = new AtomicInteger();

  private Feed feed;

  @BeforeEach
  void makeFeed() {
    feed = new Feed(folder, table);
  }

  @ParameterizedTest
  @CsvSource({"json, none", "csv, gzip"})
  @Tag("smoke")
  void fileStaysOpenAcrossBatchesAndAnyReaderGetsTheRows(String format, String compression)
      throws Exception {
    StreamingQuery query =
        feed.add(0, 100).add(1).add(2, 101).stream()
            .format("giveway-files")
            .partitionBy("part")
            .options(Map.of("format", format, "compression", compression, "header", "true"))
            .start(table.path());
    query.processAllAvailable();
    assertThat(published()).isEmpty();
    query.stop();
    assertThat(table.files())
        .hasSize(2)
        .allMatch(name -> name.matches("part=[ab]/part-.*\\." + format + "(\\.gz)?"));
    assertThat(
            spark
                .read()
                .format(format)
                .option("header", "true")
                .schema(TestTable.SCHEMA)
                .load(table.path())
                .select("id", "part", "val", "ts")
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
  }

  @Test
  void nullInACsvOfOneColumnIsARow() throws Exception {
    feed.add(0, 1);
    Feed.read(spark, feed.input())
        .selectExpr("nullif(id, 0) AS n")
        .writeStream()
        .format("giveway-files")
        .options(Map.of("format", "csv", "checkpointLocation", feed.checkpoint().toString()))
        .trigger(Trigger.AvailableNow())
        .start(table.path())
        .awaitTermination();
    assertThat(spark.read().schema("n LONG").csv(table.path()).collectAsList())
        .extracting(Row::mkString)
        .containsExactlyInAnyOrder("null", "1");
  }

  @Test
  void textAndOddPartitionValuesStayText() throws Exception {
    feed.add(0, 1, 2);
    Feed.read(spark, feed.input())
        .selectExpr("val", "element_at(array('../a b:%', '', null), int(id) + 1) AS p")
        .writeStream()
        .format("giveway-files")
        .options(Map.of("format", "text", "checkpointLocation", feed.checkpoint().toString()))
        .partitionBy("p")
        .trigger(Trigger.AvailableNow())
        .start(table.path())
        .awaitTermination();
    assertThat(spark.read().text(table.path()).collectAsList())
        .extracting(Row::mkString)
        .containsExactlyInAnyOrder("v1../a b:%", "v1null", "v1null");
  }

  @ParameterizedTest
  @CsvSource({"file-size, 1 b, 2", "rollover-interval, 1 ms, 1", "inactivity-interval, 200ms, 1"})
  void filesRollWithNoFurtherBatchAndMayThenBeTakenAway(String option, String value, int files)
      throws Exception {
    StreamingQuery query =
        writer()
            .option("sink.rolling-policy." + option, value)
            .option("sink.rolling-policy.check-interval", "50 ms")
            .start(table.path());
    feed.add(0, 1);
    await().atMost(Duration.ofMinutes(1)).until(() -> published().size() == files);
    query.stop();
    assertRows();
    FileUtils.cleanDirectory(new File(table.path()));
    table.expectGone(id -> true);
    feed.add(2);
    drain();
    assertRows();
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "FILES_WRITTEN",
        "BATCH_STAGED",
        "BATCH_CHECKPOINTED",
        "FILE_PUBLISHING",
        "FILE_PUBLISHED"
      })
  void crashAndAnotherParallelismRepeatNothing(ProtocolStep step) throws Exception {
    StreamingQuery query =
        writer().option("sink.rolling-policy.file-size", "100").start(table.path());
    feed.add(0);
    query.processAllAvailable();
    steps.at(step, Steps.FAIL);
    feed.add(1, 2, 3);
    assertThatThrownBy(query::processAllAvailable).hasStackTraceContaining("injected");
    assertThat(published()).hasSize(step == ProtocolStep.FILE_PUBLISHED ? 1 : 0);
    feed.add(4, 5, 6);
    Feed.read(spark, feed.input())
        .repartition(3)
        .writeStream()
        .format("giveway-files")
        .option("checkpointLocation", feed.checkpoint().toString())
        .trigger(Trigger.AvailableNow())
        .start(table.path())
        .awaitTermination();
    assertRows();
  }

  @Test
  void batchWhoseCheckpointFailsIsNotPublishedAtAStop() throws Exception {
    StreamingQuery query = writer().start(table.path());
    feed.add(0);
    query.processAllAvailable();
    CompletableFuture<Void> staged = steps.blockUntilStopped(ProtocolStep.BATCH_STAGED);
    feed.add(1);
    Steps.result(staged);
    query.stop();
    assertThat(published()).isEmpty();
    drain();
    assertRows();
  }

  @Test
  void retriedTaskLeavesTheFileOfItsFirstAttemptAlone() throws Exception {
    RollingFiles files = new RollingFiles(spark, Settings.of(Map.of()), FileFormat.JSON, "w");
    RollingState first =
        files.write(RollingState.empty(table.path()), spark.sql("SELECT '', 'one'")).state();
    FAILURES.set(1);
    // A lost shuffle makes Spark run the stage again.
    JavaRDD<Row> shuffled =
        new JavaSparkContext(spark.sparkContext())
            .parallelize(List.of("two"), 1)
            .mapToPair(line -> new Tuple2<>(line, 0))
            .partitionBy(new org.apache.spark.HashPartitioner(1))
            .map(line -> RowFactory.create("", line._1()));
    int shuffle =
        ((org.apache.spark.ShuffleDependency<?, ?, ?>)
                shuffled.rdd().dependencies().head().rdd().dependencies().head())
            .shuffleId();
    Dataset<Row> flaky =
        spark.createDataFrame(
            shuffled.map(
                row -> {
                  if (FAILURES.getAndDecrement() > 0) {
                    throw new org.apache.spark.shuffle.FetchFailedException(
                        null, shuffle, 0, 0, 0, "injected", null);
                  }
                  return row;
                }),
            StructType.fromDDL("p STRING, line STRING"));
    RollingState second = files.write(first, flaky).state();
    assertThat(second.rolled()).isEqualTo(first.files());
    files.publish(second.rollAll());
    assertThat(spark.read().textFile(table.path()).collectAsList())
        .containsExactlyInAnyOrder("one", "two");
  }

  @Test
  void partitionIsAnnouncedOnceItsFilesAreVisible() throws Exception {
    spark.sql(
        "CREATE TABLE rolled (id LONG, val STRING, ts LONG, part STRING) USING json PARTITIONED BY (part) LOCATION '%s'"
            .formatted(table.path()));
    CompletableFuture<List<String>> visible =
        steps.meanwhile(ProtocolStep.PARTITION_DUE, this::published);
    StreamingQuery query =
        feed.add(0, 1).stream()
            .format("giveway-files")
            .partitionBy("part")
            .options(
                Map.of(
                    "sink.partition-commit.policy.kind",
                    "metastore,success-file",
                    "sink.partition-commit.delay",
                    "1 h",
                    "partition.idle-time-to-done",
                    "1 s",
                    "hoodie.giveway.metastore.table",
                    "rolled"))
            .start(table.path());
    await().atMost(Duration.ofMinutes(1)).until(() -> table.files().contains("part=a/_SUCCESS"));
    assertThat(Steps.result(visible)).hasSize(1);
    assertThat(spark.sql("SHOW PARTITIONS rolled").collectAsList())
        .extracting(Row::mkString)
        .containsExactly("part=a");
    assertThat(spark.table("rolled").count()).isEqualTo(2);
    assertThat(query.isActive()).isTrue();
  }

  @Test
  void checkpointWithoutTheSinksStateIsRefusedAndNoFileIsSwept() throws Exception {
    steps.at(ProtocolStep.BATCH_CHECKPOINTED, Steps.FAIL);
    feed.add(0);
    assertThatThrownBy(this::drain).hasStackTraceContaining("injected");
    Path state = feed.checkpoint().resolve("giveway-files");
    Path away = Files.move(state, folder.resolve("away"));
    assertThatThrownBy(this::drain).hasStackTraceContaining("has no state");
    FileUtil.fullyDelete(state.toFile());
    Files.move(away, state);
    drain();
    assertRows();
  }

  @Test
  void fileThatWasChangedBeforeARestoreCanBeGivenUpToo() throws Exception {
    steps.at(ProtocolStep.FILE_PUBLISHING, Steps.FAIL);
    feed.add(table.rows(0));
    assertThatThrownBy(this::drain).hasStackTraceContaining("injected");
    for (String name : table.files()) {
      Path file = Path.of(table.path(), name);
      Files.write(file, new byte[(int) Files.size(file)]);
    }
    feed.add(1);
    assertThatThrownBy(this::drain).hasStackTraceContaining("hoodie.giveway.files.skip-lost");
    writer()
        .option("hoodie.giveway.files.skip-lost", "true")
        .trigger(Trigger.AvailableNow())
        .start(table.path())
        .awaitTermination();
    assertRows();
  }

  @Test
  void lostFileStopsTheStreamUntilTheUserGivesItUp() throws Exception {
    steps.at(ProtocolStep.FILE_PUBLISHING, Steps.FAIL);
    feed.add(table.rows(0)).add(table.rows(1));
    assertThatThrownBy(this::drain).hasStackTraceContaining("injected");
    FileUtils.cleanDirectory(new File(table.path()));
    feed.add(2);
    assertThatThrownBy(this::drain)
        .hasStackTraceContaining("is gone")
        .hasStackTraceContaining("hoodie.giveway.files.skip-lost");
    writer()
        .option("hoodie.giveway.files.skip-lost", "true")
        .trigger(Trigger.AvailableNow())
        .start(table.path())
        .awaitTermination();
    assertRows();
  }

  @ParameterizedTest
  @CsvSource({
    "format, parquet, 'json, csv, text'",
    "format, text, exactly one string column",
    "sink.rolling-policy.filesize, 1, Did you mean",
    "hoodie.giveway.s3.part-size, 1 MB, 5242880",
    "sink.partition-commit.policy.kind, default, no partitions"
  })
  void wrongOptionsAreRefused(String key, String value, String message) {
    feed.add(0);
    assertThatThrownBy(() -> writer().option(key, value).start(table.path()).processAllAvailable())
        .hasMessageContaining(message);
    assertThat(table.files()).isEmpty();
  }

  @Test
  void staleDriverNeitherStoresNorPublishes() throws Exception {
    StreamingQuery query = writer().start(table.path());
    feed.add(0);
    query.processAllAvailable();
    Path states = feed.checkpoint().resolve("giveway-files");
    FileUtils.listFiles(states.toFile(), null, false).stream()
        .filter(file -> file.getName().startsWith("owner-"))
        .forEach(File::delete);
    query.stop();
    assertThat(published()).isEmpty();
    drain();
    assertRows();
  }

  @Test
  void speculationIsRefused() {
    spark.sparkContext().conf().set("spark.speculation", "true");
    try {
      assertThatThrownBy(this::drain).hasMessageContaining("spark.speculation");
    } finally {
      spark.sparkContext().conf().remove("spark.speculation");
    }
  }

  private DataStreamWriter<Row> writer() {
    return feed.stream().format("giveway-files");
  }

  private void drain() throws StreamingQueryException {
    writer().trigger(Trigger.AvailableNow()).start(table.path()).awaitTermination();
  }

  private List<String> published() {
    return table.files().stream().filter(name -> !name.startsWith(".")).toList();
  }

  private void assertRows() {
    assertThat(spark.read().schema(TestTable.SCHEMA).json(table.path()).collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
    assertThat(table.files()).isEqualTo(published());
  }
}
