package io.giveway.testing;

import io.giveway.clustering.internal.config.ClassNames;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.CallSite;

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
      dropUnusedDefaults();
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
    SparkSession session = SparkSession.getDefaultSession().get();
    forgetOrigins(session.sparkContext().hadoopConfiguration());
    // Or else Spark takes a stack trace for each RDD, to name it on a page that is turned off.
    session.sparkContext().setCallSite(new CallSite("test", "test"));
    return session;
  }

  /**
   * Leaves the defaults of YARN, MapReduce and HDFS out of Hadoop's configurations. Sending their
   * thousand keys with every task is a fifth of the cost of a tiny write.
   */
  private static void dropUnusedDefaults() {
    // Each adds its files when it is first used.
    List.of(new JobConf(), new HdfsConfiguration(), new YarnConfiguration())
        .forEach(Configuration::clear);
    try {
      ((List<?>) FieldUtils.readStaticField(Configuration.class, "defaultResources", true))
          .removeIf(name -> !name.toString().startsWith("core-"));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Drops Hadoop's record of the file that each setting came from. It serves diagnostics only, and
   * Hadoop gzips it entry by entry for every task, which is a third of the cost of a tiny write.
   */
  public static void forgetOrigins(Configuration hadoop) {
    try {
      hadoop.size(); // Loads the settings.
      ((Map<?, ?>) FieldUtils.readField(hadoop, "updatingResource", true)).clear();
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
