package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.table.action.HoodieWriteMetadata;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writes and the reaper beside the compaction of a merge-on-read table. */
class CompactionTest extends TableTestBase {
  @BeforeEach
  void mergeOnRead() {
    table.with(TestTable.TYPE, MOR).with("hoodie.metadata.enable", "true");
    table
        .with("hoodie.compact.inline", "false")
        .with("hoodie.compact.inline.max.delta.commits", "1");
    table.with(StreamOptions.NO_COMPACTION.key(), "true");
  }

  @ParameterizedTest
  @CsvSource({"df.write, 0", "AT_LEAST_ONCE, 0", "EXACTLY_ONCE, 0", "AT_LEAST_ONCE, 1000000"})
  void positionsFromBeforeACompactionOverwriteNoNeighbour(String way, String driverBytes)
      throws Exception {
    String compaction = scheduleCompactionThatShiftsRows();
    String plan = table.schedule("b");
    CompletableFuture<PlanOutcome> moved =
        duringTheNextLookup(
            () -> {
              compact(compaction);
              return new PlanRunner(table.guarded()).purge(PlanOutcome.stopped(plan));
            });

    if (way.equals("df.write")) {
      table.upsert(1);
    } else {
      table
          .with(StreamOptions.SEMANTICS.key(), way)
          .with(TableOptions.DRIVER_BYTES.key(), driverBytes);
      new Feed(folder, table).add(1).drain();
    }

    assertKind(Steps.result(moved), PlanOutcome.Kind.CANCELLED);
    table.assertSound();
  }

  /** Also shows that the queries of docs/operations.md find the damage. */
  @Test
  void stockHudiOverwritesTheNeighbourInTheSameRace() {
    table.without(TestTable.STRATEGY_OPTION);
    String compaction = scheduleCompactionThatShiftsRows();
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.getConfig().setValue(HoodieClusteringConfig.PARTITION_SELECTED, "b");
      String plan = stock.scheduleClustering(Option.empty()).get();
      duringTheNextLookup(
          () -> {
            compact(compaction);
            return stock.rollback(plan);
          });
      table.upsert(1);
    }

    assertThat(
            spark
                .read()
                .format("hudi")
                .option("hoodie.merge.use.record.positions", "false")
                .load(table.path())
                .select("id", "part", "val", "ts")
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
    assertThat(table.read().groupBy("id").count().where("count > 1").collectAsList())
        .containsExactly(RowFactory.create(1L, 2L));
  }

  @Test
  @Tag("smoke")
  void compactionThatIsTriedAgainUnderItsInstantKeepsItsFiles() {
    String compaction = scheduleCompactionThatShiftsRows();
    TestDisk.fail("rename", ".*/table/.hoodie/timeline/.*\\.commit", 1);
    assertThatThrownBy(() -> compact(compaction)).hasStackTraceContaining("injected");

    try (SparkRDDWriteClient<Object> client = client()) {
      HoodieWriteMetadata<JavaRDD<WriteStatus>> retry = client.compact(compaction, false);
      assertThat(retry.getWriteStatuses().count()).isOne();
      table.upsert(100);
      client.commitCompaction(compaction, retry, Option.empty());
    }

    table.assertSound();
  }

  /** Keys 0 to 3 share a file, and compaction will remove the first. */
  private String scheduleCompactionThatShiftsRows() {
    table.write(
        Map.of(TestTable.OPERATION, "bulk_insert", "hoodie.bulkinsert.sort.mode", "NONE"),
        0,
        1,
        2,
        3,
        100);
    table.save(SaveMode.Append, Map.of(TestTable.OPERATION, "delete"), table.rows(0));
    table.expectGone(id -> id == 0);
    try (SparkRDDWriteClient<Object> client = client()) {
      return client.scheduleCompaction(Option.empty()).get();
    }
  }

  /**
   * A write has chosen its base files when it opens the first: in a task, or for a small batch on
   * the driver.
   */
  private <T> CompletableFuture<T> duringTheNextLookup(Supplier<T> rival) {
    CompletableFuture<T> done = new CompletableFuture<>();
    AtomicBoolean started = new AtomicBoolean();
    steps.at(ProtocolStep.WRITE_STARTED, instant -> started.set(true));
    TestDisk.listen(
        (operation, path) -> {
          if ((TaskContext.get() != null || started.get())
              && path.matches(".*/table/a/.*parquet")) {
            TestDisk.listen(TestDisk.Listener.NONE);
            done.complete(Steps.result(Steps.background(rival)));
          }
        });
    return done;
  }

  private void compact(String instant) {
    try (SparkRDDWriteClient<Object> client = client()) {
      client.compact(instant, true);
    }
  }

  private SparkRDDWriteClient<Object> client() {
    GuardedTable guarded = table.guarded();
    return new SparkRDDWriteClient<>(guarded.context(), guarded.config());
  }
}
