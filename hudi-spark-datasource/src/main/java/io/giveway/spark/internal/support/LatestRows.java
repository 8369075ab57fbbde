package io.giveway.spark.internal.support;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.functions;

/** Keeps one row of each key. */
public final class LatestRows {
  private static final String POSITION = "_giveway_position";
  private static final String RANK = "_giveway_rank";

  private LatestRows() {}

  /** Keeps the row with the greatest ordering values. In a tie, the last row wins. */
  public static Dataset<Row> of(Dataset<Row> rows, List<String> key, List<String> ordering) {
    WindowSpec ofKey =
        Window.partitionBy(key.stream().map(ColumnTypes::column).toArray(Column[]::new))
            .orderBy(
                Stream.concat(ordering.stream(), Stream.of(POSITION))
                    .map(name -> ColumnTypes.column(name).desc())
                    .toArray(Column[]::new));
    return rows.withColumn(POSITION, functions.monotonically_increasing_id())
        .withColumn(RANK, functions.row_number().over(ofKey))
        .where(RANK + " = 1")
        .drop(POSITION, RANK);
  }
}
