package io.giveway.spark.internal.service;

import io.giveway.table.internal.shim.JobPriority;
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

/** A background thread of a stream, which runs one task at a time. */
public final class BackgroundWorker {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundWorker.class);

  private final String table;
  private final ExecutorService thread;

  private Future<?> work = CompletableFuture.completedFuture(null);

  /** The worker's Spark jobs have the lowest priority, and run in the given fair scheduler pool. */
  public BackgroundWorker(SparkSession spark, String table, String name, String pool) {
    this.table = table;
    this.thread = Executors.newSingleThreadExecutor(task -> thread(spark, table, name, pool, task));
  }

  /** Returns an unstarted thread whose Spark jobs have low priority and are not the query's. */
  public static Thread thread(
      SparkSession spark, String table, String name, String pool, Runnable task) {
    Runnable detached =
        () -> {
          // Leave the query's job group: stop() cancels it, which would cut a commit short.
          spark.sparkContext().setLocalProperties(new Properties());
          spark.sparkContext().setJobDescription(table + ": " + name);
          JobPriority.lower(spark.sparkContext(), pool);
          SparkSession.setActiveSession(spark);
          task.run();
        };
    // A separate thread group identifies the threads that this task starts.
    Thread thread = new Thread(new ThreadGroup(name), detached, name);
    thread.setDaemon(true);
    return thread;
  }

  public boolean isIdle() {
    return work.isDone();
  }

  public void start(Runnable next) {
    work =
        thread.submit(
            () -> {
              try {
                next.run();
              } catch (Throwable e) { // The future's result may never be read.
                LOG.error("{}: a background task of the stream has failed", table, e);
              }
            });
  }

  /** Waits until the task is done, {@code giveUp} is true, or this thread is interrupted. */
  public void await(BooleanSupplier giveUp) {
    while (!giveUp.getAsBoolean()) {
      try {
        work.get(100, TimeUnit.MILLISECONDS);
        return;
      } catch (TimeoutException stillRunning) {
        // Check giveUp again.
      } catch (ExecutionException e) {
        throw new IllegalStateException("The failure of a background task could not be logged", e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return;
      }
    }
  }

  /** Waits for the task, which the caller has told to stop, and ends the thread. */
  public void close() {
    await(() -> false);
    thread.shutdown();
  }
}
