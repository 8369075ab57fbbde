package io.giveway.table.internal.write;

import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.table.HudiTable;
import io.giveway.table.internal.table.Mergers;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.config.HoodieCompactionConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps Hudi's log compaction from losing rows. Log compaction continues after a row that it cannot
 * write, and its output then hides the log blocks that had the row. It cannot write any update of a
 * table with a payload class, and it fails on the change log that a compaction leaves.
 */
public final class LogCompaction {
  private static final Logger LOG = LoggerFactory.getLogger(LogCompaction.class);

  private LogCompaction() {}

  /** Changes the options of a client that may compact logs. */
  public static void restrict(HoodieEngineContext context, HoodieWriteConfig config) {
    if (!config.isLogCompactionEnabled() && !config.inlineLogCompactionEnabled()) {
      return;
    }
    config.setValue(HoodieWriteConfig.IGNORE_FAILED, "false");
    HoodieTableConfig table = TableProperties.of(context, config.getBasePath()).tableConfig();
    if (Mergers.areCustom(table, config) || table.isCDCEnabled()) { // guard: log-compaction
      config.setValue(
          HoodieCompactionConfig.LOG_COMPACTION_BLOCKS_THRESHOLD,
          String.valueOf(Integer.MAX_VALUE));
      if (new HudiTable(context, config).runtime().flags().add("warned of log compaction")) {
        LOG.warn(
            "The logs of {} are not compacted: Hudi's log compaction loses updates or fails on a table with a payload class, a custom merger or CDC. Compaction still runs.",
            config.getBasePath());
      }
    }
  }
}
