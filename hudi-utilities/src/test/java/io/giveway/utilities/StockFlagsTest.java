package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.spark.internal.shim.Sessions;
import io.giveway.spark.internal.write.Batch;
import io.giveway.testing.Leftovers;
import io.giveway.testing.TestMetastore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** The further flags of Hudi's streamers, and the dry run. */
class StockFlagsTest extends StreamerTestBase {
  private static final AtomicInteger CALLS = new AtomicInteger();

  /** Fails twice, then has one row, and then nothing. */
  public static final class Flaky implements Source {
    @Override
    public Optional<Batch> fetch(
        SparkSession spark, Map<String, String> options, Optional<String> checkpoint, long limit)
        throws IOException {
      if (CALLS.incrementAndGet() <= 2) {
        throw new IOException("not yet");
      }
      return Optional.of(new Batch(spark.range(1).toDF(), "1"));
    }
  }

  @Test
  void continuousRunRetriesAndEndsWithoutInput() throws Exception {
    CALLS.set(0);
    conf.putAll(TestMetastore.options("idle"));
    conf.put("max.rounds.without.new.data.to.shutdown", "2");
    Cli run =
        stream(
            "--source-class",
            Flaky.class.getName(),
            "--continuous",
            "--retry-on-source-failures",
            "--retry-interval-seconds",
            "0",
            "--max-retry-count",
            "2",
            "--post-write-termination-strategy-class",
            "org.apache.hudi.utilities.streamer.NoNewDataTerminationStrategy",
            "--compact-scheduling-weight",
            "2",
            "--max-pending-clustering",
            "2",
            "--spark-app-name",
            "x");
    assertThat(run.lines(0)).hasSize(2).endsWith("stopped at checkpoint 1");
    assertThat(run.err()).contains("--compact-scheduling-weight has no effect");
    assertThat(CALLS).hasValue(5);
    stream(
            "--source-class",
            Flaky.class.getName(),
            "--enable-sync",
            "--force-empty-sync",
            "--sync-tool-classes",
            "org.apache.hudi.hive.HiveSyncTool")
        .lines(0);
    assertThat(TestMetastore.partitions("idle")).isEmpty();
    int commits = table.commits().size();
    stream("--source-class", Flaky.class.getName(), "--allow-commit-on-no-checkpoint-change")
        .lines(0);
    assertThat(table.commits()).hasSize(commits + 1);
  }

  @Test
  void checkpointIsIgnoredOnceAndADryRunWritesNothing() throws IOException {
    file("a.json", 1000, "{'id':1,'ts':5}");
    assertThat(stream("--dry-run", "--source-ordering-field", "ts").lines(0))
        .containsSubsequence(
            "keys: [id]; ordering: [ts]; partitions: []",
            "source: json, from checkpoint none",
            "next batch: 1 rows, 0 rejects, lag 0, to checkpoint 1000",
            "schema: struct<id:bigint,ts:bigint>",
            "row: {\"id\":1,\"ts\":5}");
    stream(
            "--dry-run",
            "--run-bootstrap",
            "--source-class",
            "org.apache.hudi.utilities.sources.PulsarSource",
            "--transformer-class",
            "a.B,c.D",
            "--hoodie-conf",
            "hoodie.streamer.nope=1")
        .assertRefused("--run-bootstrap", "PulsarSource", "a.B", "c.D", "hoodie.streamer.nope");
    assertThat(Path.of(table.path())).doesNotExist();
    stream(
            "--op",
            "INSERT",
            "--merge-mode",
            "commit_time_ordering",
            "--base-file-format",
            "parquet",
            "--source-ordering-field",
            "ts")
        .lines(0);
    assertThat(Path.of(table.path(), ".hoodie/hoodie.properties"))
        .content()
        .contains("COMMIT_TIME_ORDERING");
    List<String> files = Leftovers.files(table.path(), Sessions.hadoop(spark));
    assertThat(stream("--dry-run").out()).contains("from checkpoint 1000", "no new input");
    assertThat(Leftovers.files(table.path(), Sessions.hadoop(spark))).isEqualTo(files);
    stream("--op", "INSERT", "--ignore-checkpoint", "once").lines(0);
    assertThat(stream("--op", "INSERT", "--ignore-checkpoint", "once").out())
        .startsWith("no new input");
    assertThat(rows("id")).containsExactly("1", "1");
  }

  @Test
  void tableThatFailsDoesNotStopTheOthers() throws IOException {
    String root = conf.remove("hoodie.streamer.source.dfs.root");
    conf.putAll(
        Map.of(
            "hoodie.deltastreamer.ingestion.tablesToBeIngested",
            "shop.bad,shop.orders,missing,users",
            "hoodie.streamer.ingestion.default.users.configFile",
            folder + "/users.properties",
            "max.rounds.without.new.data.to.shutdown",
            "1"));
    Path common =
        Files.write(
            folder.resolve("common.properties"),
            conf.entrySet().stream().map(Object::toString).toList());
    file("bad/a.json", 1000, "no json");
    file("orders/a.json", 1000, "{'id':1}");
    file("users/a.json", 1000, "{'user':{'name':'x'}}");
    for (String name : List.of("bad", "orders")) {
      Files.writeString(
          folder.resolve("shop_" + name + "_config.properties"),
          "hoodie.streamer.source.dfs.root=" + root + "/" + name);
    }
    Files.write(
        folder.resolve("users.properties"),
        List.of(
            "hoodie.streamer.source.dfs.root=" + root + "/users",
            "hoodie.streamer.transformer.class=flatten",
            "hoodie.datasource.write.recordkey.field=user_name",
            "hoodie.streamer.ingestion.targetBasePath=" + table.path()));
    Cli run =
        Cli.run(
            "stream-tables",
            "--props",
            common.toString(),
            "--config-folder",
            folder.toString(),
            "--base-path-prefix",
            folder + "/lake",
            "--target-table",
            "dummy",
            "--continuous",
            "--post-write-termination-strategy-class",
            "NoNewDataTerminationStrategy");
    assertThat(run.lines(1))
        .as(run.err())
        .endsWith("2 of 4 tables failed: shop.bad, default.missing");
    assertThat(run.err())
        .contains("shop.bad: ", "a.json, line 1", "default_missing_config.properties");
    assertThat(rows("user_name")).containsExactly("x");
    assertThat(spark.read().format("hudi").load(folder + "/lake/shop/orders").count()).isOne();
  }
}
