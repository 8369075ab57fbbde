package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.ingest.StreamerHealth;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.table.TakenOverException;
import io.giveway.table.internal.util.Failures;
import io.giveway.table.internal.util.Threads;
import io.giveway.utilities.internal.cli.Launch;
import io.giveway.utilities.internal.shim.SparkInternals;
import io.giveway.utilities.internal.source.SourceBatch;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

/**
 * Reports the state of a table's job: in the metrics, in the status file that {@code status} reads,
 * in Spark's job descriptions, and in progress lines. One instance spans the job's retries.
 */
final class Watch implements AutoCloseable {
  private static final Duration PROGRESS = Duration.ofSeconds(15);

  private final SparkSession spark;
  private final String name;
  private final String path;
  private final HoodieStorage storage;
  private final Consumer<String> progress;
  private final Counters counters;
  private final ScheduledExecutorService clock =
      Executors.newSingleThreadScheduledExecutor(Threads.daemons("giveway-watch"));
  private final AtomicLong lag = new AtomicLong();
  private final AtomicLong rows = new AtomicLong();
  private final AtomicLong rejects = new AtomicLong();
  private final AtomicLong lastCommit = new AtomicLong();
  private final StreamerHealth earlier;
  private final Future<?> ticks;
  private volatile String failure;
  private String state = StreamerHealth.RUNNING;
  private Optional<GuardedTable> reported = Optional.empty();
  private String step = "";
  private Instant began = Instant.MAX;
  private Instant statusTime = Instant.MIN;
  private boolean takenOver;

  Watch(SparkSession spark, String name, String path, Consumer<String> progress) {
    this.spark = spark;
    this.name = name;
    this.path = path;
    this.progress = progress;
    this.storage =
        HoodieStorageUtils.getStorage(path, Sessions.context(spark, path).getStorageConf());
    this.earlier =
        StreamerHealth.read(storage, path)
            .orElse(new StreamerHealth(name, StreamerHealth.STOPPED, 0, 0, 0, 0, 0, ""));
    this.failure = earlier.failure();
    lag.set(earlier.lag());
    lastCommit.set(earlier.lastCommitMs());
    this.counters =
        new Counters(
            name,
            Map.of(
                "lag",
                lag::get,
                "rows",
                rows::get,
                "rejects",
                rejects::get,
                "lastCommitMs",
                lastCommit::get,
                "failed",
                () -> failure.isEmpty() ? 0 : 1));
    this.ticks =
        clock.scheduleWithFixedDelay(
            this::tick, PROGRESS.toSeconds(), PROGRESS.toSeconds(), TimeUnit.SECONDS);
  }

  String name() {
    return name;
  }

  Counters counters() {
    return counters;
  }

  /** Called once the job has claimed its table, if that exists, so no earlier run can commit. */
  synchronized void started(Optional<GuardedTable> table) {
    reported = table;
    writeStatus();
  }

  /** Starts a step, and names it in the description of the calling thread's Spark jobs. */
  synchronized void step(String next) {
    began = step.isEmpty() ? Instant.now() : began;
    step = next;
    spark.sparkContext().setJobDescription(name + ": " + next);
  }

  void fetched(SourceBatch batch) {
    lag.set(batch.size() + batch.lag());
  }

  synchronized void committed(long written, long rejected, long left) {
    rows.addAndGet(written);
    rejects.addAndGet(rejected);
    lastCommit.set(System.currentTimeMillis());
    lag.set(left);
    failure = "";
    writeStatus();
  }

  synchronized void batchEnded(boolean hadInput) {
    step = "";
    if (!hadInput && (lag.getAndSet(0) > 0 || !failure.isEmpty())) {
      failure = "";
      writeStatus();
    }
  }

  /** Records a failure. If another job has taken over, leaves the status file to that job. */
  synchronized void failed(Throwable cause) {
    step = "";
    takenOver = Failures.find(cause, TakenOverException.class).isPresent();
    String message =
        Launch.userError(cause)
            .map(Throwable::getMessage)
            .orElseGet(() -> Failures.describe(cause));
    failure = StringUtils.abbreviate(message, 2000);
    writeStatus();
    reported.ifPresent(counters::reportTo);
  }

  boolean hasCommittedSince(Instant time) {
    return lastCommit.get() >= time.toEpochMilli();
  }

  @Override
  public synchronized void close() {
    ticks.cancel(false);
    clock.shutdown();
    state = StreamerHealth.STOPPED;
    writeStatus();
    counters.close();
    spark.sparkContext().setLocalProperty("spark.job.description", null);
  }

  private synchronized void tick() {
    Duration running = Duration.between(step.isEmpty() ? Instant.now() : began, Instant.now());
    if (running.compareTo(PROGRESS) >= 0) {
      progress.accept(
          "batch running for %d s: %s; lag %d%s"
              .formatted(
                  running.toSeconds(),
                  step,
                  lag.get(),
                  SparkInternals.progress(spark, List.of(name + ": ", path + ": "))));
    }
    if (!clock.isShutdown() && statusTime.isBefore(Instant.now().minus(StreamerHealth.HEARTBEAT))) {
      writeStatus();
    }
  }

  /** Writes nothing until the table exists: Hudi would treat the folder as a broken table. */
  private void writeStatus() {
    try {
      if (!takenOver && new TableProperties(path, Sessions.hadoop(spark)).read().isPresent()) {
        statusTime = Instant.now();
        new StreamerHealth(
                name,
                failure.isEmpty() ? state : StreamerHealth.FAILED,
                lag.get(),
                earlier.rows() + rows.get(),
                earlier.rejects() + rejects.get(),
                lastCommit.get(),
                statusTime.toEpochMilli(),
                failure)
            .write(storage, path);
      }
    } catch (HoodieIOException e) {
      LoggerFactory.getLogger(Watch.class)
          .warn("Cannot write the streamer's status file in {}", path, e);
    }
  }
}
