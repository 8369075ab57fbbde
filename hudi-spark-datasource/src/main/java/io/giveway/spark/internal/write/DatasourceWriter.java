package io.giveway.spark.internal.write;

import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.guard.WriteAttempt;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.adapter.ExpectedWarnings;
import io.giveway.table.internal.adapter.batch.HudiDatasource;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.config.TimelineServer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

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
                          if ((Enablement.isChangeable(key) || key.startsWith(TableOptions.PREFIX))
                              && options.containsKey(key)) {
                            own.put(key, options.put(key, value));
                          }
                        }));
    HoodieWriteConfig config =
        attempt.interceptConfig(
            () -> HudiDatasource.startStreamingWrite(spark, rows, mode, options));
    own.forEach(config::setValue);
    Settings withTable = Settings.of(config.getProps()).with(Map.of(SERVER, "true"));
    config.setValue(
        SERVER,
        Objects.requireNonNullElse(server, String.valueOf(TimelineServer.isNeeded(withTable))));
    return config;
  }
}
