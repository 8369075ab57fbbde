package io.giveway.table.internal.config;

import io.giveway.table.internal.adapter.ExpectedWarnings;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.config.HoodieWriteConfig;

/** Giveway's sink and services run without Hudi's timeline server, unless an index needs it. */
public final class TimelineServer {
  private TimelineServer() {}

  /** Builds a configuration, and suppresses Hudi's warning that the server is off. */
  public static HoodieWriteConfig quietly(
      Map<String, String> options, Function<Map<String, String>, HoodieWriteConfig> build) {
    ExpectedWarnings.silence();
    Map<String, String> all = new HashMap<>(options);
    all.putIfAbsent(HoodieWriteConfig.MARKERS_TYPE.key(), "DIRECT");
    return build.apply(all);
  }

  /** Calls {@link #quietly} with the options of a configuration that Hudi has built before. */
  public static HoodieWriteConfig rebuild(Map<String, String> options) {
    return quietly(options, all -> HoodieWriteConfig.newBuilder().withProps(all).build());
  }

  /**
   * Returns whether the table has a secondary or an expression index, or a record index that the
   * write overwrites, and the user has not turned the server off. Without the server, Hudi 1.2.0
   * fails to update the statistics of such a table.
   */
  public static boolean isNeeded(Settings withTableProperties) {
    String partitions =
        withTableProperties.text(HoodieTableConfig.TABLE_METADATA_PARTITIONS.key()).orElse("");
    boolean overwritesIndexed =
        partitions.contains("record_index")
            && withTableProperties
                .text("hoodie.datasource.write.operation")
                .orElse("")
                .toLowerCase(Locale.ROOT)
                .startsWith("insert_overwrite");
    return (partitions.contains("secondary_index_")
            || partitions.contains("expr_index_")
            || overwritesIndexed)
        && !withTableProperties.is(
            HoodieWriteConfig.EMBEDDED_TIMELINE_SERVER_ENABLE.key(), "false");
  }
}
