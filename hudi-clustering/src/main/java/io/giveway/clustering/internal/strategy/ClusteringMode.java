package io.giveway.clustering.internal.strategy;

import io.giveway.clustering.internal.config.Options;
import io.giveway.table.internal.config.Settings;
import org.apache.hudi.config.HoodieWriteConfig;

/** Who schedules and runs plans for a writer. */
public enum ClusteringMode {
  OFF,
  /** The write schedules and runs them. */
  INLINE,
  /** The write schedules them, and a job runs them. */
  SCHEDULE,
  /** A stream schedules them, and runs them concurrently with its batches. */
  ASYNC;

  public static ClusteringMode of(Settings settings) {
    if (settings.is(HoodieWriteConfig.TABLE_SERVICES_ENABLED.key(), "false")) {
      return OFF;
    }
    if (settings.get(Options.INLINE)) {
      return INLINE;
    }
    if (settings.get(Options.ASYNC)) {
      return ASYNC;
    }
    return settings.get(Options.SCHEDULE_INLINE) ? SCHEDULE : OFF;
  }

  /** Returns the number of commits between two rounds. */
  public int commits(Settings settings) {
    return switch (this) {
      case OFF -> 0;
      case INLINE -> settings.get(Options.INLINE_COMMITS);
      case SCHEDULE, ASYNC -> settings.get(Options.ASYNC_COMMITS);
    };
  }
}
