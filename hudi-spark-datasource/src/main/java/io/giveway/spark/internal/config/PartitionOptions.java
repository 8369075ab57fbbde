package io.giveway.spark.internal.config;

import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.TableOptions;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;

/** The options of partition commit. They use Flink's and Paimon's names where such names exist. */
public final class PartitionOptions {
  public static final OptionGroup ALL = new OptionGroup();
  private static final String COMMIT = "sink.partition-commit.";
  private static final String EXTRACTOR = "partition.time-extractor.";
  private static final String EVENT_TIME = TableOptions.PREFIX + "event-time.";

  /** Each option under this prefix is a header of the HTTP request. */
  public static final String HTTP_HEADER = ALL.family(COMMIT + "policy.http.header.");

  public static final Setting<List<String>> POLICIES =
      ALL.texts(
          COMMIT + "policy.kind",
          "What to do for a complete partition, in order: `default`, `success-file`, `metastore`, `http`, `cluster`, `custom`. Setting any other partition commit option implies `default`.");
  public static final Setting<String> TRIGGER =
      ALL.choice(
          COMMIT + "trigger",
          List.of("process-time", "partition-time"),
          "Whether the clock or the watermark decides when a partition is complete.");
  public static final Setting<Duration> DELAY =
      ALL.duration(
          COMMIT + "delay",
          "0 s",
          "How long after its first row, or after its partition time, a partition is complete. For hourly partitions, `1 h`.");
  public static final Setting<ZoneId> ZONE =
      ALL.zone(
          COMMIT + "watermark-time-zone",
          "The time zone of partition times, and of event times that are strings or dates.");
  public static final Setting<String> EVENT_TIME_FIELD =
      ALL.text(
          EVENT_TIME + "field",
          "",
          "The column whose greatest committed value is the watermark. By default, the column of the query's `withWatermark`.");
  public static final Setting<Duration> LATENESS =
      ALL.duration(
          EVENT_TIME + "lateness",
          "0 s",
          "How far the watermark lags behind the greatest event time. By default, the delay of the query's `withWatermark`.");
  public static final Setting<Duration> MAX_AHEAD =
      ALL.duration(
          EVENT_TIME + "max-future",
          "1 h",
          "A row whose event time is more than this far in the future is written, but does not advance the watermark.");
  public static final Setting<String> SOURCE_FIELD =
      ALL.text(
          EVENT_TIME + "source-partition.field",
          "",
          "The column that holds a row's source partition. The slowest active source partition then holds the watermark back.");
  public static final Setting<Duration> SOURCE_IDLE =
      ALL.duration(
          EVENT_TIME + "source-partition.idle-time",
          "5 min",
          "A source partition that has sent nothing for this long is no longer active.");
  public static final Setting<String> EXTRACTOR_KIND =
      ALL.choice(
          EXTRACTOR + "kind", List.of("default", "custom"), "How a partition's time is extracted.");
  public static final Setting<String> EXTRACTOR_CLASS =
      ALL.className(EXTRACTOR + "class", "", "For `custom`: your `PartitionTimeExtractor`.");
  public static final Setting<String> PATTERN =
      ALL.text(
          EXTRACTOR + "timestamp-pattern",
          "",
          "A template for the partition's time, with `$column` for a partition value: `$dt $hour:00:00`. By default, the first partition value.");
  public static final Setting<String> FORMATTER =
      ALL.text(
          EXTRACTOR + "timestamp-formatter",
          "",
          "The `DateTimeFormatter` pattern that parses the result of `timestamp-pattern`. By default, `yyyy-MM-dd HH:mm:ss` or `yyyy-MM-dd`.");
  public static final Setting<Duration> IDLE =
      ALL.duration(
          "partition.idle-time-to-done",
          "36500 d",
          "A partition is complete this long after the later of its last row and its end, provided that no input is waiting.");

  public static final Setting<Duration> INTERVAL =
      ALL.duration(
          "partition.time-interval",
          "0 s",
          "The length of time that a partition covers. By default, the smallest time unit in its values, such as a day for `2026-03-01`.");
  public static final Setting<Boolean> END_OF_INPUT =
      ALL.flag(
          "partition.end-input-to-done",
          "false",
          "All open partitions are complete when an `AvailableNow` run or a single run of the streamer has read all input.");
  public static final Setting<String> SUCCESS_FILE =
      ALL.text(COMMIT + "success-file.name", "_SUCCESS", "For `success-file`: the file's name.");
  public static final Setting<String> HTTP_URL =
      ALL.text(
          COMMIT + "policy.http.url",
          "",
          "For `http`: where to POST events. Add a header with `" + HTTP_HEADER + "<name>`.");
  public static final Setting<Duration> HTTP_TIMEOUT =
      ALL.duration(
          COMMIT + "policy.http.timeout", "10 s", "For `http`: how long one request may take.");
  public static final Setting<String> POLICY_CLASS =
      ALL.className(COMMIT + "policy.class", "", "For `custom`: your `PartitionCommitPolicy`.");
  public static final Setting<String> POLICY_PARAMETERS =
      ALL.text(
          COMMIT + "policy.class.parameters",
          "",
          "For `custom`: the `String` arguments of its constructor, separated by semicolons.");
  public static final Setting<Duration> BACKOFF =
      ALL.duration(
          TableOptions.PREFIX + "partition-commit.retry-backoff",
          "1 s",
          "The pause before a failed policy is retried. It doubles with each failure, up to 64 times this value.");
  public static final Setting<Duration> END_TIMEOUT =
      ALL.duration(
          TableOptions.PREFIX + "partition-commit.end-timeout",
          "2 min",
          "How long a run that has read all its input waits for its events to be delivered. The next run delivers the rest.");

  private PartitionOptions() {}

  /** Returns whether the key has a prefix of partition commit, even if the rest is misspelt. */
  public static boolean covers(String key) {
    return Stream.of(
            COMMIT,
            EXTRACTOR,
            EVENT_TIME,
            "partition.idle-",
            "partition.end-input",
            "partition.time-interval",
            TableOptions.PREFIX + "partition-commit.")
        .anyMatch(key::startsWith);
  }
}
