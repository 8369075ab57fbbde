package io.giveway.spark;

import static io.giveway.testing.PlainTable.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Assumes;
import io.giveway.testing.PlainTable;
import io.giveway.testing.PlainTableTestBase;
import io.giveway.testing.Steps;
import io.giveway.testing.TestTable;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hudi.common.table.timeline.TimelineUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Incremental queries and the change feed return rows that the table has had, as they were. */
class ChangeReadsTest extends PlainTableTestBase {
  private static final String SCHEMA = "id INT, version INT, state STRING, note STRING";
  private static final String QUERY_TYPE = "hoodie.datasource.query.type";
  private static final String BEGIN = "hoodie.datasource.read.begin.instanttime";
  private static final String END = "hoodie.datasource.read.end.instanttime";

  @RegisterExtension final Steps steps = new Steps();

  @ParameterizedTest
  @ValueSource(ints = {9, 6})
  void lateRowThatLostIsNotReturned(int version) {
    table.with(TestTable.TYPE, MOR).with(PlainTable.ORDERING, "version");
    table.with("hoodie.write.table.version", String.valueOf(version));
    table.upsert(SCHEMA, "1, 5, 'paid', 'x'", "2, 5, 'paid', 'x'");
    String begin = now();
    table.upsert(SCHEMA, "1, 4, 'open', 'x'", "2, 6, 'sent', 'x'");
    String end = now();
    table.upsert(SCHEMA, "2, 7, 'back', 'x'");

    Dataset<Row> range = table.read(Map.of(QUERY_TYPE, "incremental", BEGIN, begin, END, end));

    assertThat(lines(range, "id", "state")).containsExactly("2|sent");
    assertThat(lines(range, "id", "state")).as("a second time").containsExactly("2|sent");
    assertThat(table.session().conf().get("spark.sql.parquet.enableVectorizedReader"))
        .isEqualTo("true");
  }

  @ParameterizedTest
  @CsvSource({"MERGE_ON_READ, 9", "COPY_ON_WRITE, 6"})
  void rangeOfArchivedCommitsIsWholeOrRefused(String type, int version) {
    table
        .with(TestTable.TYPE, type)
        .with("hoodie.write.table.version", String.valueOf(version))
        .with("hoodie.metadata.enable", "false");
    table
        .with("hoodie.clean.automatic", "false")
        .with("hoodie.compact.inline", "false")
        .with("hoodie.commits.archival.batch", "1");
    table
        .with("hoodie.clean.commits.retained", "1")
        .with("hoodie.keep.min.commits", "2")
        .with("hoodie.keep.max.commits", "3");
    table
        .with("hoodie.parquet.small.file.limit", "0")
        .with("hoodie.compact.inline.max.delta.commits", "1");
    String begin = now();
    table.upsert(SCHEMA, "1, 1, 'open', 'x'").upsert(SCHEMA, "2, 1, 'open', 'x'");
    String end = now();
    table.upsert(SCHEMA, "2, 2, 'paid', 'x'");
    if (type.equals(MOR)) {
      table.sql("CALL run_compaction(table => '$t', op => 'run')");
    }
    table.upsert(SCHEMA, "3, 1, 'open', 'x'").upsert(SCHEMA, "4, 1, 'open', 'x'");
    assertThat(table.guarded().timeline().archiveFrom(begin).empty()).isFalse();
    Map<String, String> range = Map.of(QUERY_TYPE, "incremental", BEGIN, begin, END, end);

    assertThat(lines(table.read(Map.of(QUERY_TYPE, "incremental", BEGIN, begin)), "id"))
        .containsExactlyInAnyOrder("1", "2", "3", "4");
    if (version > 6) {
      assertThat(lines(table.read(range), "id", "state"))
          .containsExactlyInAnyOrder("1|open", "2|open");
      table.sql(
          "CALL run_clean(table => '$t', clean_policy => 'KEEP_LATEST_FILE_VERSIONS', file_versions_retained => 1)");
    }
    assertThatThrownBy(() -> table.read(range).collectAsList())
        .hasMessageContaining("Leave the end open");
  }

  @Test
  void updateOfAFileThatWasClusteredBeforeTheRangeIsReturned() {
    table.with(TestTable.TYPE, MOR).upsert(SCHEMA, "1, 1, 'open', 'x'", "2, 1, 'open', 'x'");
    assertThat(table.sql("CALL run_clustering(table => '$t', order => 'id')")).hasSize(1);
    String begin = now();
    table.upsert(SCHEMA, "2, 2, 'paid', 'x'");

    assertThat(lines(table.read(Map.of(QUERY_TYPE, "incremental", BEGIN, begin)), "id", "state"))
        .containsExactly("2|paid");
  }

  @Test
  void partialUpdateComesWithTheColumnsThatItLeftAlone() {
    table.with(TestTable.TYPE, MOR).with(PlainTable.ORDERING, "version");
    table.upsert(SCHEMA, "1, 5, 'paid', 'x'");
    String begin = now();
    table.sql(
        "MERGE INTO $t t USING (SELECT 1 AS id, 6 AS version, 'sent' AS state) s ON t.id = s.id"
            + " WHEN MATCHED THEN UPDATE SET version = s.version, state = s.state");

    assertThat(lines(table.read(Map.of(QUERY_TYPE, "incremental", BEGIN, begin)), "state", "note"))
        .containsExactly("sent|x");
    assertThat(lines(table.read().where("state = 'sent' AND note = 'x'"), "id"))
        .containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  @Assumes(
      by = "HudiScans",
      that =
          "The CDC reader keeps its JSON writers in a map, which it fills only when it returns a row.")
  void changeFeedHasDecimalsAsNumbers(String type) {
    String schema = "id INT, price DECIMAL(9,2), parts ARRAY<STRUCT<cost: DECIMAL(20,3)>>";
    table.with(TestTable.TYPE, type).with("hoodie.table.cdc.enabled", "true");
    table
        .upsert(schema, "1, 12.34, array(struct(-1.5))")
        .upsert(schema, "1, 56.78, array(struct(2.0))");

    Dataset<Row> changes =
        table.read(
            Map.of(
                QUERY_TYPE,
                "incremental",
                BEGIN,
                "0",
                "hoodie.datasource.query.incremental.format",
                "cdc"));

    String image = "from_json(%s, '" + schema + "')";
    assertThat(lines(changes, "op", image.formatted("before"), image.formatted("after")))
        .containsExactlyInAnyOrder(
            "i|null|{1, 12.34, [{-1.500}]}", "u|{1, 12.34, [{-1.500}]}|{1, 56.78, [{2.000}]}");
  }

  @Test
  void changeQueryDoesNotPassOverAWriteThatIsStillPending() {
    table
        .with("hoodie.table.cdc.enabled", "true")
        .with(PlainTable.PARTITION, "state")
        .upsert(SCHEMA, "1, 1, 'open', 'x'");
    Map<String, String> query =
        Map.of(
            QUERY_TYPE,
            "incremental",
            BEGIN,
            now(),
            "hoodie.datasource.query.incremental.format",
            "cdc");
    Steps.Pause slow = steps.pauseAt(ProtocolStep.WRITE_STARTED);
    CompletableFuture<PlainTable> older =
        Steps.background(() -> table.upsert(SCHEMA, "2, 1, 'paid', 'x'"));
    slow.arrival();
    table.upsert(SCHEMA, "3, 1, 'sent', 'x'");

    assertThatThrownBy(() -> table.read(query).collectAsList())
        .hasMessageContaining("still pending");

    slow.resume();
    Steps.result(older);
    assertThat(lines(table.read(query), "get_json_object(after, '$.id')"))
        .containsExactlyInAnyOrder("2", "3");
  }

  private static String now() {
    return TimelineUtils.formatDate(Date.from(Instant.now()));
  }
}
