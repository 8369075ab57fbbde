package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.Options;
import io.giveway.testing.Feed;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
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
  void rowsListingsAndStatisticsAreRight(String type, String index, String driverBytes)
      throws Exception {
    table
        .with(TestTable.TYPE, type)
        .with("hoodie.index.type", index)
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.clean.commits.retained", "1")
        .with(Options.DRIVER_BYTES.key(), driverBytes)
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
}
