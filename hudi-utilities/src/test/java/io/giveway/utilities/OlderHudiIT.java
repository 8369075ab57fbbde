package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.testing.Feed;
import io.giveway.testing.Jvm;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Releases of Hudi that people already have, each with the newest table version that it knows. */
@Tag("soak")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
@ParameterizedClass
@CsvSource({"0.15.0, 6", "1.0.2, 8", "1.1.1, 9"})
class OlderHudiIT extends TableTestBase {
  private static final String TABLE_VERSION = "hoodie.write.table.version";

  private final String hudi;
  private final String tableVersion;

  OlderHudiIT(String hudi, String tableVersion) {
    this.hudi = hudi;
    this.tableVersion = tableVersion;
  }

  @Test
  void readsWhatGivewayHasSplicedAndClustered() throws StreamingQueryException {
    List<TestTable> tables = new ArrayList<>();
    for (String type : List.of(COW, MOR)) {
      Path own = folder.resolve(type);
      TestTable written =
          usual(own, type)
              .with(TABLE_VERSION, tableVersion)
              .with(
                  TestTable.STRATEGY_OPTION,
                  type.equals(COW) ? ClassNames.CATCH_UP : ClassNames.STRATEGY)
              .with("hoodie.compact.inline.max.delta.commits", "3")
              .with("hoodie.clustering.plan.strategy.sort.columns", "val");
      Feed feed = new Feed(own, written).add(0, 1, 2, 3, 100, 101, 102).add(0, 4).add(1, 100);
      feed.drain();
      assertThat(
              Cli.on(
                      written,
                      "cluster",
                      "-m",
                      "scheduleAndExecute",
                      "--hoodie-conf",
                      Options.MAX_RISK.key() + "=100")
                  .out())
          .contains("committed");
      StreamingQuery query = feed.add(2, 101).drain();
      assertThat(type.equals(MOR) || Feed.metric(query, "filesSpliced") > 0).isTrue();
      Cli.on(written, "enable").lines(0);
      tables.add(written);
    }

    assertOldHudiReads(tables);
  }

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, true", "MERGE_ON_READ, true", "MERGE_ON_READ, false"})
  void tableAndCheckpointAreTakenOver(String type, boolean keepsVersion) throws Exception {
    table =
        usual(folder, type)
            .without(TestTable.STRATEGY_OPTION)
            .with(TestTable.OPERATION, "insert") // So that a repeated batch would show.
            .with("hoodie.datasource.compaction.async.enable", "false");
    Feed feed = new Feed(folder, table).add(0, 1, 2, 100).add(3, 101);
    run(StreamApp.class, Bundle.streamArgs(folder, table));
    // As if the stream had been killed between Hudi's commit and Spark's.
    Files.delete(feed.checkpoint().resolve("commits/1"));
    Files.deleteIfExists(feed.checkpoint().resolve("commits/.1.crc"));

    table.with(TestTable.STRATEGY_OPTION, ClassNames.STRATEGY);
    if (keepsVersion) {
      table.with(TABLE_VERSION, tableVersion);
    }
    feed.add(4).drain();
    table.without(TestTable.OPERATION);
    feed.add(0, 100, 5).drain();
    assertKind(table.run(table.schedule("a")), PlanOutcome.Kind.COMMITTED);

    table.assertSound();
    if (keepsVersion) {
      assertOldHudiReads(List.of(table));
    }
  }

  private static TestTable usual(Path folder, String type) {
    return new TestTable(folder)
        .with(TestTable.TYPE, type)
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.datasource.write.precombine.field", "ts");
  }

  private void assertOldHudiReads(List<TestTable> tables) {
    assertThat(
            run(ReadApp.class, tables.stream().map(TestTable::path).toList())
                .lines()
                .filter(line -> line.startsWith(folder.toString())))
        .containsExactlyInAnyOrderElementsOf(
            tables.stream()
                .flatMap(each -> each.expected().stream().map(row -> each.path() + " " + row))
                .toList());
  }

  /** These releases are for Spark 3.5. The profile {@code soak} fetches them. */
  private String run(Class<?> main, List<String> args) {
    String bundle =
        Line.TARGET.resolve("older/hudi-spark3.5-bundle_2.12-" + hudi + ".jar").toString();
    try (Jvm old =
        Jvm.start(
            folder,
            Bundle.join(List.of(bundle), Line.SPARK_3.spark(), Bundle.apps()),
            main,
            args.toArray(String[]::new))) {
      return old.expectExit(0);
    }
  }
}
