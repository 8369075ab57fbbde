package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.Options;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.testing.Jvm;
import io.giveway.testing.Leftovers;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The packaged streamer under {@code spark-submit}, beside an offline job, with {@code kill -9}.
 */
class StreamerIT extends StreamerTestBase {
  private int sent;

  @Test
  @Timeout(value = 12, unit = TimeUnit.MINUTES)
  void continuousRunFromKafkaEndsWithExactlyItsInputAfterKills() throws Exception {
    try (TestKafka kafka = new TestKafka(Files.createDirectories(folder.resolve("kafka")))) {
      String topic = kafka.newTopic(2);
      configure(kafka.servers, topic);
      Callable<Boolean> more =
          () -> {
            kafka.send(
                topic,
                sent % 2,
                "{'id':%d,'part':'p%d'}".formatted(sent, sent % 2),
                "bad " + sent++);
            return true;
          };
      for (String stage : List.of(".*\\.inflight", ".*\\.commit", ".*\\.commit\\.requested")) {
        try (Jvm streamer = submit(List.of())) {
          feedUntil(streamer, more, () -> streamer.out().contains(" rows, "));
          Set<String> seen = timeline();
          more.call();
          await()
              .atMost(Duration.ofMinutes(2))
              .pollInterval(Duration.ofMillis(5))
              .until(
                  () ->
                      timeline().stream()
                          .anyMatch(name -> !seen.contains(name) && name.matches(stage)));
        }
      }
      try (Jvm streamer = submit(List.of());
          Jvm job =
              Jvm.start(
                  folder,
                  Bundle.classPath(),
                  HoodieClusteringJob.class,
                  "-sp",
                  table.path(),
                  "-m",
                  "scheduleAndExecute",
                  "-ms",
                  "local[1]")) {
        feedUntil(
            streamer, more, () -> !job.isAlive() && streamer.out().matches("(?s).*plans: [1-9].*"));
        job.expectExit(0);
        await()
            .atMost(Duration.ofMinutes(2))
            .ignoreExceptionsMatching(Leftovers::isRemovedFile)
            .until(
                () ->
                    rows("id").size() >= sent
                        && lastCommit()
                            .get("streamer.checkpoint.key.v2")
                            .endsWith(",0:%d,1:%d".formatted((sent + 1) / 2 * 2, sent / 2 * 2)));
        streamer.terminate();
        assertThat(streamer.expectExit(0)).contains("stopped at checkpoint " + topic);
      }
    }
    assertThat(rows("id"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, sent).mapToObj(String::valueOf).toList());
    assertThat(linesIn("archive")).hasSize(sent).doesNotHaveDuplicates();
    assertThat(linesIn("rejects")).hasSize(sent).doesNotHaveDuplicates();
    assertThat(Leftovers.in(table.path(), Sessions.hadoop(spark))).isEmpty();
  }

  @Test
  void missingConnectorIsNamedWithItsPackage() {
    try (Jvm streamer = submit(List.of("kafka"))) {
      streamer.expectExit(2);
      assertThat(streamer.err())
          .contains(
              "--packages org.apache.spark:spark-sql-kafka-0-10_%s:%s"
                  .formatted(Line.OWN.scala, spark.version()));
    }
  }

  private void configure(String servers, String topic) {
    conf.putAll(
        Map.of(
            "bootstrap.servers",
            servers,
            "hoodie.streamer.source.kafka.topic",
            topic,
            "auto.offset.reset",
            "earliest",
            Options.ASYNC.key(),
            "true",
            Options.ASYNC_COMMITS.key(),
            "2",
            TableOptions.HEARTBEAT.key(),
            "2000",
            TableOptions.HEARTBEAT_MISSES.key(),
            "5",
            "hoodie.giveway.rejects.path",
            folder.resolve("rejects").toString(),
            "hoodie.giveway.archive.path",
            folder.resolve("archive").toString(),
            "hoodie.datasource.write.partitionpath.field",
            "part"));
  }

  private Jvm submit(List<String> without) {
    List<String> args =
        new ArrayList<>(
            List.of(
                "--master",
                "local[2]",
                "--conf",
                "spark.ui.enabled=false",
                "--jars",
                Bundle.hudi(),
                "--class",
                HoodieStreamer.class.getName(),
                Bundle.JAR));
    args.addAll(
        arguments(
            "--source-class",
            "org.apache.hudi.utilities.sources.JsonKafkaSource",
            "--op",
            "INSERT",
            "--continuous"));
    List<String> jars =
        Bundle.spark().stream()
            .filter(
                jar -> without.stream().noneMatch(Path.of(jar).getFileName().toString()::contains))
            .toList();
    return new Jvm(
        folder,
        Map.of(),
        Jvm.java(
            Bundle.join(jars), "org.apache.spark.deploy.SparkSubmit", args.toArray(String[]::new)));
  }

  private static void feedUntil(Jvm streamer, Callable<Boolean> more, BooleanSupplier done) {
    await()
        .atMost(Duration.ofMinutes(4))
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(500))
        .until(
            () -> {
              assertThat(streamer.isAlive()).as(streamer::toString).isTrue();
              return more.call() && done.getAsBoolean();
            });
  }

  private Set<String> timeline() {
    return Set.of(new File(table.path(), ".hoodie/timeline").list());
  }
}
