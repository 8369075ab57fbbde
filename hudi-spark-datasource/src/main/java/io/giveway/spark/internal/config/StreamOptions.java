package io.giveway.spark.internal.config;

import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.TableOptions;
import java.time.Duration;
import java.util.List;

/** The options of streams. Also the service provider that registers all options of this module. */
public final class StreamOptions implements OptionGroup.Provider {
  public static final OptionGroup ALL = new OptionGroup();
  public static final String EXACTLY_ONCE = "EXACTLY_ONCE";
  public static final Setting<String> SEMANTICS =
      ALL.choice(
          TableOptions.PREFIX + "semantics",
          List.of("AT_LEAST_ONCE", EXACTLY_ONCE),
          "Whether a stream commits each micro-batch as it is written, or [after its"
              + " checkpoint](exactly-once.md). `semantics` is an alias.");
  public static final Setting<Integer> RETRIES =
      ALL.count(
          "hoodie.datasource.write.streaming.retry.count",
          0,
          3,
          "Attempts at a failing micro-batch before the query fails. Rerunning a write because of"
              + " clustering does not count.");

  public static final Setting<Duration> RETRY_INTERVAL =
      ALL.millis(
          "hoodie.datasource.write.streaming.retry.interval.ms",
          0,
          2000,
          "The pause before a micro-batch's first retry. It doubles with each further retry.");

  public static final Setting<Boolean> IGNORE_FAILED_BATCH =
      ALL.flag(
          "hoodie.datasource.write.streaming.ignore.failed.batch",
          "false",
          "Log a failed micro-batch and continue without its rows.");

  public static final Setting<Boolean> ASYNC_COMPACTION =
      ALL.flag(
          "hoodie.datasource.compaction.async.enable",
          "true",
          "A stream compacts a merge-on-read table on a background thread, concurrently with its batches.");

  public static final Setting<Boolean> NO_COMPACTION =
      ALL.flag(
          "hoodie.datasource.write.streaming.disable.compaction",
          "false",
          "A stream leaves compaction to another job.");

  @Override
  public List<OptionGroup> options() {
    return List.of(ALL, PartitionOptions.ALL, FileOptions.ALL);
  }

  @Override
  public boolean turnsGivewayOn(String key) {
    return PartitionOptions.covers(key);
  }

  @Override
  public boolean owns(String key) {
    return turnsGivewayOn(key) || key.startsWith(FileOptions.ROLLING);
  }
}
