package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.config.SpliceOptions;
import io.giveway.table.internal.disk.LocalDisk;
import io.giveway.table.internal.runtime.Registry;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.shim.OnDriver;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.function.SerializableBiFunction;
import org.apache.hudi.common.function.SerializableConsumer;
import org.apache.hudi.common.function.SerializableFunction;
import org.apache.hudi.common.function.SerializablePairFlatMapFunction;
import org.apache.hudi.common.function.SerializablePairFunction;
import org.apache.hudi.common.util.collection.ImmutablePair;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SQLContext;
import org.jspecify.annotations.Nullable;

/**
 * Hudi's Spark context, except that short lists are worked through on the driver. Hudi starts a job
 * for each listing and each deletion, and a job costs far more than a few of those.
 */
@SuppressWarnings("unchecked") // Inherited from Hudi's raw getReaderContextFactory.
public class DriverContext extends HoodieSparkEngineContext {
  /** A task costs about as much as listing or deleting so many. */
  private static final int ITEMS_PER_TASK = 32;

  /**
   * The number of the file that a thread writes. Hudi numbers rows by their task and their place in
   * the file, and expects a task for each file. Hudi's handle may write on a thread that it starts.
   */
  static ThreadLocal<@Nullable Integer> bucket() {
    return Registry.shared(DriverContext.class, InheritableThreadLocal::new);
  }

  private final String table;

  /** A context with a configuration of its own, for work on the table at that path. */
  public DriverContext(JavaSparkContext spark, SQLContext sql, String table) {
    super(spark, sql);
    this.table = table;
    taskContextSupplier = new TaskAttempts();
    Configuration hadoop = getStorageConf().unwrapAs(Configuration.class);
    LocalDisk.useIn(hadoop, table);
    SpliceOptions.useIn(hadoop, sql);
  }

  DriverContext(HoodieEngineContext spark, HoodieWriteConfig table) {
    this(
        getSparkContext(spark),
        ((HoodieSparkEngineContext) spark).getSqlContext(),
        table.getBasePath());
  }

  /** Hudi's descriptions do not all name the table. */
  @Override
  public void setJobStatus(String module, String description) {
    getJavaSparkContext().setJobDescription("%s: %s (%s)".formatted(table, description, module));
  }

  @Override
  public <I, O> List<O> map(List<I> data, SerializableFunction<I, O> work, int parallelism) {
    return needsJob(data)
        ? super.map(data, work, tasks(data, parallelism))
        : OnDriver.map(data, work);
  }

  @Override
  public <I> void foreach(List<I> data, SerializableConsumer<I> work, int parallelism) {
    if (needsJob(data)) {
      super.foreach(data, work, tasks(data, parallelism));
    } else {
      OnDriver.map(
          data,
          item -> {
            work.accept(item);
            return true;
          });
    }
  }

  @Override
  public <I, O> List<O> flatMap(
      List<I> data, SerializableFunction<I, Stream<O>> work, int parallelism) {
    return needsJob(data)
        ? super.flatMap(data, work, tasks(data, parallelism))
        : OnDriver.map(data, item -> work.apply(item).toList()).stream()
            .flatMap(List::stream)
            .collect(Collectors.toList());
  }

  @Override
  public <I, K, V> Map<K, V> mapToPair(
      List<I> data, SerializablePairFunction<I, K, V> work, Integer parallelism) {
    if (needsJob(data)) {
      return super.mapToPair(
          data, work, tasks(data, Objects.requireNonNullElse(parallelism, data.size())));
    }
    Map<K, V> pairs = new HashMap<>();
    OnDriver.map(data, work::call).forEach(pair -> pairs.put(pair.getLeft(), pair.getRight()));
    return pairs;
  }

  /** Hudi's cleaner deletes its files through this. */
  @Override
  public <I, K, V> Stream<ImmutablePair<K, V>> mapPartitionsToPairAndReduceByKey(
      Stream<I> data,
      SerializablePairFlatMapFunction<Iterator<I>, K, V> work,
      SerializableBiFunction<V, V, V> reduce,
      int parallelism) {
    List<I> items = data.toList();
    if (Threshold.CLEANED_FILES.isPassedBy(items.size())) {
      return super.mapPartitionsToPairAndReduceByKey(
          items.stream(), work, reduce, tasks(items, parallelism));
    }
    Map<K, V> reduced = new HashMap<>();
    OnDriver.map(items, item -> work.call(List.of(item).iterator()).toList()).stream()
        .flatMap(List::stream)
        .forEach(pair -> reduced.merge(pair.getLeft(), pair.getRight(), reduce::apply));
    return reduced.entrySet().stream()
        .map(entry -> new ImmutablePair<>(entry.getKey(), entry.getValue()));
  }

  /** Hudi asks for a task for each item, however small the cluster is. */
  private int tasks(List<?> items, int asked) {
    return Math.min(
        asked, Math.max(getJavaSparkContext().defaultParallelism(), items.size() / ITEMS_PER_TASK));
  }

  private static boolean needsJob(List<?> items) {
    return Threshold.DRIVER_FILES.isPassedBy(items.size());
  }
}
