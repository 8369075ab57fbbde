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
   * Returns the transformed rows. The streamer may call this more than once for a batch.
   *
   * @param options the options from {@code --props} and {@code --hoodie-conf}
   */
  Dataset<Row> apply(Dataset<Row> rows, Map<String, String> options);
}
