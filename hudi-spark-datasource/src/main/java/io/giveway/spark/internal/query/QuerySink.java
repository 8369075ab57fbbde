package io.giveway.spark.internal.query;

import io.giveway.spark.internal.service.Counters;
import io.giveway.spark.internal.shim.QueryRun;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.streaming.ReportsSinkMetrics;
import org.apache.spark.sql.execution.streaming.Sink;
import org.jspecify.annotations.Nullable;

/**
 * A sink that follows its query's whole life cycle, although Spark only hands a sink batches. The
 * query's thread calls {@link #metrics} after each trigger's checkpoint, and {@link QueryRun}
 * reports the end of the query.
 */
public final class QuerySink implements Sink, ReportsSinkMetrics {
  /** One run of the query, from first trigger to end. All calls are on the query's thread. */
  public interface Run {
    void write(long batch, Dataset<Row> rows);

    /** Called after each trigger, with or without a batch. */
    void settle();

    /** Called after a trigger that found no input. */
    void idle();

    /** Called after the last trigger of a query that has run out of input. */
    void finish();

    /** Called when the query ends, for whatever reason. */
    void close();
  }

  private record Running(QueryRun query, Counters counters, Run run) {}

  private final SparkSession spark;
  private final String description;
  private final BiFunction<QueryRun, Counters, Run> start;
  private volatile @Nullable Running running;
  private @Nullable RuntimeException failedRestore;

  public QuerySink(
      SparkSession spark, String description, BiFunction<QueryRun, Counters, Run> start) {
    this.spark = spark;
    this.description = description;
    this.start = start;
  }

  @Override
  public String toString() {
    return description;
  }

  @Override
  public void addBatch(long batch, Dataset<Row> rows) {
    drive(
        now -> {
          now.query().batchBegins();
          now.run().write(batch, rows);
        });
  }

  @Override
  public Map<String, String> metrics() {
    if (QueryRun.ofThisThread(spark).filter(query -> query.sink().equals(this)).isPresent()) {
      drive(
          now -> {
            now.run().settle();
            if (now.query().isOutOfInput()) {
              now.run().finish();
            } else if (now.query().isIdle()) {
              now.run().idle();
            }
          });
    }
    Running now = running;
    return now == null ? Map.of() : now.counters().asMap();
  }

  /** Recovers before the first trigger. Spark would ignore a failure, so that trigger throws it. */
  public void restore() {
    try {
      drive(now -> now.run().settle());
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      failedRestore = e instanceof RuntimeException unchecked ? unchecked : new HoodieException(e);
    }
  }

  private void drive(Consumer<Running> step) {
    if (failedRestore != null) {
      throw failedRestore;
    }
    Running known = running;
    QueryRun query = known == null ? QueryRun.ofThisThread(spark).orElseThrow() : known.query();
    try {
      step.accept(running(query));
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      if (query.isAborted()) {
        // Hudi wraps the interrupt of stop(), and Spark would report that as a failure.
        throw new UncheckedIOException(new InterruptedIOException("The query was stopped"));
      }
      throw e;
    }
  }

  private Running running(QueryRun query) {
    Running now = running;
    if (now == null) {
      query.speedUpCheckpoint();
      Counters counters = new Counters(query.name());
      query.atEnd(counters::close);
      Run run = start.apply(query, counters);
      query.atEnd(run::close);
      now = new Running(query, counters, run);
      running = now;
    }
    return now;
  }
}
