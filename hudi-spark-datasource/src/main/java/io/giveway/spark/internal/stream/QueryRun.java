package io.giveway.spark.internal.stream;

import java.util.Objects;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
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

  /** The same in every run from one checkpoint. */
  String id() {
    return execution.id().toString();
  }

  /** Whether the query's thread calls this from the last trigger of an {@code AvailableNow} run. */
  boolean isOutOfInput() {
    return Thread.currentThread().equals(execution.queryExecutionThread())
        && execution.trigger().equals(Trigger.AvailableNow())
        && !execution.status().isDataAvailable();
  }

  /** Whether the query was stopped, has failed, or is past the last trigger of such a run. */
  boolean isAborted() {
    return !execution.isActive() || execution.exception().isDefined();
  }

  void atEnd(Runnable action) {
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
