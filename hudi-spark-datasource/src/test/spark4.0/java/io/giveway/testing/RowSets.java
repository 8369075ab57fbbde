package io.giveway.testing;

import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Compares rows as multisets in Spark. On Spark 3.5, spark-testing-base does it. */
public final class RowSets {
  private RowSets() {}

  /** Describes a row that one side has more often than the other, if there is one. */
  public static Optional<String> difference(Dataset<Row> expected, Dataset<Row> found) {
    return expected.exceptAll(found).union(found.exceptAll(expected)).takeAsList(1).stream()
        .findFirst()
        .map(Row::toString);
  }
}
