package io.giveway.spark.internal.tablesink;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.exactlyonce.TwoPhaseCommit;
import io.giveway.spark.internal.ingest.Ingestion;
import io.giveway.spark.internal.partition.EventTimes;
import io.giveway.spark.internal.partition.InputState;
import io.giveway.spark.internal.partition.PartitionCommit;
import io.giveway.spark.internal.query.QuerySink;
import io.giveway.spark.internal.query.StockMarks;
import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.shim.Frames;
import io.giveway.spark.internal.shim.QueryRun;
import io.giveway.spark.internal.write.TableWriter;
import io.giveway.spark.internal.write.WriterState;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a query into a table. With or without exactly-once, it first commits or rolls back the
 * batches that an earlier run left pending.
 */
final class TableRun implements QuerySink.Run {
  private static final Logger LOG = LoggerFactory.getLogger(TableRun.class);

  private final TableSetup setup;
  private final QueryRun query;
  private final Ingestion ingestion;
  private final TwoPhaseCommit twoPhase;
  private boolean firstBatch = true;

  TableRun(SparkSession spark, TableWriter.Destination to, QueryRun query, Counters counters) {
    this.setup = to.setup();
    this.query = query;
    this.ingestion =
        new Ingestion(spark, to, new WriterState(query.id()), query::isAborted, counters);
    this.twoPhase = new TwoPhaseCommit(spark, ingestion, setup.settings(), query);
  }

  @Override
  public void write(long batch, Dataset<Row> rows) {
    twoPhase.settle(batch - 1, () -> Duration.ZERO);
    // Stock Hudi's batch id names no query. It can be this query's only if Giveway did not write
    // the previous batch.
    boolean mayBeStocks =
        firstBatch && (ingestion.state().isEmpty() || ingestion.lastBatch() < batch - 1);
    firstBatch = false;
    if (batch <= ingestion.lastBatch()
        || (mayBeStocks && isStocks(batch))) { // guard: replayed-batch
      LOG.info("Batch {} is already in {}, and is skipped", batch, setup.path());
      return;
    }
    if (setup.settings().get(StreamOptions.SEMANTICS).equals(StreamOptions.EXACTLY_ONCE)) {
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
    ingestion.finish(InputState.ENDED);
  }

  /** Finishes a publish that {@code stop()} interrupted. Spark does not interrupt this call. */
  @Override
  public void close() {
    try (ingestion) {
      if (!query.hasFailed()) {
        settle();
      }
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      LOG.warn(
          "The last batch of {} is not published yet; it is published when the query restarts",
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
        .filter(table -> new StockMarks(table, query.checkpoint()).isCommitted(batch))
        .isPresent();
  }
}
