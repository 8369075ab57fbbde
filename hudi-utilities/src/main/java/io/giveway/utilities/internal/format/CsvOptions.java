package io.giveway.utilities.internal.format;

import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.LocaleFormat;
import java.io.Serializable;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The {@code hoodie.streamer.csv.*} options, named as in Spark. Unset ones are detected. */
public final class CsvOptions implements Serializable {
  public static final String PREFIX = StreamerOptions.STOCK_PREFIX + "csv.";
  public static final OptionGroup ALL = new OptionGroup();

  static final Setting<String> SEP = ALL.text(PREFIX + "sep", "", "The cell separator.");
  static final Setting<String> DELIMITER = ALL.text(PREFIX + "delimiter", "", "An alias of `sep`.");
  static final Setting<Boolean> HEADER =
      ALL.flag(PREFIX + "header", "", "Whether files have a header.");
  static final Setting<String> QUOTE = letter("quote", "The quote character; by default `\"`.");
  static final Setting<String> ESCAPE =
      letter("escape", "The character that escapes a quote; by default a quote.");
  static final Setting<String> COMMENT = letter("comment", "Skip lines that begin with this.");
  static final Setting<String> ENCODING = ALL.text(PREFIX + "encoding", "", "The character set.");
  static final Setting<String> CHARSET =
      ALL.text(PREFIX + "charset", "", "An alias of `encoding`.");
  static final Setting<String> NULL =
      ALL.text(PREFIX + "nullValue", "", "The text that means null.");
  static final Setting<String> DATE = pattern("dateFormat", "The format of dates.");
  static final Setting<String> TIMESTAMP = pattern("timestampFormat", "The format of timestamps.");
  static final Setting<Boolean> INFER =
      ALL.flag(PREFIX + "inferSchema", "true", "If false, new columns are text.");
  static final Setting<Boolean> TRIM_START =
      ALL.flag(PREFIX + "ignoreLeadingWhiteSpace", "true", "Drop spaces before a cell.");
  static final Setting<Boolean> TRIM_END =
      ALL.flag(PREFIX + "ignoreTrailingWhiteSpace", "true", "Drop spaces after a cell.");

  private static final long serialVersionUID = 1L;

  static {
    ALL.flag(PREFIX + "multiLine", "", "No effect: a quoted cell may always span lines.");
    ALL.choice(PREFIX + "mode", List.of("FAILFAST"), "A bad row fails the batch, or is rejected.");
  }

  /** Keys ignore case, as in Spark. Values are not trimmed, since a separator may be a space. */
  private final TreeMap<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final LocaleFormat locale;
  private final boolean findsTotals;

  public CsvOptions(Settings settings) {
    values.putAll(settings.under(PREFIX));
    this.findsTotals = settings.get(StreamerOptions.TOTALS).equals("auto");
    values.forEach(
        (key, value) ->
            StreamerOptions.check(
                ALL.list().stream().filter(option -> option.key().equalsIgnoreCase(key)),
                key,
                value));
    this.locale =
        LocaleFormat.of(
            settings, Stream.of(TIMESTAMP, DATE).flatMap(option -> find(option).stream()).toList());
  }

  public Optional<String> encoding() {
    return find(ENCODING).or(() -> find(CHARSET));
  }

  boolean findsTotals() {
    return findsTotals;
  }

  LocaleFormat locale() {
    return locale;
  }

  Optional<String> delimiter() {
    return find(SEP).or(() -> find(DELIMITER)).map(given -> given.replace("\\t", "\t"));
  }

  char letter(Setting<String> option, char fallback) {
    return find(option).map(given -> given.charAt(given.length() - 1)).orElse(fallback);
  }

  <T> Optional<T> find(Setting<T> option) {
    return Optional.ofNullable(values.get(option.key()))
        .filter(value -> !value.isEmpty())
        .map(option.parser());
  }

  private static Setting<String> letter(String name, String doc) {
    return ALL.matching(PREFIX + name, "\\\\?.?", "one character", doc);
  }

  private static Setting<String> pattern(String name, String doc) {
    return ALL.add(
        PREFIX + name,
        "a date pattern such as dd.MM.yyyy",
        "",
        doc,
        text -> {
          new DateTimeFormatterBuilder().appendPattern(text);
          return text;
        });
  }
}
