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
 * Gets a write's configuration from Hudi's datasource writer, which derives it from the options and
 * the schema but does not expose it. This class starts the writer, captures the configuration when
 * the writer builds its client, and aborts the writer there.
 */
public final class DatasourceWriter {
  private static final String SERVER = HoodieWriteConfig.EMBEDDED_TIMELINE_SERVER_ENABLE.key();

  private DatasourceWriter() {}

  /** Returns the configuration with which Hudi would write such rows. Applies the save mode. */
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
    // Hudi refuses an option that differs from the table's, as when the table was enabled while
    // this writer ran. So pass the table's value, and restore the writer's afterwards.
    Map<String, String> own = new HashMap<>();
    Map<String, String> stored =
        new TableProperties(Objects.requireNonNull(options.get("path")), Sessions.hadoop(spark))
            .read()
            .filter(Enablement::isEnabled)
            .map(Settings::asMap)
            .orElse(Map.of());
    for (String key : stored.keySet()) {
      if ((Enablement.isChangeable(key) || key.startsWith(TableOptions.PREFIX))
          && options.containsKey(key)) {
        own.put(key, options.put(key, stored.get(key)));
      }
    }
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
