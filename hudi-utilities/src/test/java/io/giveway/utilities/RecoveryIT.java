package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.Options;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Feed;
import io.giveway.testing.Jvm;
import io.giveway.testing.Leftovers;
import io.giveway.testing.OpenUploads;
import io.giveway.testing.Receiver;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestS3;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams that are killed with {@code kill -9} at named steps, and started again. */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class RecoveryIT extends TableTestBase {
  private Feed feed;
  private int batches;

  @Test
  void exactlyOnceAndPartitionCommitSurviveKillsAroundThePublish() throws Exception {
    exactlyOnce(
        COW,
        List.of(
            ProtocolStep.BATCH_STAGED,
            ProtocolStep.BATCH_CHECKPOINTED,
            ProtocolStep.RESTORING,
            ProtocolStep.PARTITION_DUE));
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  void exactlyOnceSurvivesAKillAtEveryStep(String type) throws Exception {
    exactlyOnce(
        type,
        List.of(
            ProtocolStep.WRITE_STARTED,
            ProtocolStep.BATCH_WRITTEN,
            ProtocolStep.BATCH_STAGED,
            ProtocolStep.BATCH_CHECKPOINTED,
            ProtocolStep.RESTORING,
            ProtocolStep.RESTORING,
            ProtocolStep.WRITE_CHECKED,
            ProtocolStep.BATCH_PUBLISHED,
            ProtocolStep.PARTITION_DUE));
  }

  @Test
  void fileSinkOnS3HasExactlyItsInputAndLeavesNothing() throws Exception {
    String output = TestS3.newFolder();
    table = new TestTable(output).with("sink", "giveway-files");
    TestS3.options().forEach(table::with);
    feed = new Feed(folder, table);
    killAt(
        List.of(
            ProtocolStep.FILES_WRITTEN,
            ProtocolStep.BATCH_CHECKPOINTED,
            ProtocolStep.FILE_PUBLISHED,
            ProtocolStep.BATCH_STAGED));
    finish();
    assertThat(
            spark
                .read()
                .options(TestS3.options())
                .schema(TestTable.SCHEMA)
                .json(output)
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
    assertThat(table.files()).allMatch(name -> name.startsWith("part-"));
    assertThat(OpenUploads.in(output)).isEmpty();
  }

  private void exactlyOnce(String type, List<ProtocolStep> kills) throws Exception {
    try (Receiver receiver = new Receiver()) {
      table
          .with(TestTable.TYPE, type)
          .with(TestTable.OPERATION, "insert")
          .with("hoodie.metadata.enable", "true")
          .upsert(0);
      table
          .with("semantics", "EXACTLY_ONCE")
          .with(Options.ASYNC.key(), "true")
          .with(Options.ASYNC_COMMITS.key(), "2")
          .with(TableOptions.HEARTBEAT.key(), "2000")
          .with(TableOptions.HEARTBEAT_MISSES.key(), "5")
          .with("sink.partition-commit.policy.kind", "http")
          .with("sink.partition-commit.policy.http.url", receiver.url());
      feed = new Feed(folder, table);
      AtomicBoolean running = new AtomicBoolean(true);
      CompletableFuture<Boolean> reader =
          Steps.background(
              () -> {
                await()
                    .forever()
                    .ignoreExceptionsMatching(Leftovers::isRemovedFile)
                    .pollInterval(Duration.ofSeconds(4))
                    .until(() -> readsOnlyCheckpointedRows() && !running.get());
                return true;
              });
      try {
        killAt(kills);
        finish();
      } finally {
        running.set(false);
      }
      Steps.result(reader);
      table.assertSound();
      assertThat(receiver.partitions())
          .containsAll(
              table.expected().stream()
                  .filter(row -> row.getLong(0) > 0)
                  .map(row -> row.getString(1))
                  .toList());
    }
  }

  /** Batch n has the key 100 (n + 1), and so a partition of its own. */
  private boolean readsOnlyCheckpointedRows() {
    for (Row row : table.read().where("id % 100 = 0 AND id > 0").collectAsList()) {
      assertThat(feed.checkpoint().resolve("commits/" + (row.getLong(0) / 100 - 1))).exists();
    }
    return true;
  }

  private void killAt(List<ProtocolStep> kills) throws IOException {
    for (ProtocolStep step : kills) {
      Path halt = Files.createDirectories(folder.resolve("stream.halt").resolve(step.name()));
      batches++;
      feed.add(batches * 100L, batches);
      List<String> args = Bundle.streamArgs(folder, table);
      args.add(0, "stream");
      try (Jvm stream =
          Jvm.start(folder, Bundle.classPath(), Victim.class, args.toArray(String[]::new))) {
        assertThat(stream.awaitOutput(Victim.HALTED + step)).as(stream::toString).isTrue();
      }
      Files.delete(halt);
    }
  }

  private void finish() throws StreamingQueryException {
    feed.add(++batches * 100L).stream()
        .format(table.options().getOrDefault("sink", "hudi"))
        .options(table.options())
        .trigger(Trigger.AvailableNow())
        .start(table.path())
        .awaitTermination();
  }
}
