package io.giveway.table.internal.shim;

import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.engine.HoodieEngineContext;

/**
 * The Spark tasks of one write or plan. A job that fails or is cancelled returns before its tasks
 * end, and a task that outlives the rollback would leave a file behind.
 */
public interface Tasks extends AutoCloseable {
  /** Follows the jobs that the calling thread, and threads that it starts, submit from now on. */
  static Tasks follow(HoodieEngineContext context, String table) {
    return context instanceof HoodieSparkEngineContext spark
        ? new SparkTasks(spark.getJavaSparkContext(), table)
        : new Tasks() {};
  }

  /** Cancels the jobs, and any that follow. Any thread may call it. */
  default void cancel() {}

  /** Cancels the jobs and waits for their tasks. Returns false if some may still be running. */
  default boolean stop() {
    return true;
  }

  @Override
  default void close() {}
}
