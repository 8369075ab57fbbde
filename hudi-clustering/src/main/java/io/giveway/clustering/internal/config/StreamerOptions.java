package io.giveway.clustering.internal.config;

import java.time.Duration;
import java.util.List;

/** Giveway's own options of the streamer. */
public final class StreamerOptions {
  public static final Setting<String> REJECTS =
      Setting.text(
          Options.PREFIX + "rejects.path",
          "",
          "A folder for rows that cannot be read, have no key or do not fit the schema. Without it, such a row fails the round.");
  public static final Setting<String> ARCHIVE =
      Setting.text(
          Options.PREFIX + "archive.path",
          "",
          "A folder for a copy of each committed input record, as JSON lines.");
  public static final Setting<Duration> LOOK_BACK =
      Setting.duration(
          Options.PREFIX + "source.look-back",
          "1 h",
          "A file is still found if it arrives with a modification time this much older than the newest file read.");
  public static final Setting<Long> RECORD_BYTES =
      Setting.size(
          Options.PREFIX + "record.max-size",
          1024,
          "8 MB",
          "A record of JSON, CSV or Kafka that is larger is refused.");
  public static final Setting<Integer> RECORD_DEPTH =
      Setting.count(
          Options.PREFIX + "record.max-depth",
          1,
          50,
          "A JSON record that is nested more deeply is refused.");
  public static final Setting<String> DATE_ORDER =
      Setting.choice(
          Options.PREFIX + "date.order",
          List.of("auto", "DMY", "MDY"),
          "How to read a date such as 03/04/2026. `auto` goes by the other dates of its column in the file, or else refuses it.");
  public static final Setting<String> DECIMAL_MARK =
      Setting.choice(
          Options.PREFIX + "decimal.mark",
          List.of("auto", "point", "comma"),
          "How to read a number such as 1,234. `auto` goes by the other numbers of the file, or else refuses it.");
  public static final Setting<String> ENCODING =
      Setting.text(
          Options.PREFIX + "source.encoding",
          "",
          "The character set of JSON and CSV files. By default UTF-8, UTF-16 and Windows-1252 are told apart.");

  private StreamerOptions() {}

  public static List<Setting<?>> all() {
    return List.of(
        REJECTS,
        ARCHIVE,
        LOOK_BACK,
        RECORD_BYTES,
        RECORD_DEPTH,
        DATE_ORDER,
        DECIMAL_MARK,
        ENCODING);
  }
}
