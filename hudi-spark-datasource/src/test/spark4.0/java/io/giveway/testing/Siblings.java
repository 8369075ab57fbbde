package io.giveway.testing;

import io.giveway.table.internal.shim.ScalaCollections;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.Option;

/** Makes a session with other extensions than those of its Spark context. */
final class Siblings {
  private Siblings() {}

  static SparkSession of(SparkSession shared, SparkSessionExtensions extensions) {
    return new org.apache.spark.sql.classic.SparkSession(
        shared.sparkContext(),
        Option.apply(shared.sharedState()),
        Option.empty(),
        extensions,
        ScalaCollections.immutable(
            ScalaCollections.map(
                ((org.apache.spark.sql.classic.SparkSession) shared).initialSessionOptions())),
        ScalaCollections.immutable(Map.of()));
  }
}
