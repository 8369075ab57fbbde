package io.giveway.testing;

import io.giveway.clustering.internal.config.ClassNames;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;

/** The one Spark session that all tests of a JVM share. */
public final class TestSpark {
  private TestSpark() {}

  /** The settings for tiny tables on loopback. */
  public static SparkSession.Builder builder() {
    return SparkSession.builder()
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.default.parallelism", "2")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .config("spark.kryo.registrator", "org.apache.spark.HoodieSparkKryoRegistrar");
  }

  public static synchronized SparkSession session() {
    if (SparkSession.getDefaultSession().isEmpty()) {
      builder()
          .master("local[4]")
          .config(
              "spark.sql.warehouse.dir",
              Path.of("target", "warehouse-" + UUID.randomUUID()).toUri().toString())
          .config(
              "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.hudi.catalog.HoodieCatalog")
          .config("spark.sql.extensions", ClassNames.HUDI_EXTENSION + "," + ClassNames.EXTENSION)
          .getOrCreate();
    }
    return SparkSession.getDefaultSession().get();
  }
}
