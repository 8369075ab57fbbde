package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.metrics.Metrics;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A batch that is staged and then published does all that a commit of Hudi's does. */
class StagedCommitTest extends TableTestBase {
  private Feed feed;

  @BeforeEach
  void makeFeed() {
    feed =
        new Feed(
            folder, table.with("semantics", "exactly_once").with(StreamOptions.RETRIES.key(), "1"));
  }

  @Test
  void dataSkippingFindsTheRowsOfALogFileWithAWidenedAndAnAddedColumn() throws Exception {
    table.with(TestTable.TYPE, MOR).with("hoodie.metadata.enable", "true");
    table
        .frame(table.rows(0))
        .withColumn("n", functions.lit(1))
        .write()
        .format("hudi")
        .options(table.options())
        .mode(SaveMode.Append)
        .save(table.path());
    Feed.read(spark, feed.add(0).input())
        .selectExpr(
            "*",
            "5000000000L AS n",
            "nullif(7, 0) AS added",
            "nullif(1.25BD, 0) AS price",
            "nullif(date'2026-03-01', NULL) AS day",
            "nullif(timestamp'2026-03-01 12:00:00', NULL) AS at")
        .writeStream()
        .format("hudi")
        .options(table.options())
        .option("checkpointLocation", feed.checkpoint().toString())
        .trigger(Trigger.AvailableNow())
        .start(table.path())
        .awaitTermination();
    assertThat(
            spark
                .read()
                .format("hudi")
                .load(table.path())
                .where(
                    "n > 4000000000 AND added = 7 AND price = 1.25 AND day = '2026-03-01' AND at = '2026-03-01 12:00:00'")
                .collectAsList())
        .hasSize(1);
  }

  @Test
  void newTableWithARecordIndexStarts() throws Exception {
    useRecordIndex();
    feed.add(0).drain();
    table.assertSound();
  }

  @Test
  void tableWhoseOnlyCommitHasNoSchemaRecovers() throws Exception {
    useRecordIndex().without("semantics").save(SaveMode.Append, Map.of(), List.of());
    Timeline now = table.guarded().timeline();
    now.completed()
        .forEach(commit -> now.metaClient().getActiveTimeline().deleteInstantFileIfExists(commit));
    HoodieCommitMetadata bare = new HoodieCommitMetadata();
    bare.setOperationType(WriteOperationType.UPSERT);
    now.metaClient()
        .getActiveTimeline()
        .saveAsComplete(
            now.metaClient()
                .createNewInstant(
                    HoodieInstant.State.INFLIGHT, "commit", now.completed().get(0).requestedTime()),
            Option.of(bare));
    assertThat(table.guarded().config().getSchema()).isNull();
    feed.add(0).drain();
    table.assertSound();
  }

  @Test
  void batchThatCommittedJustBeforeAStopIsNotWrittenAgain() throws Exception {
    table.upsert(0);
    CompletableFuture<Void> committed = steps.blockUntilStopped(ProtocolStep.BATCH_PUBLISHED);
    StreamingQuery query = feed.add(1).start();
    Steps.result(committed);
    long writes = steps.count(ProtocolStep.WRITE_STARTED);
    query.stop();
    assertThat(steps.count(ProtocolStep.WRITE_STARTED)).isEqualTo(writes);
    assertThat(feed.checkpoint().resolve("giveway")).isEmptyDirectory();
    table.assertSound();
  }

  @Test
  void inlineLogCompactionRuns() throws Exception {
    table.with(TestTable.TYPE, MOR).upsert(0);
    table
        .with("hoodie.log.compaction.enable", "true")
        .with("hoodie.log.compaction.inline", "true")
        .with("hoodie.log.compaction.blocks.threshold", "2");
    feed.add(0).add(0).drain();
    Timeline now = table.guarded().timeline();
    assertThat(now.completed())
        .extracting(instant -> now.metadata(instant).getOperationType())
        .contains(WriteOperationType.LOG_COMPACT);
    table.assertRows();
  }

  @Test
  void commitMetricsAreEmittedAndAsyncCleanAndArchiveRunToTheirEnd() throws Exception {
    table.with("hoodie.clean.automatic", "false").with("hoodie.archive.automatic", "false");
    String first = table.upsert(0);
    table.upsert(0);
    table.upsert(0);
    table.upsert(0);
    Map.of(
            "hoodie.clean.automatic", "true",
            "hoodie.archive.automatic", "true",
            "hoodie.clean.async.enabled", "true",
            "hoodie.archive.async", "true",
            "hoodie.clean.commits.retained", "1",
            "hoodie.keep.min.commits", "2",
            "hoodie.keep.max.commits", "3",
            "hoodie.metrics.on", "true",
            "hoodie.metrics.reporter.type", "INMEMORY")
        .forEach(table::with);
    // The cleaner is slower than the write.
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("delete") && path.endsWith(first + ".parquet")) {
            steps.awaitStep(ProtocolStep.BATCH_STAGED);
          }
        });
    try {
      feed.add(0).drain();
      HoodieWriteConfig config = table.guarded().config();
      assertThat(
              Metrics.getInstance(config.getMetricsConfig(), table.guarded().storage())
                  .getRegistry()
                  .getGauges())
          .hasEntrySatisfying(
              "t.commit.totalUpdateRecordsWritten",
              gauge -> assertThat(gauge.getValue()).isEqualTo(1L));
    } finally {
      Metrics.shutdownAllMetrics();
    }
    Timeline now = table.guarded().timeline();
    assertThat(now.metaClient().getActiveTimeline().getCleanerTimeline().getInstants())
        .singleElement()
        .matches(HoodieInstant::isCompleted);
    assertThat(now.find(first)).isEmpty();
    table.assertRows();
  }

  private TestTable useRecordIndex() {
    return table
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.metadata.global.record.level.index.enable", "true")
        .with("hoodie.index.type", "GLOBAL_RECORD_LEVEL_INDEX")
        .with("hoodie.metadata.global.record.level.index.min.filegroup.count", "1");
  }
}
