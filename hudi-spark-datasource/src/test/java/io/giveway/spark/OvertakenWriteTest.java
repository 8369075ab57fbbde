package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.util.Option;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A query that skips partitions by their statistics finds a write that a later commit has
 * overtaken.
 */
class OvertakenWriteTest extends TableTestBase {
  @ParameterizedTest
  @CsvSource({"AT_LEAST_ONCE, compaction", "df.write, write", "EXACTLY_ONCE, write"})
  void isFoundByDataSkipping(String way, String other) throws StreamingQueryException {
    table
        .with("hoodie.metadata.enable", "true")
        .with(TestTable.TYPE, other.equals("compaction") ? MOR : COW);
    table.with("hoodie.datasource.compaction.async.enable", "false").loaded().upsert(0);
    CompletableFuture<Boolean> overtaking = new CompletableFuture<>();
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("create") && path.matches(".*/table/a/.*(parquet|log).*")) {
            TestDisk.listen(TestDisk.Listener.NONE);
            Steps.background(() -> commit(other))
                .handle(
                    (done, failure) ->
                        failure == null
                            ? overtaking.complete(done)
                            : overtaking.completeExceptionally(failure))
                .join();
          }
        });

    if (way.equals("df.write")) {
      table.upsert(50);
    } else {
      new Feed(folder, table.with(StreamOptions.SEMANTICS.key(), way)).add(50).drain();
    }

    assertThat(overtaking).isCompletedWithValue(true);
    assertThat(table.read().where("id >= 50 AND id < 100").count()).isOne();
    assertThat(table.read().where("id < 50").count()).isEqualTo(6);
    table.assertSound();
  }

  @Test
  void isFoundAlsoIfAnotherOvertakenWriteCommitsFirst() {
    table.with("hoodie.metadata.enable", "true").loaded();
    Runnable first = begin(() -> table.upsert(50));
    table.upsert(0);
    Runnable second = begin(() -> table.upsert(60));
    table.upsert(100);

    first.run();
    second.run();

    assertThat(table.read().where("id = 60").count()).isOne();
    table.assertSound();
  }

  @Test
  void keepsTheRangeOfAColumnThatWasWidenedMeanwhile() {
    table.with("hoodie.metadata.enable", "true");
    write(0, "1");
    Runnable narrow = begin(() -> write(50, "2"));
    write(1, "5000000000");

    narrow.run();

    assertThat(spark.read().format("hudi").load(table.path()).where("n > 4000000000").count())
        .isOne();
    assertThat(table.read().where("id = 50").count()).isOne();
  }

  /** Holds a write just after its instant is made. Returns what lets it commit. */
  private Runnable begin(Supplier<String> write) {
    Steps.Pause started = steps.pauseAt(ProtocolStep.WRITE_STARTED);
    CompletableFuture<String> ended = Steps.background(write);
    started.arrival();
    return () -> {
      started.resume();
      Steps.result(ended);
    };
  }

  private String write(long id, String value) {
    table
        .frame(table.rows(id))
        .withColumn("n", functions.expr(value))
        .write()
        .format("hudi")
        .options(table.options())
        .mode(SaveMode.Append)
        .save(table.path());
    return value;
  }

  private boolean commit(String kind) {
    if (kind.equals("write")) {
      table.upsert(2);
    } else {
      GuardedTable guarded = table.guarded(Map.of("hoodie.compact.inline.max.delta.commits", "1"));
      try (SparkRDDWriteClient<Object> client =
          new SparkRDDWriteClient<>(guarded.context(), guarded.config())) {
        client.compact(client.scheduleCompaction(Option.empty()).get(), true);
      }
    }
    return true;
  }
}
