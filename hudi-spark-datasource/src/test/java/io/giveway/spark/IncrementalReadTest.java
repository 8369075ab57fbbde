package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Assumes;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Readers of a range of commits, when a table service overlaps the end of the range. */
class IncrementalReadTest extends TableTestBase {
  private static final String QUERY_TYPE = "hoodie.datasource.query.type";
  private static final Map<String, String> CDC =
      Map.of(QUERY_TYPE, "incremental", "hoodie.datasource.query.incremental.format", "cdc");

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, 9", "MERGE_ON_READ, 8"})
  @Assumes(
      by = "IncrementalScans",
      that =
          "An incremental relation computes its commits and files lazily, once, and lists file slices from those fields.")
  void rangeKeepsItsRowsWhenAPlanCommitsAfterItsEnd(String type, int version) {
    table.with(TestTable.TYPE, type).with("hoodie.write.table.version", String.valueOf(version));
    table.with("hoodie.metadata.enable", "true").with("hoodie.table.cdc.enabled", "true");
    table.loaded().upsert(0);
    String plan = table.schedule("a");
    String write = table.upsert(200);
    String end = version < 8 ? write : completionOf(write);
    List<Row> rows = table.expected();

    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);

    assertRows(range(Map.of(), end), rows);
    assertRows(
        spark.sql(
            "SELECT * FROM hudi_table_changes('%s', 'latest_state', 'earliest', '%s')"
                .formatted(table.path(), end)),
        rows);
    assertRows(spark.read().format("hudi").option("as.of.instant", write).load(table.path()), rows);
    if (version >= 8 || type.equals(COW)) { // Hudi cannot read changes from logs of version 6.
      assertThat(range(CDC, end).collectAsList())
          .extracting(change -> change.<String>getAs("op"))
          .hasSize(14)
          .containsOnlyOnce("u");
    }
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, 6", "MERGE_ON_READ, 6", "COPY_ON_WRITE, 8", "MERGE_ON_READ, 9"})
  void otherKindsOfTableKeepTheRowsOfARangeToo(String type, int version) {
    rangeKeepsItsRowsWhenAPlanCommitsAfterItsEnd(type, version);
  }

  @Test
  void replayedBatchOfAStreamKeepsItsRows() throws Exception {
    String plan = table.loaded().schedule("a");
    table.upsert(200);
    Consumer<Dataset<Row>> crash = batch -> Steps.FAIL.accept("");
    assertThatThrownBy(() -> readOneBatch(Map.of(), crash)).hasMessageContaining("injected");
    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
    List<Row> read = new ArrayList<>();

    readOneBatch(Map.of(), batch -> read.addAll(data(batch)));

    assertThat(read).containsExactlyInAnyOrderElementsOf(table.expected());
  }

  @Test
  @Tag("smoke")
  void streamOfChangesGetsAWriteDuringWhichAPlanEnded() throws Exception {
    table.with("hoodie.table.cdc.enabled", "true").with(Options.GATE_WAIT.key(), "0");
    String plan = table.loaded().schedule("a");
    List<String> changes = new ArrayList<>();
    Consumer<Dataset<Row>> collect =
        batch -> batch.collectAsList().forEach(change -> changes.add(change.getAs("op")));
    Steps.Pause started = steps.pauseAt(ProtocolStep.WRITE_STARTED);
    CompletableFuture<String> write = Steps.background(() -> table.upsert(100));
    started.arrival();
    assertKind(table.run(plan), PlanOutcome.Kind.GAVE_WAY);
    readOneBatch(CDC, collect);
    started.resume();
    Steps.result(write);

    readOneBatch(CDC, collect);

    assertThat(changes).hasSize(13).containsOnlyOnce("u");
  }

  @Test
  void streamFromVersionSixGetsAWriteDuringWhichAPlanCommitted() throws Exception {
    String plan = table.with("hoodie.write.table.version", "6").loaded().schedule("a");
    List<Row> read = new ArrayList<>();
    Steps.Pause writing = steps.pauseAtCreate(".*/table/c/.*\\.parquet");
    CompletableFuture<String> write = Steps.background(() -> table.upsert(200));
    writing.arrival();
    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
    readOneBatch(Map.of(), batch -> read.addAll(data(batch)));
    writing.resume();
    Steps.result(write);

    readOneBatch(Map.of(), batch -> read.addAll(data(batch)));

    assertThat(read).containsExactlyInAnyOrderElementsOf(table.expected());
  }

  @Test
  void rangeHasAWriteDuringWhichACompactionWasScheduled() {
    table.with(TestTable.TYPE, MOR).with("hoodie.compact.inline", "false");
    table.with("hoodie.compact.inline.max.delta.commits", "1").loaded().upsert(0);
    CompletableFuture<Option<String>> compaction =
        steps.meanwhile(
            ProtocolStep.WRITE_STARTED,
            () -> {
              table.with("hoodie.clean.failed.writes.policy", "LAZY");
              try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
                return stock.scheduleCompaction(Option.empty());
              }
            });

    String write = table.upsert(0);

    assertThat(Steps.result(compaction).isPresent()).isTrue();
    assertRows(range(Map.of(), completionOf(write)), table.expected());
  }

  private String completionOf(String write) {
    return table
        .guarded()
        .timeline()
        .find(write)
        .map(HoodieInstant::getCompletionTime)
        .orElseThrow();
  }

  private Dataset<Row> range(Map<String, String> options, String end) {
    return spark
        .read()
        .format("hudi")
        .option(QUERY_TYPE, "incremental")
        .options(options)
        .option("hoodie.datasource.read.begin.instanttime", "000")
        .option("hoodie.datasource.read.end.instanttime", end)
        .load(table.path());
  }

  @SuppressWarnings("deprecation") // No other trigger stops after exactly one batch.
  private void readOneBatch(Map<String, String> options, Consumer<Dataset<Row>> sink)
      throws TimeoutException, StreamingQueryException {
    spark
        .readStream()
        .format("hudi")
        .options(options)
        .load(table.path())
        .writeStream()
        .foreachBatch((VoidFunction2<Dataset<Row>, Long>) (batch, id) -> sink.accept(batch))
        .option("checkpointLocation", folder.resolve("checkpoint").toString())
        .trigger(Trigger.Once())
        .start()
        .awaitTermination();
  }

  private static void assertRows(Dataset<Row> read, List<Row> rows) {
    assertThat(data(read)).containsExactlyInAnyOrderElementsOf(rows);
  }

  private static List<Row> data(Dataset<Row> read) {
    return read.select("id", "part", "val", "ts").collectAsList();
  }
}
