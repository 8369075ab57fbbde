package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Jvm;
import io.giveway.testing.Steps;
import io.giveway.testing.TestSpark;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One run of a streamer after another, or beside it. */
class StreamerRestartTest extends StreamerTestBase {
  private static final String COMPACT_AFTER = "hoodie.metadata.compact.max.delta.commits";

  @Test
  void savepointedCommitDoesNotHideANewerPositionInTheArchive() throws IOException {
    table.without(TestTable.STRATEGY_OPTION).upsert(0);
    file("first.json", 1000, "{'id':1,'part':'a','ts':1}");
    stream("--op", "insert").lines(0);
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.savepoint("user", "keep");
    }
    file("second.json", 2000, "{'id':2,'part':'a','ts':1}");
    stream("--op", "insert").lines(0);
    List<String> commits = table.commits().stream().map(commit -> commit.requestedTime()).toList();
    table.upsert(0);
    table
        .with("hoodie.keep.min.commits", "2")
        .with("hoodie.keep.max.commits", "3")
        .with("hoodie.clean.commits.retained", "1")
        .with("hoodie.commits.archival.batch", "1")
        .with("hoodie.archive.beyond.savepoint", "true")
        .upsert(0);
    assertThat(table.guarded().timeline().find(commits.get(1))).isPresent();
    assertThat(table.guarded().timeline().find(commits.get(2))).isEmpty();
    assertThat(stream("--op", "insert").out()).startsWith("no new input");
  }

  @Test
  void staleStreamerDoesNotTakeItsSuccessorsCommitForItsOwn() throws IOException {
    table.upsert(0);
    file("a.json", 1000, "{'id':1,'part':'a','ts':1}");
    steps.at(
        ProtocolStep.WRITE_BEGINS,
        instant -> {
          Steps.result(Steps.background(() -> stream("--op", "insert"))).lines(0);
          Steps.FAIL.accept(instant);
        });
    assertThat(stream("--op", "insert").err()).contains("has taken over");
    assertThat(rows("id")).containsExactlyInAnyOrder("0", "1");
  }

  @Test
  void streamerThatFindsNoTableLeavesTheFilesOfAnotherAlone() throws IOException {
    conf.put("hoodie.giveway.archive.path", folder.resolve("archive").toString());
    file("a.json", 1000, "{'id':1}");
    String empty = Files.createDirectory(folder.resolve("empty")).toString();
    CompletableFuture<Cli> other =
        steps.meanwhile(
            ProtocolStep.WRITE_BEGINS,
            () -> {
              conf.put("hoodie.streamer.source.dfs.root", empty);
              return stream();
            });
    stream().lines(0);
    assertThat(Steps.result(other).out()).startsWith("no new input");
    assertThat(linesIn("archive")).hasSize(1);
  }

  @Test
  void metaFieldsInTheInputAreNotKeptAsData() throws IOException {
    conf.remove("hoodie.datasource.write.recordkey.field");
    file("a.json", 1000, "{'_hoodie_record_key':'k','_hoodie_operation':'I','id':1}");
    stream("--op", "insert").lines(0);
    assertThat(lastCommit().get("schema")).doesNotContain("_hoodie_");
    assertThat(rows("id")).containsExactly("1");
  }

  @Test
  void disableLeavesNoCompactionOfTheMetadataTableToTheStockJob() throws IOException {
    goBack();
    assertThat(table.files())
        .anyMatch(name -> name.matches(".hoodie/metadata/.hoodie/timeline/.*\\.commit"));
  }

  @Test
  @Tag("soak")
  void stockJobStartsInANewProcessAfterDisable() throws IOException {
    goBack();
    try (Jvm stock =
        Jvm.start(folder, System.getProperty("java.class.path"), StockJob.class, table.path())) {
      stock.expectExit(0);
    }
    assertThat(rows("id")).containsExactlyInAnyOrder("1", "2");
  }

  private void goBack() throws IOException {
    conf.put("hoodie.metadata.enable", "true");
    file("a.json", 1000, "{'id':1}");
    stream().lines(0);
    Cli.on(table, "disable").lines(0);
  }

  /** One write without Giveway. */
  static final class StockJob {
    private StockJob() {}

    public static void main(String[] args) {
      SparkSession spark = TestSpark.builder().master("local[1]").getOrCreate();
      spark
          .sql("SELECT 2L AS id")
          .write()
          .format("hudi")
          .options(Map.of(COMPACT_AFTER, "3", "hoodie.embed.timeline.server", "false"))
          .mode(SaveMode.Append)
          .save(args[0]);
      spark.stop();
    }
  }
}
