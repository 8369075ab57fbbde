package io.giveway.spark.internal.stream;

import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.streaming.QueryExecutionThread;
import org.apache.spark.sql.streaming.StreamingQueryListener;

/**
 * Publishes what an earlier run staged before the query's first trigger, at whose end it would be
 * too late for {@code processAllAvailable()}. Spark reports a start on the query's own thread.
 */
final class EarlyRestore extends StreamingQueryListener {
  private final SparkSession spark;

  private EarlyRestore(SparkSession spark) {
    this.spark = spark;
  }

  static synchronized void install(SparkSession spark) {
    if (Stream.of(spark.streams().listListeners()).noneMatch(EarlyRestore.class::isInstance)) {
      spark.streams().addListener(new EarlyRestore(spark));
    }
  }

  @Override
  public void onQueryStarted(StreamingQueryListener.QueryStartedEvent event) {
    if (Thread.currentThread() instanceof QueryExecutionThread) {
      QueryRun query = QueryRun.current(spark);
      if (query.sink() instanceof GivewaySink sink
          && !query.checkpoint().child(TwoPhase.FOLDER).names().isEmpty()) {
        sink.restore();
      }
    }
  }

  @Override
  public void onQueryProgress(StreamingQueryListener.QueryProgressEvent event) {}

  @Override
  public void onQueryTerminated(StreamingQueryListener.QueryTerminatedEvent event) {}
}
