package io.giveway.clustering.internal.table;

import io.giveway.clustering.internal.Scala;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows tasks through Spark's listener bus. Their jobs carry a local property. */
final class SparkTasks extends SparkListener implements Tasks {
  private static final Logger LOG = LoggerFactory.getLogger(SparkTasks.class);
  private static final String PROPERTY = "giveway.work";
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final JavaSparkContext spark;
  private final String id = UUID.randomUUID().toString();
  private final @Nullable String outer;
  private final Set<Integer> jobs = new HashSet<>();
  private final Set<Integer> stages = new HashSet<>();
  private final Set<Long> running = new HashSet<>();
  private boolean cancelled;

  SparkTasks(JavaSparkContext spark) {
    this.spark = spark;
    this.outer = spark.getLocalProperty(PROPERTY);
    spark.sc().addSparkListener(this);
    spark.setLocalProperty(PROPERTY, id);
  }

  @Override
  public synchronized void onJobStart(SparkListenerJobStart job) {
    if (job.properties() != null && id.equals(job.properties().getProperty(PROPERTY))) {
      jobs.add(job.jobId());
      Scala.list(job.stageInfos()).forEach(stage -> stages.add(stage.stageId()));
      if (cancelled) {
        cancel();
      }
    }
  }

  @Override
  public synchronized void onJobEnd(SparkListenerJobEnd job) {
    jobs.remove(job.jobId());
    notifyAll();
  }

  @Override
  public synchronized void onTaskStart(SparkListenerTaskStart task) {
    if (stages.contains(task.stageId())) {
      running.add(task.taskInfo().taskId());
    }
  }

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd task) {
    running.remove(task.taskInfo().taskId());
    notifyAll();
  }

  @Override
  public synchronized void cancel() {
    cancelled = true;
    jobs.forEach(job -> spark.sc().cancelJob(job, "because its Hudi instant is being rolled back"));
  }

  @Override
  public boolean stop() {
    spark.setLocalProperty(PROPERTY, outer);
    if (spark.sc().isStopped()) {
      return false;
    }
    cancel();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      settle(deadline);
      return settle(deadline); // Sees the tasks that started just as their job was cancelled.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("Cannot tell whether the tasks of a failed write or plan have ended", e);
      return false;
    }
  }

  @Override
  public void close() {
    spark.setLocalProperty(PROPERTY, outer);
    spark.sc().removeSparkListener(this);
  }

  /**
   * Waits until all that is known has ended. The tiny job passes through the scheduler's queue,
   * behind the news of earlier tasks.
   */
  private boolean settle(long deadline)
      throws InterruptedException, ExecutionException, TimeoutException {
    spark
        .parallelize(List.of(0), 1)
        .countAsync()
        .get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    spark.sc().listenerBus().waitUntilEmpty(PATIENCE.toMillis());
    synchronized (this) {
      while (!(jobs.isEmpty() && running.isEmpty()) && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
      return jobs.isEmpty() && running.isEmpty();
    }
  }
}
