package io.giveway.table.internal.shim;

import java.lang.reflect.Field;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.FIFOSchedulableBuilder;
import org.apache.spark.scheduler.Schedulable;
import org.apache.spark.scheduler.SchedulableBuilder;
import org.apache.spark.scheduler.SchedulingMode;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.TaskSetManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The scheduling priority of a thread's Spark jobs. A table service has low priority: a free core
 * goes to any other task first. It has normal priority while it holds the table lock or a turn,
 * because a write may then be waiting for it.
 */
public final class JobPriority {
  /** The pools that Hudi's docs tell users to define. A user's definition is left as it is. */
  public static final String CLUSTERING_POOL = "hoodiecluster";

  public static final String COMPACTION_POOL = "hoodiecompact";

  /** The local property that marks a job of low priority. */
  public static final String LAST = "giveway.comes.last";

  private static final String POOL = "spark.scheduler.pool";

  /** Lowers marked jobs in FIFO mode, where Spark ignores pools and runs jobs in order of id. */
  private record Demoting(SchedulableBuilder spark) implements SchedulableBuilder {
    @Override
    public org.apache.spark.scheduler.Pool rootPool() {
      return spark.rootPool();
    }

    @Override
    public void buildPools() {
      spark.buildPools();
    }

    @Override
    public void addTaskSetManager(Schedulable tasks, @Nullable Properties properties) {
      if (properties != null
          && properties.getProperty(LAST) != null
          && tasks instanceof TaskSetManager manager) {
        manager.priority_$eq(Integer.MAX_VALUE);
      }
      spark.addTaskSetManager(tasks, properties);
    }
  }

  private final @Nullable SparkContext spark;

  /** The pool of the low-priority jobs, or null if the priority is normal. */
  private final @Nullable String pool;

  private JobPriority(@Nullable SparkContext spark) {
    this.spark = spark;
    this.pool = spark == null ? null : spark.getLocalProperty(LAST);
  }

  /** Returns the current priority of the calling thread. */
  public static JobPriority of(HoodieEngineContext context) {
    return new JobPriority(
        context instanceof HoodieSparkEngineContext engine
            ? engine.getJavaSparkContext().sc()
            : null);
  }

  /** Gives low priority to later jobs of the calling thread, and of threads that it starts. */
  public static void lower(SparkContext spark, String pool) {
    install(spark, pool);
    set(spark, pool);
  }

  /** Gives the calling thread's jobs normal priority, and returns their previous priority. */
  public static JobPriority raise(HoodieEngineContext context) {
    return raise(of(context));
  }

  static JobPriority raise(SparkContext spark) {
    return raise(new JobPriority(spark));
  }

  private static JobPriority raise(JobPriority before) {
    if (before.spark != null && before.pool != null) {
      set(before.spark, null);
    }
    return before;
  }

  /** Runs work at normal priority, because a write may be waiting for it. */
  public static <T> T urgently(HoodieEngineContext context, Supplier<T> work) {
    JobPriority before = raise(context);
    try {
      return work.get();
    } finally {
      before.restore();
    }
  }

  /** Lowers the calling thread's priority again, if this saved priority is low. */
  public void restore() {
    if (spark != null && pool != null) {
      set(spark, pool);
    }
  }

  private static void set(SparkContext spark, @Nullable String pool) {
    spark.setLocalProperty(LAST, pool);
    spark.setLocalProperty(POOL, pool);
  }

  private static void install(SparkContext spark, String pool) {
    if (!(spark.taskScheduler() instanceof TaskSchedulerImpl scheduler)) {
      return;
    }
    synchronized (scheduler) {
      if (scheduler.schedulingMode().equals(SchedulingMode.FAIR())) {
        if (spark.getPoolForName(pool).isEmpty()) {
          // A pool of weight 0 sorts after every other.
          scheduler
              .rootPool()
              .addSchedulable(
                  new org.apache.spark.scheduler.Pool(pool, SchedulingMode.FIFO(), 0, 0));
        }
        return;
      }
      try {
        Field builder = TaskSchedulerImpl.class.getDeclaredField("schedulableBuilder");
        builder.setAccessible(true);
        if (builder.get(scheduler) instanceof FIFOSchedulableBuilder fifo) {
          builder.set(scheduler, new Demoting(fifo));
        }
      } catch (ReflectiveOperationException e) {
        LoggerFactory.getLogger(JobPriority.class)
            .warn(
                "This Spark's scheduler differs from Apache's, so the tasks of table services run at normal priority",
                e);
      }
    }
  }
}
