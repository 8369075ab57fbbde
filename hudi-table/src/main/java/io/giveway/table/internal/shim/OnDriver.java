package io.giveway.table.internal.shim;

import io.giveway.table.internal.util.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hudi.common.function.FunctionWrapper;
import org.apache.hudi.common.function.SerializableFunction;
import org.apache.spark.TaskContext$;
import org.apache.spark.api.java.JavaRDD;
import scala.collection.JavaConverters;

/** Runs work in this JVM. Each call returns only when all of its threads have ended. */
public final class OnDriver {
  private static final int THREADS = 8;

  private OnDriver() {}

  /** Maps a list on a few threads, since the work mostly waits for storage. */
  public static <I, O> List<O> map(List<I> inputs, SerializableFunction<I, O> work) {
    return map(inputs, THREADS, work);
  }

  /** Maps a list on the given number of threads, kept between 2 and {@link #THREADS}. */
  public static <I, O> List<O> map(List<I> inputs, int threads, SerializableFunction<I, O> work) {
    Function<I, O> unchecked = FunctionWrapper.throwingMapWrapper(work);
    if (inputs.size() < 2) {
      return inputs.stream().map(unchecked).collect(Collectors.toList());
    }
    ExecutorService pool =
        Executors.newFixedThreadPool(
            Math.min(THREADS, Math.max(2, threads)), Threads.daemons("giveway-driver"));
    try {
      List<CompletableFuture<O>> results =
          inputs.stream()
              .map(input -> CompletableFuture.supplyAsync(() -> unchecked.apply(input), pool))
              .toList();
      join(CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new)));
      return results.stream().map(CompletableFuture::join).collect(Collectors.toList());
    } finally {
      pool.shutdown();
    }
  }

  /**
   * Runs work in a pool of one thread, so that Hudi's parallel streams run in sequence.
   *
   * <p>In Java's common pool, which has one worker on two cores, those streams can hang. Hudi reads
   * the archive by a nested stream while it holds the lock of a file system view. If the worker
   * waits for that lock, and a third thread's stream has queued tasks on top of the nested task,
   * nobody runs that task.
   */
  public static void inSequence(Runnable work) {
    inSequence(
        () -> {
          work.run();
          return true;
        });
  }

  /** Like {@link #inSequence(Runnable)}, and returns the work's result. */
  public static <T> T inSequence(Supplier<T> work) {
    ForkJoinPool one =
        new ForkJoinPool(
            1,
            pool -> new ForkJoinWorkerThread(pool) {},
            null,
            false,
            1,
            1,
            0,
            pool -> true,
            1,
            TimeUnit.MINUTES);
    try {
      return join(CompletableFuture.supplyAsync(work, one));
    } finally {
      one.shutdown();
    }
  }

  /** Reads an RDD that was made from a list, without a job. Returns empty for any other RDD. */
  public static <T> Optional<List<T>> contents(JavaRDD<T> rdd) {
    if (!(rdd.rdd() instanceof org.apache.spark.rdd.ParallelCollectionRDD)) {
      return Optional.empty();
    }
    List<T> elements = new ArrayList<>();
    for (org.apache.spark.Partition partition : rdd.partitions()) {
      JavaConverters.asJavaIterator(rdd.rdd().compute(partition, TaskContext$.MODULE$.empty()))
          .forEachRemaining(elements::add);
    }
    return Optional.of(elements);
  }

  private static <T> T join(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
