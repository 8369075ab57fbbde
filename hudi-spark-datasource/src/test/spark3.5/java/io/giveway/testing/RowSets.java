package io.giveway.testing;

import com.holdenkarau.spark.testing.JavaRDDComparisons;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Compares rows as multisets in Spark, for tables that are too large to collect. */
public final class RowSets {
  private RowSets() {}

  /** Describes a row that one side has more often than the other, if there is one. */
  public static Optional<String> difference(Dataset<Row> expected, Dataset<Row> found) {
    return ScalaCollections.optional(
            JavaRDDComparisons.compareRDD(expected.javaRDD(), found.javaRDD()))
        .map(Object::toString);
  }
}
