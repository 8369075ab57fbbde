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

/** A thread beside the stream, which runs one piece of work at a time. */
public final class BackgroundWorker {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundWorker.class);

  private final String table;
  private final ExecutorService thread;

  private Future<?> work = CompletableFuture.completedFuture(null);

  /** Its Spark jobs come last, in that pool of the fair scheduler. */
  public BackgroundWorker(SparkSession spark, String table, String name, String pool) {
    this.table = table;
    this.thread = Executors.newSingleThreadExecutor(task -> thread(spark, table, name, pool, task));
  }

  /** A thread, not yet started, whose Spark jobs are not the query's, and come last. */
  public static Thread thread(
      SparkSession spark, String table, String name, String pool, Runnable task) {
    Runnable apart =
        () -> {
          // Not the query's job group: stop() cancels that, and would cut a commit short.
          spark.sparkContext().setLocalProperties(new Properties());
          spark.sparkContext().setJobDescription(table + ": " + name);
          JobPriority.lower(spark.sparkContext(), pool);
          SparkSession.setActiveSession(spark);
          task.run();
        };
    // A group of its own tells the threads that this work starts from any others.
    Thread thread = new Thread(new ThreadGroup(name), apart, name);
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
              } catch (Throwable e) { // Nobody may ever ask the future.
                LOG.error("{}: work beside the stream has failed", table, e);
              }
            });
  }

  /** Waits until the work is done, or until there is no more point. */
  public void await(BooleanSupplier giveUp) {
    boolean over = false;
    while (!over && !giveUp.getAsBoolean()) {
      over = awaitBriefly();
    }
  }

  /** Waits for the work, which the caller has told to stop, and ends the thread. */
  public void close() {
    await(() -> false);
    thread.shutdown();
  }

  private boolean awaitBriefly() {
    try {
      work.get(100, TimeUnit.MILLISECONDS);
    } catch (TimeoutException stillAtWork) {
      return false;
    } catch (ExecutionException e) {
      throw new IllegalStateException("A failure beside the stream could not be logged", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return true;
  }
}
