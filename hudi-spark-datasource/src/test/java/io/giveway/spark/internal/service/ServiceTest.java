package io.giveway.spark.internal.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.turn.TurnBudget;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.JobPriority;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.testing.Steps;
import io.giveway.testing.TestSpark;
import io.giveway.testing.TestTable;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;

/** Clustering keeps out of ingestion's way. */
class ServiceTest {
  private static final Semaphore CORES = new Semaphore(0);
  private static final List<String> STARTED = new CopyOnWriteArrayList<>();

  @Test
  void freeCoreGoesToALaterJobBeforeAPlansTask() {
    JavaSparkContext spark = new JavaSparkContext(TestSpark.session().sparkContext());
    CompletableFuture<Boolean> plan =
        Steps.background(
            () -> {
              JobPriority.lower(spark.sc(), JobPriority.CLUSTERING_POOL);
              spark.parallelize(Collections.nCopies(8, "plan"), 8).foreach(ServiceTest::work);
              return true;
            });
    await().atMost(Duration.ofMinutes(1)).until(() -> STARTED.size() == 4);
    Future<Void> batch = spark.parallelize(List.of("batch"), 1).foreachAsync(ServiceTest::work);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                ScalaCollections.list(spark.sc().taskScheduler().rootPool().getSortedTaskSetQueue())
                        .size()
                    == 2);
    CORES.release();
    await().atMost(Duration.ofMinutes(1)).until(() -> STARTED.size() == 5);
    CORES.release(100);
    Steps.result(plan);
    await().until(batch::isDone);
    assertThat(STARTED.get(4)).isEqualTo("batch");
  }

  @Test
  void pausesStayWithinTheirBoundAndTheirShare() {
    AtomicLong clock = new AtomicLong();
    TurnBudget turns =
        new TurnBudget(
            Settings.of(
                Map.of(
                    TestTable.STRATEGY_OPTION,
                    ClassNames.TAKE_TURNS,
                    Options.TURN_PAUSE.key(),
                    "4000")),
            Duration.ofSeconds(4),
            clock::get);
    Random random = new Random(5);
    long paused = 0;
    for (int batch = 0; batch < 1000; batch++) {
      clock.addAndGet(Duration.ofMillis(random.nextInt(20_000)).toNanos());
      Duration pause = turns.balance();
      assertThat(pause).isLessThanOrEqualTo(Duration.ofSeconds(4));
      turns.spend(pause);
      clock.addAndGet(pause.toNanos());
      paused += pause.toNanos();
      assertThat(paused).isLessThanOrEqualTo(clock.get() / 4);
    }
    assertThat(paused).isGreaterThan(clock.get() / 6);
  }

  private static void work(String kind) throws InterruptedException {
    STARTED.add(kind);
    CORES.acquire();
  }
}
