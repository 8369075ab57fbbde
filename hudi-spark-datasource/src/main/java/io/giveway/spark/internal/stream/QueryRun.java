package io.giveway.spark.internal.stream;

import io.giveway.clustering.internal.Scala;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.execution.streaming.ProcessingTimeTrigger;
import org.apache.spark.sql.execution.streaming.QueryExecutionThread;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.execution.streaming.StreamExecution;
import org.apache.spark.sql.streaming.Trigger;
import org.jspecify.annotations.Nullable;

/**
 * The running query, as a sink may not see it. Spark tells a sink nothing when the query ends, and
 * tells listeners too late for {@code stop()} to wait. It does stop each source, on the query's
 * thread and shielded from interrupts, so the sink joins them as a source that never has data.
 */
final class QueryRun {
  private final StreamExecution execution;

  private long batchBegan;

  private QueryRun(StreamExecution execution) {
    this.execution = execution;
  }

  /** The query whose thread calls this. */
  static QueryRun current(SparkSession spark) {
    String id = spark.sparkContext().getLocalProperty(StreamExecution.QUERY_ID_KEY());
    return new QueryRun(
        Objects.requireNonNull(
            spark.sharedState().activeStreamingQueries().get(UUID.fromString(id)), id));
  }

  /** Whether the calling thread is that of the query which has this sink. */
  static boolean isThreadOf(SparkSession spark, Sink sink) {
    return Thread.currentThread() instanceof QueryExecutionThread
        && current(spark).execution.sink().equals(sink);
  }

  Object sink() {
    return execution.sink();
  }

  /** The query's name, or else its id. */
  String name() {
    return Objects.requireNonNullElse(execution.name(), id());
  }

  LogicalPlan plan() {
    return execution.analyzedPlan();
  }

  CheckpointFolder checkpoint() {
    Path root = new Path(execution.resolvedCheckpointRoot());
    return new CheckpointFolder(
        HadoopFSUtils.getFs(root, execution.sparkSession().sessionState().newHadoopConf()), root);
  }

  /** The latest batch whose checkpoint is complete, or -1. Spark purges older ones, never that. */
  long completedBatch() {
    return Scala.optional(execution.commitLog().getLatestBatchId())
        .map(Long.class::cast)
        .orElse(-1L);
  }

  void batchBegins() {
    batchBegan = System.currentTimeMillis();
  }

  /** How long it is until the trigger after that of the latest batch. */
  Duration untilNextTrigger() {
    long interval =
        execution.trigger() instanceof ProcessingTimeTrigger every ? every.intervalMs() : 0;
    long next = interval == 0 ? 0 : (batchBegan / interval + 1) * interval;
    return Duration.ofMillis(Math.max(0, next - System.currentTimeMillis()));
  }

  /** Whether the present trigger has found no input. */
  boolean isIdle() {
    return !execution.status().isDataAvailable();
  }

  boolean hasFailed() {
    return execution.exception().isDefined();
  }

  /** The same in every run from one checkpoint. */
  String id() {
    return execution.id().toString();
  }

  /** Whether the present trigger is the last of a run that ends with its input. */
  boolean isOutOfInput() {
    return execution.trigger() instanceof org.apache.spark.sql.execution.streaming.OneTimeTrigger$
        || (execution.trigger().equals(Trigger.AvailableNow()) && isIdle());
  }

  /** Whether the query was stopped, has failed, or is past the last trigger of such a run. */
  boolean isAborted() {
    return !execution.isActive() || hasFailed();
  }

  void atEnd(Runnable action) {
    Objects.requireNonNull(execution.logicalPlan()); // Its first use sets the sources.
    execution.uniqueSources_$eq(
        execution.uniqueSources().updated(new EndHook(action), ReadLimit.allAvailable()));
  }

  private record EndHook(Runnable action) implements MicroBatchStream {
    @Override
    public @Nullable Offset latestOffset() {
      return null;
    }

    @Override
    public void stop() {
      action.run();
    }

    @Override
    public Offset initialOffset() {
      throw hasNoData();
    }

    @Override
    public Offset deserializeOffset(String json) {
      throw hasNoData();
    }

    @Override
    public void commit(Offset end) {
      throw hasNoData();
    }

    @Override
    public InputPartition[] planInputPartitions(Offset start, Offset end) {
      throw hasNoData();
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      throw hasNoData();
    }

    private static UnsupportedOperationException hasNoData() {
      return new UnsupportedOperationException("Spark asks this only of a source with an offset");
    }
  }
}
