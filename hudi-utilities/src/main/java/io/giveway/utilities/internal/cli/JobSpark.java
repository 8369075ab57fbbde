package io.giveway.utilities.internal.cli;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** The Spark session of a command. An existing session is reused, and is left running on close. */
public final class JobSpark implements AutoCloseable {
  private final boolean ownsSession = SparkSession.getDefaultSession().isEmpty();
  private final SparkSession spark;

  /** {@code flags} override the settings of {@code spark-submit}, which override the defaults. */
  public JobSpark(String name, Map<String, String> flags) {
    SparkConf conf = new SparkConf();
    flags.forEach(conf::set);
    if (!conf.contains("spark.master")) {
      conf.setMaster("local[*]").setIfMissing("spark.ui.enabled", "false");
    }
    if (conf.get("spark.master").startsWith("local")) {
      conf.setIfMissing("spark.driver.host", "127.0.0.1");
    }
    // Spark 3.5 would refuse dates before 1582. Hudi always uses the Gregorian calendar.
    for (String use : List.of("Read", "Write")) {
      conf.setIfMissing("spark.sql.parquet.datetimeRebaseModeIn" + use, "CORRECTED");
    }
    conf.setIfMissing("spark.app.name", name)
        .setIfMissing("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .setIfMissing("spark.kryo.registrator", "org.apache.spark.HoodieSparkKryoRegistrar");
    this.spark = SparkSession.builder().config(conf).getOrCreate();
  }

  /** Returns {@code spark.sql.extensions}: the user's extensions, then Hudi's and Giveway's. */
  public static Map<String, String> extensions() {
    Set<String> extensions =
        new LinkedHashSet<>(Settings.split(new SparkConf().get("spark.sql.extensions", "")));
    extensions.remove(ClassNames.EXTENSION);
    extensions.addAll(List.of(ClassNames.HUDI_EXTENSION, ClassNames.EXTENSION));
    return Map.of("spark.sql.extensions", String.join(",", extensions));
  }

  public SparkSession session() {
    return spark;
  }

  public HoodieEngineContext context(String table) {
    return Sessions.context(spark, table);
  }

  @Override
  public void close() {
    if (ownsSession) {
      spark.stop();
    }
  }
}
