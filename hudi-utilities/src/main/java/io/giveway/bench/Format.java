package io.giveway.bench;

import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;

/** One contender's table, as a trial drives it. */
interface Format {
  /** The commits between two rounds of clustering. */
  int CLUSTER_EVERY = 4;

  Map<String, String> sparkConf();

  void load(SparkSession spark, Dataset<Row> rows);

  StreamingQuery start(SparkSession spark, DataStreamWriter<Row> stream) throws TimeoutException;

  /** Waits, with the query idle, until clustering has done all that it is going to do. */
  void awaitQuiet(SparkSession spark) throws InterruptedException, ExecutionException;

  Dataset<Row> read(SparkSession spark);

  long files(SparkSession spark);

  long failedWrites(SparkSession spark);
}
