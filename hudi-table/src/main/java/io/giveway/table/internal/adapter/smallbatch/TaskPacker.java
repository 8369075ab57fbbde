package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.shim.SmallRdd;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Divides work on files among Spark tasks: one for each core, or more if the files are large. */
final class TaskPacker {

  /** What opening and closing a file costs, in bytes that could be read in that time. */
  private static final long BYTES_PER_FILE = 1 << 20;

  private TaskPacker() {}

  /** Whether work on files of that size gains nothing from a job. */
  static boolean suitsDriver(JavaSparkContext spark, long bytes) {
    return spark.isLocal() || !Threshold.TASK_BYTES.isPassedBy(bytes);
  }

  /** A task for each core, in the order of the items. */
  static <T> JavaRDD<T> evenly(JavaSparkContext spark, List<T> items) {
    long tasks = Math.max(1, Math.min(items.size(), spark.defaultParallelism()));
    return SmallRdd.of(
        spark,
        LongStream.range(0, tasks)
            .mapToObj(
                task ->
                    items.subList(
                        (int) (task * items.size() / tasks),
                        (int) ((task + 1) * items.size() / tasks)))
            .toList());
  }

  static <T> JavaRDD<T> of(JavaSparkContext spark, List<T> items, ToLongFunction<T> bytes) {
    ToLongFunction<T> cost = item -> bytes.applyAsLong(item) + BYTES_PER_FILE;
    long wanted =
        Math.max(
            spark.defaultParallelism(),
            items.stream().mapToLong(cost).sum() / Threshold.TASK_BYTES.limit());
    int tasks = (int) Math.max(1, Math.min(items.size(), wanted));
    List<ArrayList<T>> shares = Stream.generate(() -> new ArrayList<T>()).limit(tasks).toList();
    long[] load = new long[tasks];
    for (T item : items.stream().sorted(Comparator.comparingLong(cost).reversed()).toList()) {
      int least = 0;
      for (int i = 1; i < tasks; i++) {
        least = load[i] < load[least] ? i : least;
      }
      shares.get(least).add(item);
      load[least] += cost.applyAsLong(item);
    }
    return SmallRdd.of(spark, shares);
  }
}
