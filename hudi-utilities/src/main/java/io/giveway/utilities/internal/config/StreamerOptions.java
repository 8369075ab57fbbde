package io.giveway.utilities.internal.config;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Giveway's own options of the streamer. */
public final class StreamerOptions implements OptionGroup.Provider {
  /** The prefix of Hudi's streamer properties. Each is declared in the class that reads it. */
  public static final String STOCK_PREFIX = "hoodie.streamer.";

  /** The internal option that {@code --allow-commit-on-no-checkpoint-change} sets. */
  public static final String EMPTY_COMMITS = "hoodie.internal.giveway.commit.unchanged.checkpoint";

  public static final OptionGroup ALL = new OptionGroup();
  public static final Setting<String> REJECTS =
      ALL.text(
          TableOptions.PREFIX + "rejects.path",
          "",
          "A folder for rows that cannot be read, have no key or do not fit the schema. Without it, such a row fails the batch.");
  public static final Setting<String> ARCHIVE =
      ALL.text(
          TableOptions.PREFIX + "archive.path",
          "",
          "A folder for a copy of each committed input record, as JSON lines.");
  public static final Setting<Duration> LOOK_BACK =
      ALL.duration(
          TableOptions.PREFIX + "source.look-back",
          "1 h",
          "Files modified within this time before the newest file are always tracked as read. Older files are tracked too, up to 20,000.");
  public static final Setting<Long> RECORD_BYTES =
      ALL.size(
          TableOptions.PREFIX + "record.max-size",
          1024,
          "8 MB",
          "A larger JSON, CSV or Kafka record is refused.");
  public static final Setting<Integer> RECORD_DEPTH =
      ALL.count(
          TableOptions.PREFIX + "record.max-depth",
          1,
          50,
          "A JSON record that is nested more deeply is refused.");
  public static final Setting<String> DATE_ORDER =
      ALL.choice(
          TableOptions.PREFIX + "date.order",
          List.of("auto", "DMY", "MDY"),
          "How to read a date such as 03/04/2026. `auto` infers the order from the other dates of the column in the same file, and refuses a date that stays ambiguous.");
  public static final Setting<String> DECIMAL_MARK =
      ALL.choice(
          TableOptions.PREFIX + "decimal.mark",
          List.of("auto", "point", "comma"),
          "How to read a number such as 1,234. `auto` infers the decimal mark from the other numbers of the column in the same file, and refuses a number that stays ambiguous.");
  public static final Setting<String> ENCODING =
      ALL.text(
          TableOptions.PREFIX + "source.encoding",
          "UTF-8",
          "The character set of JSON and CSV files that have no byte-order mark.");

  public static final Setting<String> JSON_BYTES =
      ALL.choice(
          TableOptions.PREFIX + "json.bytes",
          List.of("text", "base64"),
          "How a JSON string is read into a binary column: `text` takes its UTF-8 bytes, as Hudi's streamer does; `base64` decodes it, as the archive requires.");

  public static final Setting<String> TOTALS =
      ALL.choice(
          TableOptions.PREFIX + "csv.totals",
          List.of("auto", "none"),
          "With `auto`, a row that has a label such as `Total`, and holds the sums of the rows above it, is a bad row. With `none` it is loaded like any other row.");

  public static final Setting<String> LOGICAL_TYPES =
      ALL.choice(
          TableOptions.PREFIX + "debezium.logical-types",
          List.of("auto", "convert", "stock"),
          "The types of new columns. With `convert` they are dates, timestamps, decimals, lists and maps. With `stock` they are as in Hudi's streamer: Debezium's own numbers, and a list as text. `auto` is `convert`, except for a job with transformers that has so far run under Hudi's streamer.");
  public static final Setting<String> SNAPSHOTS =
      ALL.choice(
          TableOptions.PREFIX + "debezium.snapshots",
          List.of("auto", "whole", "partial"),
          "What to do with table rows that are missing from a later snapshot. `whole` deletes them, and `partial` keeps them. `auto` deletes them if the mirror had stopped to wait for that snapshot, and otherwise stops the mirror.");
  public static final Setting<List<String>> UNREPAIRED =
      ALL.texts(
          TableOptions.PREFIX + "debezium.unrepaired-columns",
          "Columns whose values may be missing from the change feed. The mirror then continues instead of stopping, and these columns may differ from the database.");
  public static final Setting<String> KEY_SCOPE =
      ALL.choice(
          TableOptions.PREFIX + "key.scope",
          List.of("auto", "table", "partition"),
          "Where the record key of a database's rows is unique. With `table`, a row whose partition column changes leaves its old partition. `auto` decides by the primary key; without one, an ambiguous key fails the batch.");
  public static final Setting<Boolean> DELETES =
      ALL.flag(
          TableOptions.PREFIX + "source.deletes",
          "true",
          "Whether an upsert from another Hudi table deletes the rows that were deleted in that table.");
  public static final Setting<Duration> JDBC_LOOK_BACK =
      ALL.duration(
          TableOptions.PREFIX + "jdbc.look-back",
          "10 min",
          "A row is still found if it commits up to this long after a greater value of the incremental column was read.");

  @Override
  public List<OptionGroup> options() {
    return List.of(ALL);
  }

  /** Throws if a property of Hudi's streamer is not declared, or has an invalid value. */
  public static void check(Stream<Setting<?>> declaration, String key, String value) {
    declaration
        .findFirst()
        .orElseThrow(
            () ->
                new GivewayException(
                    "Option %s is not supported. Check its spelling, or remove it: docs/options.md lists the supported options."
                        .formatted(key)))
        .parse(key, value);
  }

  /** Returns a required property. {@code meaning} tells the user what to set it to. */
  public static String require(Settings settings, String key, String meaning) {
    return settings.require(
        key,
        "Option %s is missing. Set it to %s, with --hoodie-conf or in the file of --props."
            .formatted(key, meaning));
  }
}
