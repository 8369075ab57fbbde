package io.giveway.spark.internal.tablesink;

import io.giveway.spark.internal.exactlyonce.TwoPhaseCommit;
import io.giveway.spark.internal.query.CheckpointFolder;
import io.giveway.spark.internal.query.QuerySink;
import io.giveway.spark.internal.shim.QueryRun;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryListener;

/**
 * Publishes an earlier run's staged batch when the query starts, an event that Spark reports on the
 * query's own thread. The end of the first trigger would be too late: {@code processAllAvailable()}
 * might already have returned.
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
    QueryRun.ofThisThread(spark)
        .ifPresent(
            query -> {
              if (query.sink() instanceof QuerySink sink
                  && !CheckpointFolder.of(query, TwoPhaseCommit.FOLDER).names().isEmpty()) {
                sink.restore();
              }
            });
  }

  @Override
  public void onQueryProgress(StreamingQueryListener.QueryProgressEvent event) {}

  @Override
  public void onQueryTerminated(StreamingQueryListener.QueryTerminatedEvent event) {}
}
