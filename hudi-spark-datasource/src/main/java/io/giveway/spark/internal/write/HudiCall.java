package io.giveway.spark.internal.write;

import io.giveway.clustering.internal.Scala;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.write.WriteAttempt;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.HoodieSparkSqlWriter;
import org.apache.hudi.HoodieSparkSqlWriterInternal;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.config.HoodieConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Calls Hudi's datasource writer with a client of ours. Hudi derives a client's configuration from
 * the rows and the table, and shows it only to the client that it builds itself. So a first call
 * goes as far as building that client, and a second one writes.
 */
public final class HudiCall {
  private static final String SERVER = HoodieWriteConfig.EMBEDDED_TIMELINE_SERVER_ENABLE.key();

  /** Hudi's writer would sync the metastore straight after a write that is only staged. */
  static final Map<String, String> NO_SYNC =
      Map.of(
          "hoodie.datasource.hive_sync.enable",
          "false",
          "hoodie.datasource.meta.sync.enable",
          "false");

  private final SparkSession spark;
  private final SaveMode mode;
  private final Map<String, String> options;
  private final WriteAttempt attempt;

  public HudiCall(
      SparkSession spark, SaveMode mode, Map<String, String> given, WriteAttempt attempt) {
    this.spark = spark;
    this.mode = mode;
    this.attempt = attempt;
    this.options = new HashMap<>(given);
    options.putIfAbsent(SERVER, "false");
    options.put(HoodieWriteConfig.MARKERS_TYPE.key(), "DIRECT");
    options.putAll(attempt.options());
  }

  /** The same call with further options. */
  HudiCall with(Map<String, String> more) {
    return new HudiCall(spark, mode, Settings.of(options).with(more).asMap(), attempt);
  }

  /** The configuration under which Hudi would write such rows. Creates the table if need be. */
  public HoodieWriteConfig config(Dataset<Row> rows) {
    HoodieWriteConfig config =
        attempt.interceptConfig(() -> call(rows, Map.of(SERVER, "false"), scala.Option.empty()));
    config.setValue(SERVER, options.get(SERVER));
    return config;
  }

  /** Writes with Hudi's own client. False if some rows could not be written. */
  public boolean write(Dataset<Row> rows) {
    return call(rows, Map.of(), scala.Option.empty());
  }

  /** Writes with the client, and closes it. */
  public boolean write(Dataset<Row> rows, SparkRDDWriteClient<?> client, Map<String, String> more) {
    Map<String, String> once = new HashMap<>(more);
    once.put(HoodieWriteConfig.NUM_RETRIES_ON_CONFLICT_FAILURES.key(), "0");
    return call(rows, once, scala.Option.apply(client));
  }

  /** Syncs the metastores that the options name, as Hudi's writer does after its commit. */
  public static void sync(SparkSession spark, HoodieWriteConfig config) {
    try {
      Method sync =
          HoodieSparkSqlWriterInternal.class.getDeclaredMethod(
              "metaSync", SparkSession.class, HoodieConfig.class, Path.class, StructType.class);
      sync.setAccessible(true);
      sync.invoke(
          new HoodieSparkSqlWriterInternal(),
          spark,
          config,
          new Path(config.getBasePath()),
          new StructType());
    } catch (InvocationTargetException e) {
      throw new HoodieException("Metastore sync has failed", e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "This Hudi's datasource writer differs from that of 1.2.0", e);
    }
  }

  private boolean call(
      Dataset<Row> rows, Map<String, String> more, scala.Option<SparkRDDWriteClient<?>> client) {
    // Streaming, so no inline compaction by default; but without Hudi's async services.
    HoodieSparkSqlWriter.StreamingWriteParams streaming =
        new HoodieSparkSqlWriter.StreamingWriteParams(
            scala.Option.empty(), scala.Option.empty(), scala.Option.empty(), scala.Option.empty());
    return (Boolean)
        HoodieSparkSqlWriter.write(
                spark.sqlContext(),
                mode,
                Scala.plus(Scala.immutable(options), more),
                rows,
                scala.Option.apply(streaming),
                client,
                scala.Option.empty())
            ._1();
  }
}
