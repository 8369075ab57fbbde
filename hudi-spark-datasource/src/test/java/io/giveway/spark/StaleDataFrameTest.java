package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestSpark;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A DataFrame that first runs after the cleaner gives its snapshot's rows, or an error. */
class StaleDataFrameTest extends TableTestBase {
  private long version;

  @BeforeEach
  void leaveCleaningToTheTest() {
    table
        .with("hoodie.clean.automatic", "false")
        .with("hoodie.clean.commits.retained", "1")
        .with("hoodie.compact.inline.max.delta.commits", "1");
  }

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, 9", "MERGE_ON_READ, 9", "MERGE_ON_READ, 6"})
  void onlyQueriesThatNeedACleanedFileAreRefused(String type, String tableVersion) {
    table.with("hoodie.compact.inline", String.valueOf(type.equals(MOR)));
    table.with(TestTable.TYPE, type).with("hoodie.write.table.version", tableVersion);
    write("hot", "cold");
    String first = table.commits().get(0).requestedTime();
    write("hot", "cold");
    Dataset<Row> loaded = table.read();
    Dataset<Row> past =
        TestSpark.session().read().format("hudi").option("as.of.instant", first).load(table.path());
    List<Row> cold = table.read().where("part = 'cold'").collectAsList();

    rewriteAndClean("hot");

    assertThat(loaded.where("part = 'cold'").collectAsList()).hasSize(1).isEqualTo(cold);
    assertRefused(loaded);
    assertRefused(past.where("part = 'cold'"));
  }

  @Test
  void cleanOfFilesThatTheSnapshotHasReplacedIsHarmless() {
    table.with("hoodie.parquet.small.file.limit", "0");
    write("cold");
    table.save(SaveMode.Append, Map.of(TestTable.OPERATION, "insert_overwrite"), rows("cold"));
    write("hot");
    write("hot");
    write("hot");
    Dataset<Row> loaded = table.read();
    List<Row> then = table.read().collectAsList();

    clean();

    assertThat(table.files()).filteredOn(file -> file.matches("cold/.*parquet")).hasSize(1);
    assertThat(loaded.collectAsList()).hasSize(2).containsExactlyInAnyOrderElementsOf(then);
  }

  @Test
  void partitionThatWasDroppedAndCleanedIsMissed() {
    write("hot", "cold");
    Dataset<Row> loaded = table.read();

    table.save(SaveMode.Append, Map.of(TestTable.OPERATION, "delete_partition"), rows("cold"));
    rewriteAndClean("other");

    assertRefused(loaded);
  }

  @ParameterizedTest
  @ValueSource(strings = {"9", "6"})
  void archivedCleanRefusesOnlyPartitionsThatWereNotListedBefore(String tableVersion) {
    table.with("hoodie.write.table.version", tableVersion).archivingEarly();
    write("hot", "cold");
    Dataset<Row> loaded = table.read();
    List<Row> cold = loaded.where("part = 'cold'").collectAsList();

    rewriteAndClean("hot");
    for (int i = 0; i < 4; i++) {
      write("other");
      clean();
    }
    write("other");

    assertThat(loaded.where("part = 'cold'").collectAsList()).hasSize(1).isEqualTo(cold);
    assertRefused(loaded.where("part = 'hot'"));
  }

  @Test
  void overwrittenTableIsNotReadAsEmpty() {
    write("hot", "cold");
    Dataset<Row> loaded = table.read();
    loaded.where("part = 'cold'").count();

    table.save(SaveMode.Overwrite, Map.of(), rows("hot"));

    assertRefused(loaded.where("part = 'hot'"));
  }

  @Test
  void incrementalQueryThatScansTheTableIsRefusedToo() {
    write("hot", "cold");
    rewriteAndClean("hot");
    Dataset<Row> changes =
        TestSpark.session()
            .read()
            .format("hudi")
            .option("hoodie.datasource.query.type", "incremental")
            .option("hoodie.datasource.read.begin.instanttime", "0")
            .load(table.path());
    assertThat(changes.where("part = 'cold'").count()).isOne();

    rewriteAndClean("hot");

    assertRefused(changes.where("part = 'hot'"));
  }

  private static void assertRefused(Dataset<Row> query) {
    assertThatThrownBy(query::collectAsList).hasStackTraceContaining("Load it again");
  }

  private List<Row> rows(String... partitions) {
    version++;
    return List.of(partitions).stream()
        .map(part -> RowFactory.create((long) part.hashCode(), part, "v" + version, version))
        .toList();
  }

  private void write(String... partitions) {
    table.save(SaveMode.Append, Map.of(), rows(partitions));
  }

  private void rewriteAndClean(String partition) {
    for (int i = 0; i < 3; i++) {
      write(partition);
    }
    clean();
  }

  private void clean() {
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.clean();
    }
  }
}
