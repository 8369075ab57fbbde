package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.ingest.StreamerHealth;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.table.TakenOverException;
import io.giveway.table.internal.util.Failures;
import io.giveway.table.internal.util.Threads;
import io.giveway.utilities.internal.rows.BadInputException;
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
 * Shows how a table's job fares: in the metrics, in the note that {@code status} reads, in the
 * descriptions of Spark's jobs, and in lines of progress. It outlasts the job's failures.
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
  private Instant noted = Instant.MIN;
  private boolean replaced;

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

  /** The job has its table, if that exists, and no earlier run can commit to it. */
  synchronized void started(Optional<GuardedTable> table) {
    reported = table;
    note();
  }

  /** Describes the calling thread's Spark jobs from now on. */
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
    note();
  }

  /** The round has ended, with a commit or without input. */
  synchronized void rested(boolean hadInput) {
    step = "";
    if (!hadInput && (lag.getAndSet(0) > 0 || !failure.isEmpty())) {
      failure = "";
      note();
    }
  }

  /** A job that another has replaced leaves the note to that one. */
  synchronized void failed(Throwable cause) {
    step = "";
    replaced = Failures.find(cause, TakenOverException.class).isPresent();
    failure =
        StringUtils.abbreviate(
            Failures.find(cause, BadInputException.class)
                .map(Throwable::getMessage)
                .or(() -> Failures.find(cause, GivewayException.class).map(Throwable::getMessage))
                .orElseGet(() -> Failures.describe(cause)),
            2000);
    note();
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
    note();
    counters.close();
    spark.sparkContext().setLocalProperty("spark.job.description", null);
  }

  private synchronized void tick() {
    Duration running = Duration.between(step.isEmpty() ? Instant.now() : began, Instant.now());
    if (running.compareTo(PROGRESS) >= 0) {
      progress.accept(
          "round running for %d s: %s; lag %d%s"
              .formatted(
                  running.toSeconds(),
                  step,
                  lag.get(),
                  SparkInternals.progress(spark, List.of(name + ": ", path + ": "))));
    }
    if (!clock.isShutdown() && noted.isBefore(Instant.now().minus(StreamerHealth.HEARTBEAT))) {
      note();
    }
  }

  /** A folder that is no table yet gets none: Hudi would take it for a broken one. */
  private void note() {
    try {
      if (!replaced && new TableProperties(path, Sessions.hadoop(spark)).read().isPresent()) {
        noted = Instant.now();
        new StreamerHealth(
                name,
                failure.isEmpty() ? state : StreamerHealth.FAILED,
                lag.get(),
                earlier.rows() + rows.get(),
                earlier.rejects() + rejects.get(),
                lastCommit.get(),
                noted.toEpochMilli(),
                failure)
            .write(storage, path);
      }
    } catch (HoodieIOException e) {
      LoggerFactory.getLogger(Watch.class)
          .warn("Cannot note in {} how its streamer fares", path, e);
    }
  }
}
