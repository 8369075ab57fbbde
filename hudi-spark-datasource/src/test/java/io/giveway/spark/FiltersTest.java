package io.giveway.spark;

import static io.giveway.testing.PlainTable.lines;
import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.metadata.StatisticsRepair;
import io.giveway.testing.Assumes;
import io.giveway.testing.PlainTable;
import io.giveway.testing.PlainTableTestBase;
import io.giveway.testing.Samples;
import io.giveway.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A filter finds every row, with data skipping on as it is by default. */
class FiltersTest extends PlainTableTestBase {
  private static final String SCHEMA = "id INT, part STRING, d DOUBLE, s STRING";
  private static final String[] UNBOUNDED = {
    "1, 'p', 5.0, 'a'", "2, 'p', 'NaN', repeat('x', 5000)", "3, 'q', 7.0, 'b'"
  };

  @Test
  void predicatesThatHudiTranslatesWronglyFindTheirRows() {
    table.upsert(
        "id INT, sku STRING, balance LONG, z DOUBLE, raw BINARY",
        "1, 'BOLT-10', -500, '-0.0', X'01'",
        "2, 'BOLT-25', 700, '-0.0', X'ff'",
        "3, 'NUT-5', 4294967299, '-0.0', X'02'");

    assertThat(ids(table.read(), "sku LIKE 'BOLT%'")).containsExactlyInAnyOrder("1", "2");
    assertThat(ids(table.read(), "balance * -1 > 100")).containsExactly("1");
    assertThat(ids(table.read(), "z = 0.0")).hasSize(3);
    assertThat(ids(table.read(), "raw = X'ff'")).containsExactly("2");
    table.sql("DELETE FROM $t WHERE sku LIKE 'BOLT%'");
    assertThat(lines(table.readByStock(), "sku")).containsExactly("NUT-5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "upsert", "bulk_insert", "compaction", "clustering"})
  @Assumes(
      by = "TrueRanges",
      that = "Hudi takes a file's column ranges from the IO factory's Parquet utilities.")
  void stockHudiFindsTheRowsOfAFileWithNanOrLongText(String way) {
    table.with(PlainTable.PARTITION, "part");
    switch (way) {
      case "stream" -> table.stream(table.rows(SCHEMA, UNBOUNDED));
      case "compaction" -> {
        table
            .with(TestTable.TYPE, MOR)
            .with("hoodie.compact.inline.max.delta.commits", "2")
            .with("hoodie.compact.inline", "true");
        table.upsert(SCHEMA, "1, 'p', 1.0, 'c'", "2, 'p', 2.0, 'd'").upsert(SCHEMA, UNBOUNDED);
      }
      case "clustering" -> {
        table.with("hoodie.giveway.column.sort.max.bytes", "0");
        table.write("bulk_insert", table.rows(SCHEMA, UNBOUNDED));
        table.sql("CALL run_clustering(table => '$t', order => 'd')");
      }
      default -> table.write(way, table.rows(SCHEMA, UNBOUNDED));
    }

    assertUnboundedRowsAreFound(table.readByStock());
  }

  @Test
  void falseRangesOfAnExistingTableAreNotTrustedAndTheNextWriteMendsThem() {
    table.with(PlainTable.PARTITION, "part").writeByStock("upsert", table.rows(SCHEMA, UNBOUNDED));
    assertThat(ids(table.readByStock(), "d = 5.0")).as("by Hudi's own ranges").isEmpty();
    assertUnboundedRowsAreFound(table.read());

    table.upsert(SCHEMA, "3, 'q', 7.0, 'b'");

    assertUnboundedRowsAreFound(table.readByStock());
  }

  @Test
  void falseRangesOfTableVersionSixAreBuiltAnew() {
    table.with("hoodie.write.table.version", "6").with("hoodie.parquet.small.file.limit", "0");
    table.writeByStock("upsert", table.rows("id INT, d DOUBLE", "1, 5.0", "2, 'NaN'"));
    assertThat(table.readByStock().where("d = 5.0").count()).as("before").isZero();

    for (int id = 3; id <= 4; id++) {
      table.upsert("id INT, d DOUBLE", id + ", 1.0");
      assertThat(table.readByStock().where("d = 5.0").count()).isOne();
    }
    assertThat(table.guarded().timeline().metaClient().getTableConfig().getMetadataPartitions())
        .contains("column_stats");
  }

  @Test
  void stockHudiFindsTextThatSortsOtherwiseInJava() {
    table.with(PlainTable.PARTITION, "part").with("hoodie.parquet.small.file.limit", "0");
    table.upsert(SCHEMA, "1, 'p', 1.0, '😀'").upsert(SCHEMA, "2, 'p', 1.0, 'Ａ'");

    assertThat(ids(table.readByStock(), "s = '😀'")).containsExactly("1");
    assertThat(ids(table.readByStock(), "s = 'Ａ'")).containsExactly("2");
  }

  @Test
  @Assumes(
      by = "HudiScans",
      that = "Hudi's file index lists the indexes by which it skips files in indicesSupport.")
  void filesAreStillSkippedByRangesAndByARecordIndex() {
    table
        .with("hoodie.parquet.small.file.limit", "0")
        .with("hoodie.metadata.record.index.enable", "true")
        .with("hoodie.metadata.record.index.min.filegroup.count", "1");
    table.upsert(SCHEMA, "1, 'p', -1.0, 'BOLT-1'", "9, 'p', 1.0, null");
    table.upsert(SCHEMA, "2, 'p', 4.0, 'NUT-1'", "8, 'p', 5.0, 'NUT-2'");

    for (String filter :
        List.of("d > 2", "s LIKE 'NUT%'", "s IS NULL", "d IN (4, 5) OR s > 'M'", "id = 2")) {
      Dataset<Row> found = table.read().where(filter);
      assertThat(found.collectAsList()).as(filter).isNotEmpty();
      SparkPlan scan = found.queryExecution().executedPlan().collectLeaves().head();
      assertThat(scan.metrics().apply("numFiles").value()).as("files read for " + filter).isOne();
    }
  }

  @Test
  void columnThatTakesAnothersNameIsNotSkippedByItsRanges() {
    table
        .with("hoodie.schema.on.read.enable", "true")
        .with("hoodie.datasource.write.schema.allow.auto.evolution.column.drop", "true")
        .upsert("id INT, a INT, b INT", "1, 10, 20");
    table.sql("ALTER TABLE $t RENAME COLUMN a TO c");
    table.sql("ALTER TABLE $t RENAME COLUMN b TO a");

    assertThat(ids(table.read(), "a = 20")).containsExactly("1");
  }

  @Test
  void noteOfVersionOneSparesTheRangesAnotherCheck() throws IOException {
    table.writeByStock("upsert", table.rows("id INT", "1"));
    StatisticsRepair repair = new StatisticsRepair(table.guarded());
    assertThat(repair.isDue(table.guarded().timeline())).isTrue();

    FileUtils.copyFileToDirectory(
        Samples.FOLDER.resolve("statistics-checked").toFile(),
        new File(table.path(), TableLock.FOLDER));

    assertThat(repair.isDue(table.guarded().timeline())).isFalse();
  }

  private static void assertUnboundedRowsAreFound(Dataset<Row> rows) {
    assertThat(ids(rows, "d = 5.0")).containsExactly("1");
    assertThat(ids(rows, "d > 100")).containsExactly("2");
    assertThat(ids(rows, "s = 'a'")).containsExactly("1");
    assertThat(ids(rows, "s IS NOT NULL")).hasSize(3);
  }

  private static List<String> ids(Dataset<Row> rows, String filter) {
    SparkSession.setActiveSession(rows.sparkSession());
    return lines(rows.where(filter), "id");
  }
}
