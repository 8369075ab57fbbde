package io.giveway.spark.internal.shim;

import static scala.Option.empty;

import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.TableProperties;
import io.giveway.clustering.internal.config.TimelineServer;
import io.giveway.clustering.internal.shim.ExpectedWarnings;
import io.giveway.clustering.internal.shim.ScalaCollections;
import io.giveway.clustering.internal.write.WriteAttempt;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.HoodieSparkSqlWriter;
import org.apache.hudi.HoodieSparkSqlWriterInternal;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Hudi's datasource writer, which turns options and a schema into a write's configuration and does
 * not expose it. So this starts the writer, takes the configuration when it builds its client, and
 * aborts it there.
 */
public final class DatasourceWriter {
  private static final String SERVER = HoodieWriteConfig.EMBEDDED_TIMELINE_SERVER_ENABLE.key();

  private DatasourceWriter() {}

  /** The configuration under which Hudi would write such rows. Applies the save mode. */
  public static HoodieWriteConfig configure(
      SparkSession spark,
      Dataset<Row> rows,
      SaveMode mode,
      Map<String, String> given,
      WriteAttempt attempt) {
    Map<String, String> options = new HashMap<>(given);
    options.put(HoodieWriteConfig.MARKERS_TYPE.key(), "DIRECT");
    options.putAll(attempt.options());
    String server = options.put(SERVER, "false");
    ExpectedWarnings.silence();
    // Hudi refuses an option that differs from the table's, as after an enable beside this writer.
    Map<String, String> own = new HashMap<>();
    new TableProperties(Objects.requireNonNull(options.get("path")), Sessions.hadoop(spark))
        .read()
        .filter(Enablement::isEnabled)
        .ifPresent(
            table ->
                table
                    .asMap()
                    .forEach(
                        (key, value) -> {
                          if ((Enablement.isChangeable(key) || key.startsWith(Options.PREFIX))
                              && options.containsKey(key)) {
                            own.put(key, options.put(key, value));
                          }
                        }));
    // Streaming, so no inline compaction by default; but without Hudi's async services.
    HoodieSparkSqlWriter.StreamingWriteParams streaming =
        new HoodieSparkSqlWriter.StreamingWriteParams(empty(), empty(), empty(), empty());
    HoodieWriteConfig config =
        attempt.interceptConfig(
            () ->
                HoodieSparkSqlWriter.write(
                    spark.sqlContext(),
                    mode,
                    ScalaCollections.immutable(options),
                    rows,
                    scala.Option.apply(streaming),
                    empty(),
                    empty()));
    own.forEach(config::setValue);
    Settings withTable = Settings.of(config.getProps()).with(Map.of(SERVER, "true"));
    config.setValue(
        SERVER,
        Objects.requireNonNullElse(server, String.valueOf(TimelineServer.isNeeded(withTable))));
    return config;
  }

  /** Syncs the metastores that the options name, as Hudi's writer does after its commit. */
  public static void sync(SparkSession spark, HoodieWriteConfig config) {
    Object[] arguments = {spark, config, new Path(config.getBasePath()), new StructType()};
    try {
      MethodUtils.invokeMethod(new HoodieSparkSqlWriterInternal(), true, "metaSync", arguments);
    } catch (InvocationTargetException e) {
      throw new HoodieException("Metastore sync has failed", e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "This Hudi's datasource writer differs from that of 1.2.0", e);
    }
  }
}
