package io.giveway.utilities;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Your own step between {@link HoodieStreamer}'s source and its table. Name the class in {@code
 * --transformer-class}; it needs a public constructor without parameters.
 */
@FunctionalInterface
public interface Transformer {
  /**
   * The rows to write in place of these. It may be called more than once for a round.
   *
   * @param options those of {@code --props} and {@code --hoodie-conf}
   */
  Dataset<Row> apply(Dataset<Row> rows, Map<String, String> options);
}
