package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.adapter.smallbatch.SmallBatchClient;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.testing.Assumes;
import io.giveway.testing.Feed;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hudi.common.model.PartialUpdateAvroPayload;
import org.apache.hudi.common.table.view.FileSystemViewStorageConfig;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The short way of a small batch gives the table that Hudi's own way gives. */
class SmallBatchTest extends TableTestBase {
  @ParameterizedTest
  @CsvSource({
    "COPY_ON_WRITE, SIMPLE, 1000000",
    "MERGE_ON_READ, BLOOM, 1000000",
    "COPY_ON_WRITE, GLOBAL_SIMPLE, 400"
  })
  @Assumes(
      by = "SmallBatchClient SmallBatchWrite DriverContext DriverMetadata KeyLookup",
      that =
          "An upsert is: tag, ask the update strategy, partition, go inflight, write each bucket. Hudi's readers accept the log blocks that the driver writes to the metadata table.")
  void rowsListingsAndStatisticsAreRight(String type, String index, String driverBytes)
      throws Exception {
    table
        .with(TestTable.TYPE, type)
        .with("hoodie.index.type", index)
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.clean.commits.retained", "1")
        .with(TableOptions.DRIVER_BYTES.key(), driverBytes)
        .loaded();
    List<Row> older = table.rows(0, 1, 100);
    List<Row> newer = table.rows(0, 1, 6, 200);
    table.expect(newer);
    table.expect(older.subList(2, 3));
    new Feed(folder, table)
        .add(List.of(newer.get(0), older.get(0), newer.get(1), newer.get(2), newer.get(3)))
        .add(older.subList(1, 3))
        .add(2)
        .drain();
    table.assertSound();
    assertThat(
            spark
                .read()
                .format("hudi")
                .option("hoodie.metadata.enable", "false")
                .load(table.path())
                .select("id", "part", "val", "ts")
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
    Dataset<Row> metadata = spark.read().format("hudi").load(table.path() + "/.hoodie/metadata");
    List<String> data =
        table.files().stream()
            .filter(file -> file.matches("\\w/.*(parquet|\\.log\\..*)"))
            .map(file -> file.substring(2))
            .toList();
    assertThat(
            metadata
                .where("type = 2")
                .selectExpr("explode(filesystemMetadata)")
                .where("NOT value.isDeleted")
                .select("key")
                .as(Encoders.STRING())
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(data);
    assertThat(
            metadata
                .where("type = 3 AND ColumnStatsMetadata.columnName = 'ts'")
                .select("ColumnStatsMetadata.fileName")
                .as(Encoders.STRING())
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(data);
    // This filter skips files and partitions by their statistics.
    assertThat(table.read().where("ts >= 3").collectAsList())
        .containsExactlyInAnyOrderElementsOf(
            table.expected().stream().filter(row -> row.getLong(3) >= 3).toList());
  }

  @Test
  @Assumes(
      by = "OrderedDeduplication TaskAttempts",
      that =
          "Hudi combines a batch through deduplicateRecords, and numbers a row by its task's partition id.")
  void rowsOfOneKeyAreMergedInTheirOrderAndEachRowIsNumberedOnce() throws Exception {
    table
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.datasource.write.payload.class", PartialUpdateAvroPayload.class.getName());
    List<String> lines = new ArrayList<>();
    for (int id : new int[] {0, 1, 100, 101, 200, 201}) {
      Stream.of(
              "'ts':1,'val':'old','_hoodie_is_deleted':false",
              "'ts':2,'_hoodie_is_deleted':false",
              "'ts':3,'_hoodie_is_deleted':true",
              "'ts':4,'_hoodie_is_deleted':false")
          .forEach(rest -> lines.add("{'id':%d,'part':'%d',%s}".formatted(id, id / 100, rest)));
    }
    Path input = Files.createDirectory(folder.resolve("input"));
    String schema = TestTable.SCHEMA + ", _hoodie_is_deleted BOOLEAN";
    TestTable stock = new TestTable(folder.resolve("stock").toString());
    table.options().forEach(stock::with);
    stock.without(TestTable.STRATEGY_OPTION);

    Files.write(input.resolve("one-key.json"), lines.subList(0, 4));
    Files.write(input.resolve("several-files.json"), lines.subList(4, lines.size()));
    spark
        .read()
        .schema(schema)
        .json(input.toString())
        .write()
        .format("hudi")
        .options(stock.options())
        .mode(SaveMode.Append)
        .save(stock.path());
    spark
        .readStream()
        .schema(schema)
        .option("maxFilesPerTrigger", 1)
        .json(input.toString())
        .writeStream()
        .format("hudi")
        .options(table.options())
        .option("checkpointLocation", folder.resolve("checkpoint").toString())
        .trigger(Trigger.AvailableNow())
        .start(table.path())
        .awaitTermination();

    assertThat(table.read().collectAsList())
        .hasSize(6)
        .containsExactlyInAnyOrderElementsOf(stock.read().collectAsList());
    assertThat(
            spark
                .read()
                .format("hudi")
                .load(table.path())
                .select("_hoodie_commit_seqno")
                .collectAsList())
        .doesNotHaveDuplicates();
  }

  @Test
  void clientKeepsTheViewOfATimelineServer() {
    GuardedTable guarded = table.loaded().guarded();
    guarded
        .config()
        .setViewStorageConfig(
            FileSystemViewStorageConfig.newBuilder().withRemoteServerPort(4711).build());

    try (SmallBatchClient client = new SmallBatchClient(guarded.context(), guarded.config())) {
      assertThat(client.getConfig().getViewStorageConfig().getRemoteViewServerPort())
          .isEqualTo(4711);
    }
  }
}
