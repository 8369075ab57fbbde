package io.giveway.spark.internal.service;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plan.Mode;
import io.giveway.clustering.internal.plan.Rounds;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Plan;
import io.giveway.spark.internal.service.Counters.Counter;
import io.giveway.spark.internal.session.Sessions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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

  /** Kept back from a pause's allowance, for the time that waking up takes. */
  private static final Duration MARGIN = Duration.ofMillis(100);

  private final HoodieEngineContext context;
  private final TableSetup setup;
  private final Mode mode;
  private final BooleanSupplier aborted;
  private final Counters counters;
  private final Worker worker;
  private final PlanWork work;
  private final AsyncRounds rounds;
  private final Turns turns;
  private CompletableFuture<Void> urgent = CompletableFuture.completedFuture(null);
  private long batches;
  private long finishedAt = -1;

  public ClusteringService(
      SparkSession spark, TableSetup setup, BooleanSupplier aborted, Counters counters) {
    this.context = Sessions.context(spark);
    this.setup = setup;
    this.mode = Mode.of(setup.settings());
    this.aborted = aborted;
    this.counters = counters;
    this.worker = new Worker(spark, "giveway-clustering");
    this.work = new PlanWork(spark, aborted, counters);
    this.rounds = new AsyncRounds(setup, work, counters);
    this.turns = new Turns(setup.settings(), System::nanoTime);
  }

  /** Holds the batch back while starved files have their turn. */
  public void beforeBatch() {
    if (!turns.areTaken() || urgent.isDone()) {
      return;
    }
    long began = System.nanoTime();
    await(urgent, turns.allowance().minus(MARGIN));
    urgent = CompletableFuture.completedFuture(null);
    Duration pause = Duration.ofNanos(System.nanoTime() - began);
    turns.spend(pause);
    counters.add(Counter.PAUSED_MS, pause.toMillis());
    counters.set(
        Counter.LONGEST_PAUSE_MS,
        Math.max(pause.toMillis(), counters.get(Counter.LONGEST_PAUSE_MS)));
  }

  /** After a commit, which no write of this stream follows for the given time. */
  public void afterBatch(Duration gap) {
    long batch = ++batches;
    rounds.expectQuiet();
    if (mode == Mode.OFF || !worker.isIdle()) {
      return;
    }
    if (mode != Mode.ASYNC) {
      start(this::scheduleAndRunInline);
      worker.await(aborted);
      return;
    }
    CompletableFuture<Void> planned = new CompletableFuture<>();
    CompletableFuture<Void> ended = new CompletableFuture<>();
    Duration turn = turns.allowance();
    urgent = ended;
    start(
        table -> rounds.afterBatch(table, batch, gap, turn, planned, ended),
        List.of(planned, ended));
    await(planned, PLANNING);
  }

  /** Whenever the stream has looked for input and found none. */
  public void whenIdle() {
    if (mode == Mode.ASYNC && worker.isIdle() && rounds.mayBeQuiet()) {
      start(rounds::whenQuiet);
    }
  }

  /** For a stream that is out of input: finishes its plans, unless it is stopped meanwhile. */
  public void finish() {
    worker.await(aborted);
    if (mode == Mode.ASYNC && finishedAt < batches && !aborted.getAsBoolean()) {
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

  private void scheduleAndRunInline(GuardedTable table) {
    List<Plan> leftOver = table.timeline().plans();
    List<String> scheduled = Rounds.schedule(table, setup.settings());
    if (mode == Mode.INLINE) {
      work.runLeftOver(table, leftOver);
      scheduled.forEach(plan -> work.run(table, plan));
    }
  }

  private void start(Consumer<GuardedTable> round) {
    start(round, List.of());
  }

  /** The stages are completed at the end, if the round has not got to them. */
  private void start(Consumer<GuardedTable> round, List<CompletableFuture<Void>> stages) {
    worker.start(
        () -> {
          try {
            GuardedTable.find(context, setup).ifPresentOrElse(round, rounds::backOff);
          } catch (Exception e) { // Spark throws checked exceptions without declaring them.
            rounds.backOff();
            if (!aborted.getAsBoolean()) {
              counters.add(Counter.PLANS_FAILED);
              LOG.warn("Cannot schedule clustering for {}; the stream goes on", setup.path(), e);
            }
          } finally {
            stages.forEach(stage -> stage.complete(null));
          }
        });
  }

  private static void await(CompletableFuture<Void> stage, Duration most) {
    try {
      stage.get(most.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      LOG.debug("The stream goes on without waiting for clustering", e);
    }
  }
}
