package io.giveway.bench;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;

/** One contender's table, as a trial drives it. */
interface BenchTable {
  /** The number of commits between two rounds of clustering. */
  int CLUSTER_EVERY = 4;

  Map<String, String> sparkConf();

  void load(SparkSession spark, Dataset<Row> rows);

  StreamingQuery start(SparkSession spark, DataStreamWriter<Row> stream) throws TimeoutException;

  /** Clusters a small separate table, to warm up the JVM for {@link #cluster}. */
  void rehearseClustering(SparkSession spark, Dataset<Row> rows);

  /** Rewrites all small files into sorted ones, and commits. */
  void cluster(SparkSession spark);

  /** Waits, with the query idle, until clustering has done all that it is going to do. */
  void awaitQuiet(SparkSession spark) throws InterruptedException, ExecutionException;

  /** Starts any background job, before the measurement begins. */
  default void prepare() throws IOException {}

  /** Stops the stream and any background job. */
  default void stop(SparkSession spark) throws TimeoutException, InterruptedException {
    for (StreamingQuery query : spark.streams().active()) {
      query.stop();
    }
  }

  Dataset<Row> read(SparkSession spark);

  long files(SparkSession spark);

  long failedWrites(SparkSession spark);
}
