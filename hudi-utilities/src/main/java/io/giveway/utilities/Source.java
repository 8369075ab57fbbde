package io.giveway.utilities;

import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Your own source for {@link HoodieStreamer}. Name the class in {@code --source-class}; it needs a
 * public constructor without parameters. The streamer creates one instance per run, on the driver.
 */
@FunctionalInterface
public interface Source {
  /**
   * A batch of rows, and the source's position after those rows.
   *
   * @param rows may be computed more than once, and must give the same result each time
   * @param checkpoint is stored in the commit that writes the rows, so keep secrets out of it
   */
  record Batch(Dataset<Row> rows, String checkpoint) {}

  /**
   * Returns the next batch, or empty if there is no new input at present.
   *
   * @param options the options from {@code --props} and {@code --hoodie-conf}
   * @param checkpoint the checkpoint of the latest committed batch; empty before the first commit
   * @param limit the value of {@code --source-limit}, in a unit of your choice
   */
  Optional<Batch> fetch(
      SparkSession spark, Map<String, String> options, Optional<String> checkpoint, long limit)
      throws Exception;
}
