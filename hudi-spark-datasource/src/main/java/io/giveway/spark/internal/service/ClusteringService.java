package io.giveway.spark.internal.service;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plans.FailedPlans;
import io.giveway.clustering.internal.strategy.ClusteringMode;
import io.giveway.clustering.internal.strategy.Strategy;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.service.Counters.Counter;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.shim.JobPriority;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A stream's clustering, as the stream's thread drives it. Nothing that happens to a plan reaches
 * the stream, except as a count.
 */
public final class ClusteringService {
  private static final Logger LOG = LoggerFactory.getLogger(ClusteringService.class);

  /**
   * The next batch waits this long for a round to be scheduled. It then knows of the plans and
   * packs no inserts into their files, and they need not wait for it.
   */
  private static final Duration PLANNING = Duration.ofSeconds(1);

  private final HoodieEngineContext context;
  private final TableSetup setup;
  private final ClusteringMode mode;
  private final BooleanSupplier aborted;
  private final Counters counters;
  private final BackgroundWorker worker;
  private final StreamPlanRunner work;
  private final AsyncRounds rounds;
  private long batches;
  private long finishedAt = -1;

  public ClusteringService(
      SparkSession spark, TableSetup setup, BooleanSupplier aborted, Counters counters) {
    this.context = Sessions.context(spark, setup.path());
    this.setup = setup;
    this.mode = ClusteringMode.of(setup.settings());
    this.aborted = aborted;
    this.counters = counters;
    this.worker =
        new BackgroundWorker(
            spark, setup.path(), "giveway-clustering", JobPriority.CLUSTERING_POOL);
    this.work = new StreamPlanRunner(aborted, counters);
    this.rounds = new AsyncRounds(setup, work, counters);
  }

  /** After a commit, which no write of this stream follows for the given time. */
  public void afterBatch(Duration gap) {
    long batch = ++batches;
    rounds.expectQuiet();
    if (mode == ClusteringMode.OFF || !worker.isIdle()) {
      return;
    }
    if (mode != ClusteringMode.ASYNC) {
      start(table -> work.rounds(table).inline(setup.settings()));
      worker.await(aborted);
      return;
    }
    CountDownLatch scheduled = new CountDownLatch(1);
    start(
        table -> rounds.afterBatch(table, batch, gap, scheduled::countDown), scheduled::countDown);
    if (Strategy.of(setup.settings()).schedulesAhead()) {
      awaitBriefly(scheduled);
    }
  }

  /** Whenever the stream has looked for input and found none. */
  public void whenIdle() {
    if (mode == ClusteringMode.ASYNC && worker.isIdle() && rounds.mayBeQuiet()) {
      start(rounds::whenQuiet);
    }
  }

  /** For a stream that is out of input: finishes its plans, unless it is stopped meanwhile. */
  public void finish() {
    worker.await(aborted);
    if (mode == ClusteringMode.ASYNC && finishedAt < batches && !aborted.getAsBoolean()) {
      long batch = batches;
      finishedAt = batch;
      start(table -> rounds.atEnd(table, batch));
      worker.await(aborted);
    }
  }

  /** Plans that are still running or queued see that the stream is over, and are taken back. */
  public void close() {

    worker.close();
  }

  private void start(Consumer<GuardedTable> round) {
    start(round, () -> {});
  }

  private void start(Consumer<GuardedTable> round, Runnable atEnd) {
    worker.start(
        () -> {
          Optional<GuardedTable> table = Optional.empty();
          try {
            table = GuardedTable.find(context, setup);
            table.ifPresentOrElse(round, rounds::backOff);
          } catch (Throwable e) { // An Error too, such as for a class that is missing.
            rounds.backOff();
            if (!aborted.getAsBoolean()) {
              counters.add(Counter.PLANS_FAILED);
              table.ifPresentOrElse(
                  open -> FailedPlans.record(open, List.of(), e),
                  () ->
                      LOG.error(
                          "Cannot open {} for clustering; the stream goes on", setup.path(), e));
            }
          } finally {
            atEnd.run();
          }
        });
  }

  private static void awaitBriefly(CountDownLatch scheduled) {
    try {
      if (!scheduled.await(PLANNING.toNanos(), TimeUnit.NANOSECONDS)) {
        LOG.debug("The stream goes on without waiting for clustering");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
