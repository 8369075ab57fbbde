package io.giveway.table.internal.shim;

import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.LoggerFactory;

/** Reaches into Hadoop's configuration. */
public final class HadoopSettings {
  private HadoopSettings() {}

  /**
   * Clears the record of which file each setting came from. The record is only for diagnostics, yet
   * is copied for each file that Hudi opens, and gzipped entry by entry for each task.
   */
  public static void forgetOrigins(Configuration hadoop) {
    try {
      if (hadoop.size() > 0 // Loads the settings.
          && FieldUtils.readField(hadoop, "updatingResource", true) instanceof Map<?, ?> origins) {
        origins.clear();
      }
    } catch (IllegalAccessException | IllegalArgumentException e) {
      LoggerFactory.getLogger(HadoopSettings.class).debug("Cannot clear setting origins", e);
    }
  }
}
