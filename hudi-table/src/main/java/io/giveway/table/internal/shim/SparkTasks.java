package io.giveway.table.internal.shim;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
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
final class SparkTasks implements Tasks {
  private static final Logger LOG = LoggerFactory.getLogger(SparkTasks.class);
  private static final String PROPERTY = "giveway.work";
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  /**
   * Giveway's only listener in a Spark context. It is never removed: removal can stop the thread of
   * Spark's event queue and wait for it, which under an interrupt may never end.
   */
  private static final class Relay extends SparkListener {
    final Set<SparkTasks> open = ConcurrentHashMap.newKeySet();

    static synchronized Relay of(SparkContext spark) {
      for (Object listener : spark.listenerBus().listeners()) {
        if (listener instanceof Relay relay) {
          return relay;
        }
      }
      Relay relay = new Relay();
      spark.addSparkListener(relay);
      return relay;
    }

    @Override
    public void onJobStart(SparkListenerJobStart job) {
      open.forEach(tasks -> tasks.started(job));
    }

    @Override
    public void onJobEnd(SparkListenerJobEnd job) {
      open.forEach(tasks -> tasks.ended(tasks.jobs, job.jobId()));
    }

    @Override
    public void onTaskStart(SparkListenerTaskStart task) {
      open.forEach(tasks -> tasks.started(task));
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd task) {
      open.forEach(tasks -> tasks.ended(tasks.running, task.taskInfo().taskId()));
    }
  }

  private final JavaSparkContext spark;
  private final String table;
  private final Relay relay;
  private final String id = UUID.randomUUID().toString();
  private final @Nullable String outer;
  private final Set<Integer> jobs = new HashSet<>();
  private final Set<Integer> stages = new HashSet<>();
  private final Set<Long> running = new HashSet<>();
  private boolean cancelled;

  SparkTasks(JavaSparkContext spark, String table) {
    this.table = table;
    this.spark = spark;
    this.outer = spark.getLocalProperty(PROPERTY);
    this.relay = Relay.of(spark.sc());
    relay.open.add(this);
    spark.setLocalProperty(PROPERTY, id);
  }

  private synchronized void started(SparkListenerJobStart job) {
    if (job.properties() != null && id.equals(job.properties().getProperty(PROPERTY))) {
      jobs.add(job.jobId());
      ScalaCollections.list(job.stageInfos()).forEach(stage -> stages.add(stage.stageId()));
      if (cancelled) {
        cancel();
      }
    }
  }

  private synchronized void started(SparkListenerTaskStart task) {
    if (stages.contains(task.stageId())) {
      running.add(task.taskInfo().taskId());
    }
  }

  private synchronized <T> void ended(Set<T> among, T one) {
    among.remove(one);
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
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    JobPriority before = JobPriority.raise(spark.sc());
    try {
      awaitTasks(deadline);
      return awaitTasks(deadline); // Sees the tasks that started just as their job was cancelled.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("{}: cannot tell whether the tasks of a failed write or plan have ended", table, e);
      return false;
    } finally {
      before.restore();
    }
  }

  @Override
  public void close() {
    spark.setLocalProperty(PROPERTY, outer);
    relay.open.remove(this);
  }

  /**
   * Waits for all known jobs and tasks to end. The tiny job passes through the scheduler's queue
   * behind the events of earlier tasks, and so flushes them.
   */
  private boolean awaitTasks(long deadline)
      throws InterruptedException, ExecutionException, TimeoutException {
    spark
        .parallelize(List.of(0), 1)
        .countAsync()
        .get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    spark.sc().listenerBus().waitUntilEmpty(TIMEOUT.toMillis());
    synchronized (this) {
      while (!(jobs.isEmpty() && running.isEmpty()) && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
      return jobs.isEmpty() && running.isEmpty();
    }
  }
}
