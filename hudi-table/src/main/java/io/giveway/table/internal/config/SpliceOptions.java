package io.giveway.table.internal.config;

import io.giveway.table.internal.adapter.HudiRelease;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.sql.SQLContext;

/** What Hudi has to be told so that it splices. An option that the user has set stays as it is. */
public final class SpliceOptions {
  /** Spark's option for the calendar of Avro records. Tasks find it in the Hadoop configuration. */
  public static final String RECORD_CALENDAR = "spark.sql.avro.datetimeRebaseModeInWrite";

  private static final String ADAPTER = "io.giveway.table.internal.adapter.";
  private static final String PACKAGE = ADAPTER + "merge.";

  public static final String WRITE_STATUS = PACKAGE + "MergeStatus";
  public static final String MERGE_ON_READ_INDEX = ADAPTER + "index.MergeOnReadIndex";

  private SpliceOptions() {}

  /** Has Hudi's handles write by column, given a copy of the configuration for Giveway's work. */
  public static void useIn(Configuration hadoop, SQLContext session) {
    hadoop.set(RECORD_CALENDAR, session.getConf(RECORD_CALENDAR, "CORRECTED"));
    // The older layout of lists has no room for a null, and misreads structs of one field.
    hadoop.setIfUnset("parquet.avro.write-old-list-structure", "false");
    ConfigProperty<String> factory = HoodieStorageConfig.HOODIE_IO_FACTORY_CLASS;
    String named = hadoop.get(factory.key(), factory.defaultValue());
    if (named.equals(factory.defaultValue())
        || named.equals("org.apache.hudi.io.storage.HoodieSparkIOFactory")) {
      hadoop.set(factory.key(), PACKAGE + "ColumnWriters");
    }
  }

  /** Passes on that the user has turned splicing off, to code that sees no write options. */
  public static void follow(Settings settings, Configuration hadoop) {
    if (!settings.get(TableOptions.SPLICE) && isOn(hadoop)) {
      hadoop.setBoolean(TableOptions.SPLICE.key(), false);
    }
  }

  public static boolean isOn(Configuration hadoop) {
    return hadoop.getBoolean(TableOptions.SPLICE.key(), true);
  }

  public static Map<String, String> of(Settings settings) {
    Map<String, String> options = new HashMap<>();
    if (settings.get(TableOptions.SPLICE)) {
      options.put(HoodieStorageConfig.PARQUET_COMPRESSION_CODEC_NAME.key(), "zstd");
      options.put(HoodieWriteConfig.WRITE_STATUS_CLASS_NAME.key(), WRITE_STATUS);
      options.put(
          HoodieWriteConfig.CONCAT_HANDLE_CLASS_NAME.key(),
          HudiRelease.current().concatHandle().getName());
      options.put(
          HoodieWriteConfig.COMPACT_MERGE_HANDLE_CLASS_NAME.key(),
          PACKAGE + "SplicingCompactionHandle");
      // On such a table Hudi would take an older handle of its own for any that is named.
      if (!settings.is(HoodieTableConfig.CDC_ENABLED.key(), "true")) {
        options.put(
            HoodieWriteConfig.MERGE_HANDLE_CLASS_NAME.key(),
            HudiRelease.current().mergeHandle().getName());
      }
    }
    options.keySet().removeAll(settings.asMap().keySet());
    return options;
  }
}
