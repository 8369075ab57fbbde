package io.giveway.spark.internal.shim;

import io.giveway.table.internal.shim.ScalaCollections;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.execution.streaming.Offset;
import org.apache.spark.sql.execution.streaming.ProcessingTimeTrigger;
import org.apache.spark.sql.execution.streaming.QueryExecutionThread;
import org.apache.spark.sql.execution.streaming.Source;
import org.apache.spark.sql.execution.streaming.StreamExecution;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;

/**
 * The running query, which Spark does not show to a sink. Listeners learn of its end too late for
 * {@code stop()} to wait for them. Spark stops sources on the query's thread, safe from interrupts,
 * so {@link #atEnd} registers its action as a source that never has data.
 */
public final class QueryRun {
  private final StreamExecution execution;

  private long batchBegan;

  private QueryRun(StreamExecution execution) {
    this.execution = execution;
  }

  /** Returns the query that runs on the calling thread, if any. */
  public static Optional<QueryRun> ofThisThread(SparkSession spark) {
    return Optional.ofNullable(
            spark.sparkContext().getLocalProperty(StreamExecution.QUERY_ID_KEY()))
        .filter(id -> Thread.currentThread() instanceof QueryExecutionThread)
        .map(id -> spark.sharedState().activeStreamingQueries().get(UUID.fromString(id)))
        .map(QueryRun::new);
  }

  public Object sink() {
    return execution.sink();
  }

  /** Returns the query's name, or its id if it has none. */
  public String name() {
    return Objects.requireNonNullElse(execution.name(), id());
  }

  public LogicalPlan plan() {
    return execution.analyzedPlan();
  }

  public StructType schema() {
    return plan().schema();
  }

  public Path checkpoint() {
    return new Path(execution.resolvedCheckpointRoot());
  }

  public FileSystem checkpointFs() {
    return HadoopFSUtils.getFs(
        checkpoint(), execution.sparkSession().sessionState().newHadoopConf());
  }

  /** Returns the last batch with a complete checkpoint, or -1. Spark never purges that entry. */
  public long completedBatch() {
    return ScalaCollections.optional(execution.commitLog().getLatestBatchId())
        .map(Long.class::cast)
        .orElse(-1L);
  }

  /** See {@link LocalCheckpoint}. */
  public void speedUpCheckpoint() {
    Objects.requireNonNull(execution.logicalPlan()); // Its first use sets the sources.
    LocalCheckpoint.avoidProcesses(execution);
  }

  public void batchBegins() {
    batchBegan = System.currentTimeMillis();
  }

  /** Returns the time left until the trigger that follows the latest batch. */
  public Duration untilNextTrigger() {
    long interval =
        execution.trigger() instanceof ProcessingTimeTrigger every ? every.intervalMs() : 0;
    long next = interval == 0 ? 0 : (batchBegan / interval + 1) * interval;
    return Duration.ofMillis(Math.max(0, next - System.currentTimeMillis()));
  }

  /** Whether the current trigger has found no input. */
  public boolean isIdle() {
    return !execution.status().isDataAvailable();
  }

  public boolean hasFailed() {
    return execution.exception().isDefined();
  }

  /** Returns the query's id, which is the same in every run from one checkpoint. */
  public String id() {
    return execution.id().toString();
  }

  /** Whether the current trigger is the last one of a Once or AvailableNow query. */
  public boolean isOutOfInput() {
    return execution.trigger() instanceof org.apache.spark.sql.execution.streaming.OneTimeTrigger$
        || (execution.trigger().equals(Trigger.AvailableNow()) && isIdle());
  }

  /** Whether the query was stopped, has failed, or is past its last trigger. */
  public boolean isAborted() {
    return !execution.isActive() || hasFailed();
  }

  public void atEnd(Runnable action) {
    Objects.requireNonNull(execution.logicalPlan()); // Its first use sets the sources.
    execution.uniqueSources_$eq(
        ScalaCollections.plus(
            execution.uniqueSources(), Map.of(new EndHook(action), ReadLimit.allAvailable())));
  }

  private record EndHook(Runnable action) implements Source {
    @Override
    public StructType schema() {
      return new StructType();
    }

    @Override
    public scala.Option<Offset> getOffset() {
      return scala.Option.empty();
    }

    @Override
    public Dataset<Row> getBatch(scala.Option<Offset> start, Offset end) {
      throw new UnsupportedOperationException("Spark asks this only of a source with an offset");
    }

    @Override
    public void stop() {
      action.run();
    }
  }
}
