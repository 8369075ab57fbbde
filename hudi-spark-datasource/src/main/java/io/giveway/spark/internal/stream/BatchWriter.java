package io.giveway.spark.internal.stream;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Failures;
import io.giveway.clustering.internal.Scala;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.write.GuardedWrite;
import io.giveway.clustering.internal.write.WriteAttempt;
import io.giveway.spark.internal.session.SaveModes;
import io.giveway.spark.internal.session.Sessions;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hudi.HoodieSparkSqlWriter;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.streaming.OutputMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a query's micro-batches, each at most once, with the stock sink's retries. */
final class BatchWriter {
  private static final Logger LOG = LoggerFactory.getLogger(BatchWriter.class);

  private final SparkSession spark;
  private final HoodieEngineContext context;
  private final TableSetup setup;
  private final Map<String, String> options;
  private final SaveMode mode;
  private final QueryRun query;
  private final BatchMarks marks;
  private final Counters counters;
  private boolean firstBatch = true;
  private int failuresAfterCommit;

  BatchWriter(
      SparkSession spark,
      TableSetup setup,
      Map<String, String> options,
      WriteToStream stream,
      QueryRun query,
      Counters counters) {
    this.spark = spark;
    this.context = Sessions.context(spark);
    this.setup = setup;
    this.options = options;
    this.mode =
        stream.outputMode().equals(OutputMode.Complete()) ? SaveMode.Overwrite : SaveMode.Append;
    this.query = query;
    this.marks = new BatchMarks(context, setup, query.id(), stream.resolvedCheckpointLocation());
    this.counters = counters;
  }

  void write(long batch, Dataset<Row> rows) {
    boolean mayBeReplay = firstBatch;
    firstBatch = false;
    if (mayBeReplay && marks.isCommitted(batch)) { // guard: replayed-batch
      LOG.info("Batch {} is already in {}, and is skipped", batch, setup.path());
      return;
    }
    Duration pause = setup.settings().get(Options.RETRY_INTERVAL);
    for (int tries = 1; ; tries++) {
      try {
        commit(batch, rows, tries);
        failuresAfterCommit = 0;
        return;
      } catch (Exception e) { // Spark throws checked exceptions without declaring them.
        if (query.isAborted() || Failures.find(e, GivewayException.class).isPresent()) {
          throw e;
        }
        if (marks.isCommitted(batch)) { // guard: retried-batch
          tolerate(batch, e);
          return;
        }
        if (setup.settings().get(Options.IGNORE_FAILED_BATCH)) {
          LOG.error(
              "Batch {} failed, and is dropped as {} asks",
              batch,
              Options.IGNORE_FAILED_BATCH.key(),
              e);
          return;
        }
        if (tries >= setup.settings().get(Options.RETRIES)) {
          throw e;
        }
        LOG.warn("Batch {} failed, and is tried again in {} ms", batch, pause.toMillis(), e);
        sleep(pause);
        pause = pause.multipliedBy(2);
      }
    }
  }

  private void commit(long batch, Dataset<Row> rows, int tries) {
    GuardedWrite write =
        new GuardedWrite(
            context,
            setup,
            metadata -> {
              // On a remote store, the commit of an earlier try can take effect after it has
              // thrown.
              if (tries > 1 && marks.isCommitted(batch)) {
                throw new HoodieException("An earlier try has committed batch " + batch);
              }
              metadata.addMetadata(BatchMarks.KEY, marks.of(batch));
            });
    if (!SaveModes.run(write, setup, mode, attempt -> callHudi(batch, rows, attempt))
        .orElse(true)) {
      throw new HoodieException(
          "Hudi could not write some rows of batch %d; its log has their errors.".formatted(batch));
    }
  }

  private boolean callHudi(long batch, Dataset<Row> rows, WriteAttempt attempt) {
    if (attempt.isRerun()) {
      counters.add(Counters.Counter.WRITES_RUN_AGAIN);
    }
    Map<String, String> all = new HashMap<>(options);
    all.putIfAbsent(HoodieWriteConfig.EMBEDDED_TIMELINE_SERVER_ENABLE.key(), "false");
    all.put(HoodieWriteConfig.MARKERS_TYPE.key(), "DIRECT");
    all.put(HoodieSparkSqlWriter.SPARK_STREAMING_BATCH_ID(), Long.toString(batch));
    all.putAll(attempt.options());
    // Streaming, so no inline compaction by default; but without Hudi's async services.
    HoodieSparkSqlWriter.StreamingWriteParams streaming =
        new HoodieSparkSqlWriter.StreamingWriteParams(
            scala.Option.empty(), scala.Option.empty(), scala.Option.empty(), scala.Option.empty());
    return (Boolean)
        HoodieSparkSqlWriter.write(
                spark.sqlContext(),
                mode,
                Scala.immutable(all),
                rows,
                scala.Option.apply(streaming),
                scala.Option.empty(),
                scala.Option.empty())
            ._1();
  }

  /** The next batch repeats cleaning and metastore sync, so it is the retry. */
  private void tolerate(long batch, Exception failure) {
    if (++failuresAfterCommit >= setup.settings().get(Options.RETRIES)) {
      throw new HoodieException(
          "Batch %d is committed, but a step after the commit, such as cleaning or metastore sync, has failed %d times in a row: %s. Fix that and restart the query; the batch is not written again."
              .formatted(batch, failuresAfterCommit, Failures.describe(failure)),
          failure);
    }
    LOG.warn("Batch {} is committed, but a step after the commit failed", batch, failure);
  }

  private static void sleep(Duration pause) {
    try {
      TimeUnit.MILLISECONDS.sleep(pause.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new HoodieException("Interrupted before a batch's next try", e);
    }
  }
}
