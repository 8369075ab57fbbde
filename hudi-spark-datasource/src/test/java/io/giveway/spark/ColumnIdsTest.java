package io.giveway.spark;

import static io.giveway.testing.PlainTable.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.testing.PlainTable;
import io.giveway.testing.PlainTableTestBase;
import io.giveway.testing.TestTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With schema on read, Hudi goes by the types that the table had at a file's instant. */
class ColumnIdsTest extends PlainTableTestBase {
  private static final String NARROW = "id INT, n INT";
  private static final String WIDE = "id INT, n LONG, note STRING";

  @Test
  void columnIsNotWidenedBesideACompactionFromBeforeItsId() {
    table
        .with(TestTable.TYPE, MOR)
        .with("hoodie.schema.on.read.enable", "true")
        .with("hoodie.compact.inline", "false")
        .with("hoodie.compact.inline.max.delta.commits", "1");
    table.upsert(NARROW, "1, 1").upsert(NARROW, "1, 2");
    table.sql("CALL run_compaction(table => '$t', op => 'schedule')");
    table.sql("ALTER TABLE $t ADD COLUMNS (note STRING)");

    assertThatThrownBy(() -> table.sql("ALTER TABLE $t ALTER COLUMN n TYPE LONG"))
        .hasMessageContaining("concurrently with compaction");
    assertThatThrownBy(() -> table.upsert(WIDE, "2, 3, 'x'"))
        .hasStackTraceContaining("concurrently with compaction");

    table.sql("CALL run_compaction(table => '$t', op => 'execute')");
    table.upsert(WIDE, "2, 3, 'x'");
    assertThat(lines(table.readByStock(), "id", "n")).containsExactlyInAnyOrder("1|2", "2|3");
  }

  @ParameterizedTest
  @CsvSource({"INT, LONG, 1", "ARRAY<FLOAT>, ARRAY<DOUBLE>, array(1)"})
  void tableGetsNoIdsWhileAFileHasAnEarlierType(String from, String to, String value) {
    String schema = "id INT, n %s, part STRING";
    table.with(PlainTable.PARTITION, "part");
    table.upsert(schema.formatted(from), "1, %s, 'p'".formatted(value));
    table.upsert(schema.formatted(to), "2, %s, 'q'".formatted(value));
    table.with("hoodie.schema.on.read.enable", "true");

    assertThatThrownBy(() -> table.sql("ALTER TABLE $t ADD COLUMNS (note STRING)"))
        .hasMessageContaining("has column n in an earlier type");

    table.sql("UPDATE $t SET n = n WHERE id = 1");
    table.sql("ALTER TABLE $t ADD COLUMNS (note STRING)");
    assertThat(table.readByStock().select("n").distinct().count()).isEqualTo(1);
  }
}
