package io.giveway.spark;

import static io.giveway.testing.PlainTable.lines;
import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.testing.PlainTableTestBase;
import io.giveway.testing.Steps;
import io.giveway.testing.TestTable;
import io.giveway.testing.Thresholds;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Map;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.storage.StoragePath;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the live base files hold besides their rows, and that stock Hudi can go on with them. */
class BaseFilesTest extends PlainTableTestBase {
  @RegisterExtension private final Steps steps = new Steps();
  @RegisterExtension private final Thresholds thresholds = new Thresholds();

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, false", "COPY_ON_WRITE, true", "MERGE_ON_READ, false"})
  void deletedAndOverwrittenValuesLeaveTheLiveFile(String type, boolean largeChunks)
      throws IOException {
    if (largeChunks) {
      thresholds.lower(Threshold.WHOLE_CHUNK_BYTES, 1);
    }
    table
        .with(TestTable.TYPE, type)
        .with("hoodie.parquet.compression.codec", "uncompressed")
        .with("hoodie.metadata.enable", "false");
    table
        .with("hoodie.compact.inline", String.valueOf(type.equals(MOR)))
        .with("hoodie.compact.inline.max.delta.commits", "1");
    Dataset<Row> rows =
        table
            .session()
            .range(20_000)
            .selectExpr("id", "concat('user', id DIV 40, '@example.org') AS email");
    table.write("upsert", rows);
    assertThat(liveBytes()).contains("user99@", "user7@");

    // The greatest address, which bounds have too.
    table.write("delete", rows.where("email = 'user9@example.org'"));
    table.write(
        "upsert",
        rows.where("email = 'user7@example.org'").selectExpr("id", "'user8@example.org' AS email"));

    assertThat(liveBytes().split("user9@|user7@", -1))
        .as("parts around those addresses")
        .hasSize(1);
    assertThat(lines(table.readByStock(), "id", "email").stream().sorted().toList())
        .isEqualTo(
            lines(
                    rows.where("email <> 'user9@example.org'"),
                    "id",
                    "replace(email, 'user7@', 'user8@')")
                .stream()
                .sorted()
                .toList());
    assertThat(footer()).containsEntry("giveway.version", System.getProperty("project.version"));
  }

  @Test
  void optionLeavesWritingSortingAndMetadataToHudi() {
    setbacks.expect(Setback.PLAN_THAT_GIVES_WAY);
    table
        .with(TableOptions.SPLICE.key(), "false")
        .with(TestTable.STRATEGY_OPTION, ClassNames.CATCH_UP);
    table.stream(table.rows("id INT, n INT", "1, 1", "2, 1")).stream(
        table.rows("id INT, n INT", "1, 2"));
    assertThat(footer()).doesNotContainKey("giveway.version");
    assertThat(table.sql("CALL run_clustering(table => '$t', order => 'n')")).hasSize(1);

    assertThat(footer()).doesNotContainKey("giveway.version");
    assertThat(steps.count(ProtocolStep.METADATA_WRITTEN)).isZero();
    assertThat(lines(table.readByStock(), "id", "n")).containsExactly("2|1", "1|2");
  }

  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  void stockHudiGoesOnWithAListThatHoldsANull(String type) {
    String schema = "id INT, n INT, s STRUCT<list: ARRAY<INT>>";
    table.with(TestTable.TYPE, type).upsert(schema, "1, 1, struct(array(1, null))", "2, 1, null");

    table.sql("CALL giveway_disable(table => '$t')");
    table
        .writeByStock("upsert", table.rows(schema, "3, 1, null"))
        .writeByStock("upsert", table.rows(schema, "2, 2, null"));

    assertThat(lines(table.readByStock(), "id", "n", "s"))
        .containsExactlyInAnyOrder("1|1|{[1, null]}", "2|2|null", "3|1|null");
  }

  private String liveBytes() throws IOException {
    assertThat(table.baseFiles()).hasSize(1);
    return Files.readString(table.baseFiles().get(0), StandardCharsets.ISO_8859_1);
  }

  private Map<String, String> footer() {
    StoragePath file = new StoragePath(table.baseFiles().get(0).toString());
    return ParquetUtils.readMetadata(table.guarded().storage(), file)
        .getFileMetaData()
        .getKeyValueMetaData();
  }
}
