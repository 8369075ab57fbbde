package io.giveway.spark.internal.stream;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.ingest.Ingestion;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.spark.internal.partition.PartitionCommit;
import io.giveway.spark.internal.partition.Tracker;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.session.Frames;
import io.giveway.spark.internal.write.TableWriter;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a query into a table, in either semantics. Both restore what an earlier run staged.
 */
final class TableRun implements QuerySink.Run {
  private static final Logger LOG = LoggerFactory.getLogger(TableRun.class);

  private final TableSetup setup;
  private final QueryRun query;
  private final Ingestion ingestion;
  private final TwoPhase twoPhase;
  private boolean firstBatch = true;

  TableRun(SparkSession spark, TableWriter.Destination to, QueryRun query, Counters counters) {
    this.setup = to.setup();
    this.query = query;
    this.ingestion = new Ingestion(spark, to, query.id(), query::isAborted, counters);
    this.twoPhase = new TwoPhase(spark, ingestion, setup.settings(), query.checkpoint());
  }

  @Override
  public void write(long batch, Dataset<Row> rows) {
    twoPhase.settle(batch - 1, () -> Duration.ZERO);
    // The stock mark names no query, so it does not count against our own mark of the batch before.
    boolean mayBeStocks =
        firstBatch && (ingestion.state().isEmpty() || ingestion.lastBatch() < batch - 1);
    firstBatch = false;
    if (batch <= ingestion.lastBatch()
        || (mayBeStocks && isStocks(batch))) { // guard: replayed-batch
      LOG.info("Batch {} is already in {}, and is skipped", batch, setup.path());
      return;
    }
    ingestion.beforeBatch();
    if (setup.settings().get(Options.SEMANTICS).equals(Options.EXACTLY_ONCE)) {
      twoPhase.stage(batch, rows);
      return;
    }
    if (PartitionCommit.isOn(setup.settings())) {
      Frames.computedOnce(rows, once -> commit(batch, once, EventTimes.of(once, setup.settings())));
    } else {
      commit(batch, rows, EventTimes.NONE);
    }
    ingestion.afterCommit(query.untilNextTrigger());
  }

  @Override
  public void settle() {
    if (!twoPhase.isSettled()) {
      twoPhase.settle(query.completedBatch(), query::untilNextTrigger);
    }
  }

  @Override
  public void idle() {
    ingestion.whenIdle();
  }

  @Override
  public void finish() {
    ingestion.finish(Tracker.Input.ENDED);
  }

  /** A publish that {@code stop()} cut short is finished here, where no interrupt reaches. */
  @Override
  public void close() {
    try (ingestion) {
      if (!query.hasFailed()) {
        settle();
      }
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      LOG.warn(
          "The last batch of {} is not published yet; the query's next start does that",
          setup.path(),
          e);
    }
  }

  private void commit(long batch, Dataset<Row> rows, EventTimes times) {
    ingestion.writer().write(ingestion.batch(batch, () -> rows, times, UnaryOperator.identity()));
  }

  private boolean isStocks(long batch) {
    return ingestion
        .writer()
        .table()
        .filter(table -> new StockMarks(table, query.checkpoint().path()).isCommitted(batch))
        .isPresent();
  }
}
