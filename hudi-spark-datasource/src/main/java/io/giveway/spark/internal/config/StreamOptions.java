package io.giveway.spark.internal.config;

import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.TableOptions;
import java.time.Duration;
import java.util.List;

/** The options of streams. As a service, it makes all options of this module known. */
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
          "Tries of a failing micro-batch before the query fails. Running a write again because of"
              + " clustering does not count.");

  public static final Setting<Duration> RETRY_INTERVAL =
      ALL.millis(
          "hoodie.datasource.write.streaming.retry.interval.ms",
          0,
          2000,
          "The pause before a micro-batch's second try. It doubles with each further one.");

  public static final Setting<Boolean> IGNORE_FAILED_BATCH =
      ALL.flag(
          "hoodie.datasource.write.streaming.ignore.failed.batch",
          "false",
          "Log a failed micro-batch and go on without its rows.");

  public static final Setting<Boolean> ASYNC_COMPACTION =
      ALL.flag(
          "hoodie.datasource.compaction.async.enable",
          "true",
          "A stream compacts a merge-on-read table on a thread beside its batches.");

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
