package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.Assumes;
import io.giveway.testing.Feed;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stream's batch makes the commit that stock Hudi's datasource writer makes of its rows. */
class BatchWriterTest extends TableTestBase {
  @ParameterizedTest
  @CsvSource({
    "'', operation=delete_partition partitions.to.delete=b*, 0",
    "drop.partition.columns=true, operation=upsert, 1",
    "'', operation=insert insert.drop.duplicates=true, 1"
  })
  @Assumes(
      by = "HudiBatch HudiDatasource",
      that =
          "The datasource writer has settled its configuration when it builds its client, and then only makes records, writes and commits.")
  void batchIsWrittenAsByStockHudi(String always, String second, long smallBatches)
      throws Exception {
    TestTable stock = new TestTable(folder.resolve("stock")).without(TestTable.STRATEGY_OPTION);
    List<Row> first = table.rows(0, 1, 100);
    List<Row> next = table.rows(1, 2);
    for (TestTable one : List.of(stock, table)) {
      set(one, always).save(SaveMode.Append, Map.of(), first);
      set(one, second);
    }
    stock.save(SaveMode.Append, Map.of(), next);
    StreamingQuery query = new Feed(folder, table).add(next).drain();
    assertThat(table.read().collectAsList())
        .containsExactlyInAnyOrderElementsOf(stock.read().collectAsList());
    assertThat(lastCommit(table)).isEqualTo(lastCommit(stock));
    assertThat(Feed.metric(query, "smallBatches")).isEqualTo(smallBatches);
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({
    "'', operation=delete, 0",
    "'', operation=delete_partition, 0",
    "'', operation=insert_overwrite, 0",
    "'', operation=insert_overwrite_table, 0",
    "'', operation=bulk_insert, 0",
    "'', operation=bulk_insert row.writer.enable=false, 0",
    "'', operation=bulk_insert hoodie.bulkinsert.overwrite.operation.type=insert_overwrite, 0",
    "table.type=MERGE_ON_READ, operation=delete, 0",
    "hoodie.write.record.merge.custom.implementation.classes=org.apache.hudi.DefaultSparkRecordMerger, operation=upsert, 1",
    "hoodie.schema.on.read.enable=true reconcile.schema=true, operation=upsert, 1"
  })
  void soAreOtherOperationsAndOptions(String always, String second, long smallBatches)
      throws Exception {
    batchIsWrittenAsByStockHudi(always, second, smallBatches);
  }

  @Test
  void completeModeReplacesTheTable() throws Exception {
    table.upsert(100);
    table.expectGone(id -> true);
    Feed feed = new Feed(folder, table).add(0);
    Feed.read(spark, feed.input())
        .groupBy("id", "part", "val")
        .agg(functions.max("ts").as("ts"))
        .writeStream()
        .format("hudi")
        .outputMode("complete")
        .options(table.options())
        .option("checkpointLocation", feed.checkpoint().toString())
        .trigger(Trigger.AvailableNow())
        .start(table.path())
        .awaitTermination();
    table.assertSound();
  }

  private static TestTable set(TestTable table, String options) {
    for (String option : StringUtils.split(options)) {
      String[] parts = option.split("=", 2);
      table.with(
          option.startsWith("hoodie.") ? parts[0] : "hoodie.datasource.write." + parts[0],
          parts[1]);
    }
    return table;
  }

  private static List<Object> lastCommit(TestTable table) {
    HoodieInstant last = table.commits().get(1);
    HoodieCommitMetadata commit = table.guarded().timeline().metadata(last);
    return List.of(
        last.getAction(),
        commit.getOperationType(),
        commit.getMetadata("schema"),
        commit.getWritePartitionPaths());
  }
}
