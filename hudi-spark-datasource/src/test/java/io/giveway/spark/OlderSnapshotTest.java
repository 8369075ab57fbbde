package io.giveway.spark;

import static io.giveway.testing.PlainTable.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.testing.PlainTable;
import io.giveway.testing.PlainTableTestBase;
import io.giveway.testing.SparkSessions;
import io.giveway.testing.TestTable;
import java.io.FileNotFoundException;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries and statements on a DataFrame or table that was loaded before the latest write. */
class OlderSnapshotTest extends PlainTableTestBase {
  private static final String SCHEMA = "id INT, part STRING, note STRING";

  @Test
  void lookupFindsARowThatHasSinceLeftTheIndexes() {
    indexed().upsert(SCHEMA, "1, 'p', 'a'", "2, 'p', 'b'");
    table.sql("CREATE INDEX by_note ON $t (note)");
    Dataset<Row> loaded = table.read();

    table.write("delete", table.rows(SCHEMA, "2, 'p', 'b'"));

    for (String lookup : List.of("id = 2", "note = 'b'")) {
      assertThat(lines(loaded.where(lookup), "id")).as(lookup).containsExactly("2");
    }
  }

  @Test
  void lookupInARefreshedViewFindsANewRow() {
    indexed().upsert(SCHEMA, "1, 'p', 'a'").read().createOrReplaceTempView("held");
    SparkSession spark = table.session();
    assertThat(lines(spark.table("held").where("id = 1"), "id")).containsExactly("1");

    table.upsert(SCHEMA, "2, 'p', 'b'");
    spark.sql("REFRESH TABLE held");

    assertThat(lines(spark.table("held").where("id = 2"), "id")).containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"9", "6"})
  void refreshedViewHasTheNewLogFiles(String tableVersion) {
    table.with(TestTable.TYPE, "MERGE_ON_READ").with(PlainTable.PARTITION, "part");
    table.with("hoodie.write.table.version", tableVersion);
    table.upsert(SCHEMA, "1, 'p', 'old'").read().createOrReplaceTempView("held");
    SparkSession spark = table.session();

    table.upsert(SCHEMA, "1, 'p', 'new'", "2, 'q', 'new'");
    spark.sql("REFRESH TABLE held");

    assertThat(lines(spark.table("held"), "id", "note"))
        .containsExactlyInAnyOrder("1|new", "2|new");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "UPDATE older SET part = 'set'; 1|set|new 2|set|new",
        "DELETE FROM older WHERE note = 'old' OR id = 2; 1|p|new",
        "MERGE INTO older t USING (SELECT 2 id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET part = 'set'; 1|p|new 2|set|new"
      })
  void statementWithoutAGivewayOptionChangesTheLatestRows(String statement, String rows) {
    // Hudi's MERGE scans only a table without keys.
    table.without(PlainTable.KEY).write("insert", table.rows(SCHEMA, "1, 'p', 'old'"));
    SparkSession spark = SparkSessions.withGiveway(Map.of("hoodie.embed.timeline.server", "false"));
    spark.sql("CREATE TABLE older USING hudi LOCATION '%s'".formatted(table.path()));
    try {
      assertThat(lines(spark.table("older"), "note")).containsExactly("old");
      table.sql("UPDATE $t SET note = 'new'");
      table.write("insert", table.rows(SCHEMA, "2, 'p', 'new'"));

      spark.sql(statement);

      assertThat(lines(table.readByStock(), "id", "part", "note"))
          .containsExactlyInAnyOrder(rows.split(" "));
    } finally {
      spark.sql("DROP TABLE older");
    }
  }

  @Test
  void listingOfADeletedMetadataFileSaysToLoadAgain() {
    Dataset<Row> loaded =
        table
            .with(PlainTable.PARTITION, "part")
            .upsert(SCHEMA, "1, 'p', 'a'", "2, 'q', 'b'")
            .read();
    assertThat(lines(loaded.where("part = 'p'"), "id")).containsExactly("1");

    table.sql("TRUNCATE TABLE $t");

    assertThatThrownBy(() -> loaded.where("part = 'q'").collectAsList())
        .hasMessageContaining("Load it again")
        .hasRootCauseInstanceOf(FileNotFoundException.class);
  }

  private PlainTable indexed() {
    return table
        .with("hoodie.parquet.small.file.limit", "0")
        .with("hoodie.metadata.record.index.enable", "true")
        .with("hoodie.metadata.record.index.min.filegroup.count", "1");
  }
}
