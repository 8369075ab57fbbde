package io.giveway.spark;

import static io.giveway.testing.PlainTable.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.testing.Assumes;
import io.giveway.testing.PlainTable;
import io.giveway.testing.PlainTableTestBase;
import io.giveway.testing.TestTable;
import java.util.List;
import org.apache.hudi.common.model.PartialUpdateAvroPayload;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A key is there once, and a deleted key is gone. */
class KeysTest extends PlainTableTestBase {
  private static final String SCHEMA = "id INT, n INT, part STRING";

  @ParameterizedTest
  @ValueSource(ints = {8, 6})
  void keysAreFoundInLogFilesThatAPayloadMerges(int version) {
    table
        .with(TestTable.TYPE, MOR)
        .with(PlainTable.PARTITION, "part")
        .with(PlainTable.ORDERING, "n");
    table
        .with("hoodie.write.table.version", String.valueOf(version))
        .with("hoodie.compact.inline", "false");
    table
        .with("hoodie.compact.inline.max.delta.commits", "1")
        .with("hoodie.datasource.write.payload.class", PartialUpdateAvroPayload.class.getName());
    table.upsert(SCHEMA, "1, 0, 'p'", "2, 0, 'p'").upsert(SCHEMA, "2, 1, 'p'");
    table.sql("CALL run_compaction(table => '$t', op => 'schedule')");
    table.upsert(SCHEMA, "1, 1, 'p'");
    table.sql("CALL run_compaction(table => '$t', op => 'execute')");

    table.upsert(SCHEMA, "1, 2, 'p'");

    assertThat(lines(table.readByStock(), "id", "n")).containsExactlyInAnyOrder("1|2", "2|1");
  }

  @ParameterizedTest
  @CsvSource({"SIMPLE, 9, true", "BLOOM, 8, false", "SIMPLE, 6, false", "GLOBAL_SIMPLE, 9, false"})
  @Assumes(
      by = "MergeOnReadIndex LogKeys SliceKeys SliceMerger",
      that =
          "Hudi builds the index that hoodie.index.class names, and its reader merges a file slice that has only log files.")
  void keyThatComesBackBesideACompactionIsFoundAgain(String index, int version, boolean stream) {
    table
        .with(TestTable.TYPE, MOR)
        .with(PlainTable.PARTITION, "part")
        .with("hoodie.index.type", index);
    table
        .with("hoodie.write.table.version", String.valueOf(version))
        .with("hoodie.compact.inline", "false");
    table
        .with("hoodie.compact.inline.max.delta.commits", "1")
        .with(StreamOptions.NO_COMPACTION.key(), "true");
    table.upsert(SCHEMA, "1, 0, 'p'", "2, 0, 'p'", "3, 0, 'p'");
    table.write("delete", table.rows(SCHEMA, "1, 0, 'p'", "3, 0, 'p'"));
    table.sql("CALL run_compaction(table => '$t', op => 'schedule')");
    table.upsert(SCHEMA, "1, 1, 'p'", "3, 1, 'p'");
    assertThat(table.sql("CALL run_compaction(table => '$t', op => 'execute')")).hasSize(1);

    table.write("delete", table.rows(SCHEMA, "1, 0, 'p'"));
    update(stream, "3, 2, 'p'");

    assertThat(lines(table.readByStock(), "id", "n")).containsExactlyInAnyOrder("2|0", "3|2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deletedKeyThatIsInsertedElsewhereIsUpdatedOnlyThere(boolean stream) {
    table.with(TestTable.TYPE, MOR).upsert(SCHEMA, "1, 0, 'p'", "2, 0, 'p'");
    table
        .write("delete", table.rows(SCHEMA, "1, 0, 'p'"))
        .write("insert", table.rows(SCHEMA, "1, 1, 'p'"));

    update(stream, "1, 2, 'p'");

    assertThat(lines(table.readByStock(), "id", "n")).containsExactlyInAnyOrder("1|2", "2|0");
  }

  @Test
  void bulkInsertAndUpsertSpellAKeyOfEveryTypeAlike() {
    String schema =
        "n INT, a TIMESTAMP, b BINARY, c TIMESTAMP_NTZ, d DATE, e DECIMAL(9,2), f DOUBLE, g FLOAT, h BOOLEAN, i SHORT, j STRING";
    String key =
        ", '2020-01-01 00:00:00.000001', 'ab', '2020-01-01', '2020-01-01', 1.5, 1e20, 1.1, true, 1, 'x'";
    for (String fields : List.of("a,b", "c,d,e,f,g,h,i,j")) {
      table = new PlainTable(folder).with(PlainTable.KEY, fields);
      table.write("bulk_insert", table.rows(schema, 1 + key)).upsert(schema, 2 + key);
      assertThat(lines(table.readByStock(), "n")).as(fields).containsExactly("2");
    }
  }

  @Test
  void createTableAsSelectSpellsKeysAsMergeDoes() {
    SparkSession spark = table.session();
    String source = "SELECT %d AS n, 1 AS id, TIMESTAMP '2020-01-01' AS at";
    table.with("hoodie.metadata.enable", "false");
    spark.sql(
        "CREATE TABLE spelt USING hudi TBLPROPERTIES (primaryKey = 'id,at') LOCATION '%s' AS %s"
            .formatted(table.path(), source.formatted(1)));
    try {
      spark.sql(
          "MERGE INTO spelt t USING (%s) s ON t.id = s.id AND t.at = s.at WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
              .formatted(source.formatted(2)));
      assertThat(lines(table.readByStock(), "n")).containsExactly("2");
    } finally {
      spark.sql("DROP TABLE spelt");
    }
  }

  @Test
  void tableWhoseKeysHaveTimestampsAsTextIsRefusedUntilTheOptionIsSet() {
    String schema = "id INT, n INT, at TIMESTAMP";
    String option = "hoodie.datasource.write.keygenerator.consistent.logical.timestamp.enabled";
    table
        .with(PlainTable.KEY, "id,at")
        .writeByStock("bulk_insert", table.rows(schema, "1, 1, '2020-01-01'"));

    assertThatThrownBy(() -> table.upsert(schema, "1, 2, '2020-01-01'"))
        .hasMessageContaining(option);

    table.with(option, "true").upsert(schema, "1, 2, '2020-01-01'");
    assertThat(lines(table.readByStock(), "n")).containsExactly("2");
  }

  @Test
  void mergeThatWouldLookUpOtherKeysIsRefused() {
    String merge =
        "MERGE INTO $t t USING (SELECT %s) s ON t.id = s.%s WHEN MATCHED THEN UPDATE SET n = s.n";
    table.with(PlainTable.PARTITION, "part").upsert(SCHEMA, "1, 10, 'east'", "2, 10, 'east'");

    assertThatThrownBy(() -> table.sql(merge.formatted("1 AS id, 5 AS n", "id")))
        .hasMessageContaining("no column part");
    assertThatThrownBy(
            () -> table.sql(merge.formatted("2 AS id, 1 AS old, 5 AS n, 'east' AS part", "old")))
        .hasMessageContaining("has a column id too");

    table
        .with("hoodie.index.type", "GLOBAL_SIMPLE")
        .with("hoodie.simple.index.update.partition.path", "false");
    table.sql(merge.formatted("1 AS id, 5 AS n", "id"));
    assertThat(lines(table.readByStock(), "id", "n", "part"))
        .containsExactlyInAnyOrder("1|5|east", "2|10|east");
  }

  @ParameterizedTest
  @CsvSource({"'DECIMAL(9,2)', 1.5, -2, 3", "DATE, 2020-01-01, 2019-01-01, 2021-01-01"})
  @Assumes(
      by = "LogicalOrdering",
      that = "A merge takes a stored row's ordering value from the reader's record context.")
  void streamGoesOnAfterABulkInsertWhateverOrdersItsRows(
      String type, String stored, String older, String newer) {
    String schema = "id INT, n INT, times ARRAY<TIMESTAMP_NTZ>, v " + type;
    String row = "%d, %d, array('2020-01-01'), '%s'";
    table.with(PlainTable.ORDERING, "v");
    table.write(
        "bulk_insert",
        table.rows(schema, row.formatted(1, 1, stored), row.formatted(2, 1, stored)));

    table.stream(table.rows(schema, row.formatted(1, 2, older), row.formatted(2, 2, newer)));

    assertThat(lines(table.readByStock(), "id", "n", "times"))
        .containsExactlyInAnyOrder("1|1|[2020-01-01 00:00:00]", "2|2|[2020-01-01 00:00:00]");
  }

  private void update(boolean stream, String row) {
    if (stream) {
      table.stream(table.rows(SCHEMA, row));
    } else {
      table.upsert(SCHEMA, row);
    }
  }
}
