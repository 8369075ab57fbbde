package io.giveway.spark;

import static io.giveway.testing.PlainTable.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.testing.PlainTable;
import io.giveway.testing.PlainTableTestBase;
import io.giveway.testing.TestTable;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stored values keep their meaning through each change of type that is accepted. */
class TypeChangesTest extends PlainTableTestBase {
  /** A value, its type before and after, and how it reads afterwards. */
  private record Change(String value, String from, String to, String reads) {}

  private static final List<Change> ACCEPTED =
      List.of(
          new Change("469.18", "DECIMAL(12,2)", "DECIMAL(14,4)", "469.1800"),
          new Change("-1.5", "DECIMAL(7,1)", "DECIMAL(9,2)", "-1.50"),
          new Change("469.18", "DECIMAL(12,2)", "DECIMAL(20,4)", "469.1800"),
          new Change("469.18", "DECIMAL(12,2)", "DECIMAL(14,2)", "469.18"),
          new Change("469.18", "DECIMAL(22,2)", "DECIMAL(23,3)", "469.180"),
          new Change("469.18", "DECIMAL(14,4)", "DECIMAL(12,2)", "469.1800"),
          new Change("-7", "INT", "LONG", "-7"),
          new Change("7", "INT", "FLOAT", "7.0"),
          new Change("16777217", "INT", "DOUBLE", "1.6777217E7"),
          new Change("7", "INT", "STRING", "7"),
          new Change("7", "LONG", "INT", "7"),
          new Change("4294967299", "LONG", "DOUBLE", "4.294967299E9"),
          new Change("4294967299", "LONG", "STRING", "4294967299"),
          new Change("1.5", "FLOAT", "DOUBLE", "1.5"),
          new Change("1.5", "DOUBLE", "STRING", "1.5"));

  /** How a column holds the value: its type, its constant and its text. */
  private static final List<List<String>> SHAPES =
      List.of(
          List.of("%s", "%s", "%s"),
          List.of("STRUCT<a: %s>", "struct(%s)", "{%s}"),
          List.of("ARRAY<%s>", "array(%s)", "[%s]"),
          List.of("MAP<STRING, %s>", "map('k', %s)", "{k -> %s}"));

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, stream, REJECT", "MERGE_ON_READ, upsert, CATCH_UP"})
  void oldRowsKeepTheirValues(String type, String way, String strategy) {
    table
        .with(TestTable.TYPE, type)
        .with(PlainTable.PARTITION, "part")
        .with("hoodie.compact.inline.max.delta.commits", "1")
        .with("hoodie.compact.inline", "false");
    table.with(StreamOptions.NO_COMPACTION.key(), "true");
    setbacks.allow(Setback.SORTED_BY_SPARK);
    table.write(way.equals("insert") ? "bulk_insert" : "upsert", rows(Change::from, 0, 1, 10, 11));
    table.write("upsert", rows(Change::from, 1, 11));

    Dataset<Row> changed = rows(Change::to, way.endsWith("insert") ? 2 : 0);
    if (way.equals("stream")) {
      table.stream(changed);
    } else {
      table.write(way, changed);
    }

    int count = way.endsWith("insert") ? 5 : 4;
    assertValues(count);
    if (type.equals(MOR)) {
      table.sql("CALL run_compaction(table => '$t', op => 'run')");
      assertValues(count);
    }
    table.with(
        TestTable.STRATEGY_OPTION,
        strategy.equals("REJECT") ? ClassNames.STRATEGY : ClassNames.CATCH_UP);
    assertThat(table.sql("CALL run_clustering(table => '$t', order => 'id')")).isNotEmpty();
    assertValues(count);
  }

  @Tag("soak")
  @ParameterizedTest
  @CsvSource({
    "COPY_ON_WRITE, upsert, CATCH_UP", "COPY_ON_WRITE, insert, REJECT",
        "COPY_ON_WRITE, bulk_insert, CATCH_UP",
    "MERGE_ON_READ, stream, REJECT", "MERGE_ON_READ, insert, CATCH_UP",
        "MERGE_ON_READ, bulk_insert, REJECT"
  })
  void oldRowsKeepTheirValuesInOtherWaysOfWriting(String type, String way, String strategy) {
    oldRowsKeepTheirValues(type, way, strategy);
  }

  @Test
  void changeThatWouldAlterAStoredValueIsRefused() {
    String schema = "id INT, a INT, b ARRAY<%s>, c %s";
    table.upsert(schema.formatted("LONG", "LONG"), "1, 16777217, array(9007199254740993), 7");

    assertThatThrownBy(() -> table.upsert(schema.formatted("DOUBLE", "LONG"), "2, 1, array(1), 1"))
        .hasMessageContaining("Column b ");
    assertThatThrownBy(
            () ->
                table.stream(
                    table.rows(
                        schema.formatted("LONG", "LONG").replace("a INT", "a FLOAT"),
                        "2, 1, array(1), 1")))
        .hasMessageContaining("from int to float");
    assertThatThrownBy(
            () ->
                table.upsert(schema.formatted("LONG", "TIMESTAMP"), "2, 1, array(1), '2020-01-01'"))
        .hasMessageContaining("microseconds");

    assertThat(lines(table.readByStock(), "a", "b", "c"))
        .containsExactly("16777217|[9007199254740993]|7");
  }

  @Test
  void alterTableThatWouldAlterAStoredValueIsRefused() {
    String schema = "id INT, total DECIMAL(12,2), ratio DOUBLE, note STRING";
    table
        .with(TestTable.TYPE, MOR)
        .with("hoodie.schema.on.read.enable", "true")
        .with("hoodie.compact.inline", "false");
    table
        .with("hoodie.datasource.write.schema.allow.auto.evolution.column.drop", "true")
        .with("hoodie.compact.inline.max.delta.commits", "1");
    table.upsert(schema, "1, 1, 1, 'x'").upsert(schema, "1, 469.18, 1.255, 'y'");
    table.sql("CALL run_compaction(table => '$t', op => 'schedule')");

    assertThatThrownBy(() -> table.sql("ALTER TABLE $t ALTER COLUMN total TYPE DECIMAL(14,4)"))
        .hasMessageContaining("both take 6 bytes");
    assertThatThrownBy(() -> table.sql("ALTER TABLE $t ALTER COLUMN ratio TYPE DECIMAL(9,2)"))
        .hasMessageContaining("stored values would change");
    assertThatThrownBy(() -> table.sql("ALTER TABLE $t RENAME COLUMN note TO label"))
        .hasMessageContaining("concurrently with compaction");

    table.sql("CALL run_compaction(table => '$t', op => 'execute')");
    table.sql("ALTER TABLE $t RENAME COLUMN note TO label");
    table.sql("ALTER TABLE $t ALTER COLUMN total TYPE DECIMAL(15,4)");
    assertThat(lines(table.readByStock(), "total", "ratio", "label"))
        .containsExactly("469.1800|1.255|y");
  }

  private void assertValues(int rows) {
    List<String> texts = each((change, shape) -> shape.get(2).formatted(change.reads()));
    String[] columns =
        IntStream.range(0, texts.size()).mapToObj(i -> "c" + i).toArray(String[]::new);
    assertThat(lines(table.readByStock(), columns))
        .hasSize(rows)
        .containsOnly(String.join("|", texts));
    assertThat(table.readByStock().where("c0 = 469.18").count()).isEqualTo(rows);
  }

  /** Keys from 10 on are in a partition that the change does not write. */
  private Dataset<Row> rows(Function<Change, String> type, int... ids) {
    List<String> types = each((change, shape) -> shape.get(0).formatted(type.apply(change)));
    String schema =
        IntStream.range(0, types.size())
            .mapToObj(i -> "c" + i + " " + types.get(i))
            .collect(Collectors.joining(", ", "id INT, part STRING, ", ""));
    String values =
        String.join(", ", each((change, shape) -> shape.get(1).formatted(change.value())));
    return table.rows(
        schema,
        Arrays.stream(ids)
            .mapToObj(id -> "%d, 'p%d', %s".formatted(id, id / 10, values))
            .toArray(String[]::new));
  }

  private static List<String> each(BiFunction<Change, List<String>, String> text) {
    return SHAPES.stream()
        .flatMap(shape -> ACCEPTED.stream().map(change -> text.apply(change, shape)))
        .toList();
  }
}
