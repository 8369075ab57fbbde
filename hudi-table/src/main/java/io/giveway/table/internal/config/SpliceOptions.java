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

/** The Hudi options that turn on splicing. Options that the user has set are kept. */
public final class SpliceOptions {
  /** Spark's option for the calendar of Avro records. Tasks find it in the Hadoop configuration. */
  public static final String RECORD_CALENDAR = "spark.sql.avro.datetimeRebaseModeInWrite";

  private static final String ADAPTER = "io.giveway.table.internal.adapter.";
  private static final String PACKAGE = ADAPTER + "merge.";

  public static final String WRITE_STATUS = PACKAGE + "MergeStatus";
  public static final String MERGE_ON_READ_INDEX = ADAPTER + "index.MergeOnReadIndex";

  private SpliceOptions() {}

  /** Makes Hudi's write handles write by column. Pass Giveway's own copy of the configuration. */
  public static void useIn(Configuration hadoop, SQLContext session) {
    hadoop.set(RECORD_CALENDAR, session.getConf(RECORD_CALENDAR, "CORRECTED"));
    // The old list structure cannot store a null element, and misreads structs of one field.
    hadoop.setIfUnset("parquet.avro.write-old-list-structure", "false");
    ConfigProperty<String> factory = HoodieStorageConfig.HOODIE_IO_FACTORY_CLASS;
    String named = hadoop.get(factory.key(), factory.defaultValue());
    if (named.equals(factory.defaultValue())
        || named.equals("org.apache.hudi.io.storage.HoodieSparkIOFactory")) {
      hadoop.set(factory.key(), PACKAGE + "ColumnWriters");
    }
  }

  /** Copies a disabled splice option to Hadoop's configuration, for code without write options. */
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
      // On a CDC table, Hudi would replace any named merge handle with an older one of its own.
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
