package io.giveway.spark.internal.service;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.guard.Housekeeping;
import io.giveway.clustering.internal.guard.WriteAttempt;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TimelineServer;
import io.giveway.table.internal.shim.JobPriority;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.hudi.config.HoodieArchivalConfig;
import org.apache.hudi.config.HoodieCleanConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs {@link Housekeeping} every few commits of a stream, on a background thread. It runs between
 * two batches instead if the user has turned async cleaning or archiving off, and after a failure.
 */
public final class HousekeepingService {
  private static final Logger LOG = LoggerFactory.getLogger(HousekeepingService.class);

  private final String path;
  private final Housekeeping housekeeping;
  private final BackgroundWorker worker;
  private final BooleanSupplier aborted;
  private final boolean inline;
  private volatile boolean failed;
  private Map<String, String> options = Map.of();
  private int commitsSince;

  public HousekeepingService(SparkSession spark, TableSetup setup, BooleanSupplier aborted) {
    this.housekeeping = new Housekeeping(Sessions.context(spark, setup.path()), setup);
    this.path = setup.path();
    this.worker =
        new BackgroundWorker(
            spark, setup.path(), "giveway-housekeeping", JobPriority.CLUSTERING_POOL);
    this.aborted = aborted;
    this.inline =
        Stream.of(HoodieCleanConfig.ASYNC_CLEAN, HoodieArchivalConfig.ASYNC_ARCHIVE)
            .flatMap(
                option -> Stream.concat(Stream.of(option.key()), option.getAlternatives().stream()))
            .anyMatch(key -> setup.settings().is(key, "false"));
  }

  /** Runs or starts housekeeping, if due, after a warm commit. Throws if an inline run fails. */
  public void afterCommit(HoodieWriteConfig config) {
    boolean first = options.isEmpty();
    options = new HashMap<>(Settings.of(config.getProps()).asMap());
    options.remove(WriteAttempt.OPTION);
    int interval = Housekeeping.interval(config);
    commitsSince++;
    if (commitsSince >= 2 * interval) {
      worker.await(aborted); // Keeps housekeeping from falling ever further behind.
    }
    if (!worker.isIdle()) {
      return;
    }
    if (inline || failed) {
      commitsSince = 0;
      run(options);
    } else if (first || commitsSince >= interval) {
      start();
    }
  }

  /** Waits for running housekeeping. Call it before a write that may do its own cleaning. */
  public void awaitIdle() {
    worker.await(aborted);
  }

  /** Leaves the table as stock Hudi's writer would, once the stream is out of input. */
  public void finish() {
    awaitIdle();
    if (commitsSince > 0 && !aborted.getAsBoolean()) {
      start();
      awaitIdle();
    }
  }

  public void close() {
    worker.close();
  }

  private void start() {
    Map<String, String> now = options;
    commitsSince = 0;
    worker.start(
        () -> {
          try {
            run(now);
          } catch (Exception e) { // Spark throws checked exceptions without declaring them.
            LOG.warn(
                "{}: cleaning or archiving has failed, and is tried again after the next batch",
                path,
                e);
          }
        });
  }

  private void run(Map<String, String> given) {
    failed = true;
    housekeeping.run(TimelineServer.rebuild(given));
    failed = false;
  }
}
