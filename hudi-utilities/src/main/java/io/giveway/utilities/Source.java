package io.giveway.utilities;

import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Your own source for {@link HoodieStreamer}. Name the class in {@code --source-class}; it needs a
 * public constructor without parameters. One instance serves a whole run, on the driver.
 */
@FunctionalInterface
public interface Source {
  /**
   * Rows, and the position just after them.
   *
   * @param rows they may be computed more than once, and must be the same each time
   * @param checkpoint stored in the commit of the rows, so keep secrets out of it
   */
  record Batch(Dataset<Row> rows, String checkpoint) {}

  /**
   * The next rows, or empty if there are none at present.
   *
   * @param options those of {@code --props} and {@code --hoodie-conf}
   * @param checkpoint that of the latest committed batch; empty before the first
   * @param limit the value of {@code --source-limit}, in a unit of your choice
   */
  Optional<Batch> fetch(
      SparkSession spark, Map<String, String> options, Optional<String> checkpoint, long limit)
      throws Exception;
}
