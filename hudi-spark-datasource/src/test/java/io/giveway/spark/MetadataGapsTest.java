package io.giveway.spark;

import static io.giveway.testing.PlainTable.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.testing.Assumes;
import io.giveway.testing.PlainTable;
import io.giveway.testing.PlainTableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** No commit is missing from the metadata table, by which readers list files. */
class MetadataGapsTest extends PlainTableTestBase {
  private static final String SCHEMA = "id INT, n INT, part STRING";
  private static final String STATISTICS = "hoodie.metadata.index.column.stats.enable";

  @AfterEach
  void mendDisk() {
    TestDisk.listen(TestDisk.Listener.NONE);
  }

  @Test
  void indexOfVersion6WaitsForAPendingCompactionAndWritesDoNot() {
    table
        .with(TestTable.TYPE, MOR)
        .with(PlainTable.PARTITION, "part")
        .with("hoodie.write.table.version", "6")
        .with("hoodie.compact.inline", "false")
        .with("hoodie.compact.inline.max.delta.commits", "1")
        .with(StreamOptions.NO_COMPACTION.key(), "true")
        .with(STATISTICS, "false");
    table.upsert(SCHEMA, "1, 0, 'p'").upsert(SCHEMA, "1, 1, 'p'");
    table.sql("CALL run_compaction(table => '$t', op => 'schedule')");

    table.with(STATISTICS, "true").upsert(SCHEMA, "2, 0, 'q'").stream(
        table.rows(SCHEMA, "3, 0, 'r'"));

    assertThat(lines(table.readByStock(), "id", "n"))
        .containsExactlyInAnyOrder("1|1", "2|0", "3|0");
    table.sql("CALL run_compaction(table => '$t', op => 'execute')");
    table.upsert(SCHEMA, "2, 1, 'q'");
    assertThat(lines(table.readByStock(), "id", "n"))
        .containsExactlyInAnyOrder("1|1", "2|1", "3|0");
    assertThat(table.guarded().timeline().metaClient().getTableConfig().getMetadataPartitions())
        .contains("column_stats");
  }

  @Test
  @Assumes(
      by = "RecordedCommits",
      that =
          "A commit is inflight in the metadata table, under the same instant, before its own file is created.")
  void writeFailsIfHudiCannotOpenTheMetadataTable() {
    table.with(PlainTable.PARTITION, "part").upsert(SCHEMA, "1, 0, 'p'");
    TestDisk.listen(
        (operation, path) -> {
          if (isOpeningMetadataTableForCommit()) {
            throw new IOException("injected");
          }
        });

    assertThatThrownBy(() -> table.upsert(SCHEMA, "2, 0, 'q'"))
        .hasStackTraceContaining("could not record it in the metadata table");

    mendDisk();
    assertThat(table.guarded().timeline().completed()).hasSize(1);
    assertThat(lines(table.upsert(SCHEMA, "2, 0, 'q'").readByStock(), "id"))
        .containsExactlyInAnyOrder("1", "2");
  }

  private static boolean isOpeningMetadataTableForCommit() {
    List<String> calls =
        StackWalker.getInstance()
            .walk(frames -> frames.map(StackWalker.StackFrame::getMethodName).toList());
    return calls.containsAll(List.of("metadataTableExists", "commitStats"));
  }
}
