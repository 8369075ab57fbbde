package io.giveway.spark.internal.stream;

import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread beside the stream, which runs one piece of work at a time. */
final class Worker {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

  private final ExecutorService thread;
  private final SparkSession spark;
  private final String pool;
  private Future<?> work = CompletableFuture.completedFuture(null);

  /** The pool is the scheduler pool that Hudi's docs tell users to define. */
  Worker(SparkSession spark, String name, String pool) {
    this.spark = spark;
    this.pool = pool;
    this.thread =
        Executors.newSingleThreadExecutor(
            task -> {
              // A group of its own tells the threads that this work starts from any others.
              Thread worker = new Thread(new ThreadGroup(name), task, name);
              worker.setDaemon(true);
              return worker;
            });
  }

  boolean isIdle() {
    return work.isDone();
  }

  void start(Runnable next) {
    work =
        thread.submit(
            () -> {
              // Not the query's job group: stop() cancels that, and would cut a commit short.
              spark.sparkContext().setLocalProperties(new Properties());
              spark.sparkContext().setLocalProperty("spark.scheduler.pool", pool);
              SparkSession.setActiveSession(spark);
              next.run();
            });
  }

  /** Waits until the work is done, or until there is no more point. */
  void await(BooleanSupplier giveUp) {
    boolean over = false;
    while (!over && !giveUp.getAsBoolean()) {
      over = awaitBriefly();
    }
  }

  /** Waits for the work, which the caller has told to stop, and ends the thread. */
  void close() {
    await(() -> false);
    thread.shutdown();
  }

  private boolean awaitBriefly() {
    try {
      work.get(100, TimeUnit.MILLISECONDS);
    } catch (TimeoutException stillAtWork) {
      return false;
    } catch (ExecutionException e) {
      LOG.error("Work beside the stream has failed", e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return true;
  }
}
