package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.spark.internal.ingest.StreamerHealth;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.util.Json;
import io.giveway.testing.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.junit.jupiter.api.Test;

/** What an operator sees of many tables, of which one fails. */
class WatchTest extends StreamerTestBase {
  @Test
  void failedTableShowsEverywhereIsTriedAgainAndYieldsToItsSuccessor() throws Exception {
    Files.writeString(
        folder.resolve("shop_orders_config.properties"),
        "hoodie.streamer.ingestion.targetBasePath=" + table.path());
    List<String> call =
        new ArrayList<>(
            List.of(
                "stream-tables",
                "--continuous",
                "--config-folder",
                folder.toString(),
                "--hoodie-conf",
                "hoodie.streamer.ingestion.tablesToBeIngested=shop.orders"));
    call.addAll(arguments().subList(2, arguments().size()));
    arrive("a.json", "{'id':1}");
    CompletableFuture<Cli> run =
        CompletableFuture.supplyAsync(
            () -> Cli.run(call.toArray(String[]::new)), task -> new Thread(task).start());
    await().until(() -> metric("rows") == 1);
    assertThat(ScalaCollections.list(spark.sparkContext().statusStore().jobsList(List.of())))
        .extracting(job -> job.description().isEmpty() ? "" : job.description().get())
        .contains("shop.orders: read");

    Path bad = arrive("b.json", "{'id':");
    await().until(() -> Cli.on(table, "status", "--check").code() == 3);
    assertThat(Json.parse(Cli.on(table, "status", "--json").out()).path("streamer").toString())
        .contains(
            "\"name\":\"shop.orders\",\"state\":\"failed\",\"lag\":1,\"rows\":1,\"rejects\":0",
            "b.json, line 1");
    assertThat(List.of(metric("failed"), metric("lag"))).containsExactly(1L, 1L);
    assertThat(metric("lastCommitMs")).isPositive();

    Files.delete(bad);
    arrive("c.json", "{'id':2}");
    await().until(() -> metric("rows") == 2 && metric("failed") == 0);
    Cli.on(table, "status", "--check").lines(0);

    table.guarded().writerLog("streamer").claim("a later run");
    arrive("d.json", "{'id':3}");
    Cli ended = run.get(1, TimeUnit.MINUTES);
    assertThat(ended.lines(1)).endsWith("1 of 1 tables failed: shop.orders");
    assertThat(ended.err())
        .containsOnlyOnce("shop.orders: the next try is in 5 s")
        .contains("taken over");

    new StreamerHealth("shop.orders", StreamerHealth.RUNNING, 0, 2, 0, 1000, 1000, "")
        .write(table.guarded().storage(), table.path());
    assertThat(Cli.on(table, "status", "--check").lines(3))
        .anyMatch(line -> line.contains("the streamer of shop.orders has died"));
  }

  @Test
  void sampleOfTheNoteIsRead() {
    String sample = Samples.text("streamer-health.json");
    assertThat(Json.versioned(Json.checked(Json.parse(sample), StreamerHealth.class, "The sample")))
        .hasToString(sample);
  }

  private Path arrive(String name, String line) throws IOException {
    return Files.move(file("." + name, System.currentTimeMillis(), line), input.resolve(name));
  }

  private static long metric(String name) {
    return ScalaCollections.list(
            SparkEnv.get().metricsSystem().getSourcesByName("giveway.shop.orders.sink"))
        .stream()
        .mapToLong(source -> (Long) source.metricRegistry().getGauges().get(name).getValue())
        .findFirst()
        .orElse(-1);
  }
}
