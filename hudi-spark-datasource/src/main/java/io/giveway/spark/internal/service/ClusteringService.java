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

/** A stream's clustering, driven by its thread. A plan's failure shows only in the metrics. */
public final class ClusteringService {
  private static final Logger LOG = LoggerFactory.getLogger(ClusteringService.class);

  /**
   * How long the next batch waits for a round to be scheduled. The batch then sees the plans and
   * packs no inserts into their files, so the plans need not wait for the batch.
   */
  private static final Duration PLANNING = Duration.ofSeconds(1);

  private final HoodieEngineContext context;
  private final TableSetup setup;
  private final ClusteringMode mode;
  private final BooleanSupplier aborted;
  private final Counters counters;
  private final BackgroundWorker worker;
  private final StreamPlanRunner runner;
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
    this.runner = new StreamPlanRunner(aborted, counters);
    this.rounds = new AsyncRounds(setup, runner, counters);
  }

  /** Starts clustering after a commit. {@code gap} is the time until the stream's next write. */
  public void afterBatch(Duration gap) {
    long batch = ++batches;
    rounds.postponeIdleRound();
    if (mode == ClusteringMode.OFF || !worker.isIdle()) {
      return;
    }
    if (mode != ClusteringMode.ASYNC) {
      start(table -> runner.rounds(table).inline(setup.settings()));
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

  /** Starts an idle round if one is due. Call it whenever the stream has found no input. */
  public void whenIdle() {
    if (mode == ClusteringMode.ASYNC && worker.isIdle() && rounds.isIdleRoundDue()) {
      start(rounds::whenQuiet);
    }
  }

  /** Finishes the plans of a stream that is out of input, unless it is stopped meanwhile. */
  public void finish() {
    worker.await(aborted);
    if (mode == ClusteringMode.ASYNC && finishedAt < batches && !aborted.getAsBoolean()) {
      long batch = batches;
      finishedAt = batch;
      start(table -> rounds.atEnd(table, batch));
      worker.await(aborted);
    }
  }

  /** Waits while running and queued plans notice that the stream has ended, and roll back. */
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
