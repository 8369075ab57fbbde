package io.giveway.spark;

import static io.giveway.testing.PlainTable.lines;
import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.testing.Assumes;
import io.giveway.testing.PlainTable;
import io.giveway.testing.PlainTableTestBase;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Dates from before 1582 stay the days that they were, whoever wrote them in whichever calendar.
 */
class CalendarsTest extends PlainTableTestBase {
  private static final String SCHEMA = "id INT, day DATE, times ARRAY<TIMESTAMP>";
  private static final String OLD = "1, '0001-01-01', array('1500-01-01')";
  private static final String NEW = "2, '2020-01-01', array('2020-01-01')";
  private static final String[] ROWS = {
    "1|0001-01-01|[1500-01-01 00:00:00]", "2|2020-01-01|[2020-01-01 00:00:00]"
  };

  @ParameterizedTest
  @CsvSource({
    "upsert, LEGACY, LEGACY",
    "bulk_insert, LEGACY, CORRECTED",
    "bulk_insert, CORRECTED, LEGACY"
  })
  void updateOfAnotherRowMovesNoDate(String operation, String stored, String updating) {
    useModes(stored);
    table.writeByStock(operation, table.rows(SCHEMA, OLD, NEW));
    useModes(updating);

    table.upsert(SCHEMA, NEW);
    assertRows();
    table.stream(table.rows(SCHEMA, OLD));
    assertRows();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void fileThatStatesNoCalendarIsNotGivenOne(boolean spliced) {
    table.with("hoodie.table.cdc.enabled", String.valueOf(!spliced));
    useModes("LEGACY");
    table.writeByStock("upsert", table.rows(SCHEMA, OLD, NEW));
    useModes("CORRECTED");

    table.upsert(SCHEMA, NEW).upsert(SCHEMA, NEW);
    if (spliced) { // Spark would sort the other table, in the calendar that the session names.
      assertThat(table.sql("CALL run_clustering(table => '$t', order => 'id')")).hasSize(1);
    }

    useModes("LEGACY");
    assertRows();
  }

  @Test
  void filesOfTwoCalendarsAreClusteredIntoOne() {
    useModes("LEGACY");
    table.writeByStock("bulk_insert", table.rows(SCHEMA, OLD));
    useModes("CORRECTED");
    table.writeByStock("bulk_insert", table.rows(SCHEMA, "2" + OLD.substring(1)));

    table.sql("CALL run_clustering(table => '$t', order => 'id')");

    assertThat(table.baseFiles()).hasSize(1);
    assertThat(PlainTable.lines(table.readByStock(), "day"))
        .containsExactly("0001-01-01", "0001-01-01");
  }

  @ParameterizedTest
  @ValueSource(strings = {"splice", "sort", "catch-up"})
  @Assumes(
      by = "StoredValues",
      that = "Hudi's merge reads a base file through the Avro reader of the IO factory.")
  void fileOfSparkTwoKeepsItsDates(String way) throws IOException {
    table.with("hoodie.metadata.enable", "false");
    useModes("LEGACY");
    table.upsert(SCHEMA, OLD, NEW);
    restateAsSparkTwo(table.baseFiles().get(0));
    useModes("CORRECTED");
    assertRows();

    if (way.equals("splice")) {
      table.upsert(SCHEMA, NEW);
    } else {
      setbacks.allow(Setback.SORTED_BY_SPARK);
      table.with(
          TestTable.STRATEGY_OPTION,
          way.equals("sort") ? ClassNames.STRATEGY : ClassNames.CATCH_UP);
      assertThat(table.sql("CALL run_clustering(table => '$t', order => 'id')")).hasSize(1);
    }

    assertRows();
  }

  /** Spark 2.4 names its version in the footer, and has no key for its calendar. */
  private static void restateAsSparkTwo(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    Files.writeString(
        file,
        text.replace(org.apache.spark.package$.MODULE$.SPARK_VERSION(), "2.4.8")
            .replace("legacyDateTime", "unusedDateTime"),
        StandardCharsets.ISO_8859_1);
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
  }

  private void useModes(String mode) {
    for (String option :
        List.of(
            "parquet.datetimeRebaseModeInRead",
            "parquet.datetimeRebaseModeInWrite",
            "parquet.int96RebaseModeInWrite",
            "avro.datetimeRebaseModeInRead",
            "avro.datetimeRebaseModeInWrite")) {
      table.with("spark.sql." + option, mode);
    }
  }

  private void assertRows() {
    assertThat(lines(table.readByStock(), "id", "day", "times")).containsExactlyInAnyOrder(ROWS);
  }
}
