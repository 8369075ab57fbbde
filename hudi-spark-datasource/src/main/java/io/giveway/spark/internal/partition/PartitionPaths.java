package io.giveway.spark.internal.partition;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.PartitionTimeExtractor;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.shim.Plugins;
import io.giveway.table.internal.config.Settings;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a partition's values and its time from its path. */
final class PartitionPaths {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionPaths.class);
  private static final Pattern DIGITS = Pattern.compile("\\d+");

  /** The smallest time unit in a timestamp of 4, 6, 8, 10, 12 and 14 digits. */
  private static final List<ChronoUnit> UNITS =
      List.of(
          ChronoUnit.YEARS,
          ChronoUnit.MONTHS,
          ChronoUnit.DAYS,
          ChronoUnit.HOURS,
          ChronoUnit.MINUTES,
          ChronoUnit.SECONDS);

  private static final Pattern VARIABLE = Pattern.compile("\\$\\w+");

  private final String output;
  private final List<String> columns;
  private final UnaryOperator<String> decode;
  private final Duration interval;
  private final String pattern;
  private final ZoneId zone;
  private final PartitionTimeExtractor extractor;
  private final Set<String> reported =
      Collections.newSetFromMap(new org.apache.commons.collections4.map.LRUMap<>(1000));

  /** Creates the parser. {@code decode} turns one folder name of a path into its value. */
  PartitionPaths(
      String output, List<String> columns, UnaryOperator<String> decode, Settings settings) {
    this.output = output;
    if (columns.isEmpty()) {
      throw new GivewayException(
          "Partition commit is set, but the output has no partitions that come from the data. Partition it by a column, or remove the sink.partition-commit.* options.");
    }
    this.columns = columns;
    this.decode = decode;
    this.interval = settings.get(PartitionOptions.INTERVAL);
    this.pattern = settings.find(PartitionOptions.PATTERN).orElse("$" + columns.get(0));
    this.zone = settings.get(PartitionOptions.ZONE);
    this.extractor =
        settings.get(PartitionOptions.EXTRACTOR_KIND).equals("custom")
            ? Plugins.build(
                PartitionOptions.EXTRACTOR_CLASS.key(),
                settings.get(PartitionOptions.EXTRACTOR_CLASS),
                PartitionTimeExtractor.class,
                List.of())
            : byPattern(settings);
  }

  /** Returns the value of each column. Surplus folders belong to a value such as 2026/03/01. */
  Map<String, String> values(String partition) {
    List<String> levels = new ArrayList<>(List.of(partition.split("/", -1)));
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < columns.size() && !levels.isEmpty(); i++) {
      int taken = Math.max(1, levels.size() - (columns.size() - 1 - i));
      for (int level = 1; level < levels.size() && i + 1 < columns.size(); level++) {
        taken = levels.get(level).startsWith(columns.get(i + 1) + "=") ? level : taken;
      }
      String value = String.join("/", levels.subList(0, taken));
      levels.subList(0, taken).clear();
      String prefix = columns.get(i) + "=";
      values.put(
          columns.get(i),
          decode.apply(value.startsWith(prefix) ? value.substring(prefix.length()) : value));
    }
    return values;
  }

  /** Returns the start time. Warns and returns empty for a null value or an unparsable path. */
  Optional<Instant> time(String partition) {
    try {
      return Optional.of(start(partition).toInstant());
    } catch (RuntimeException e) {
      if (reported.add(partition)) {
        LOG.warn(
            "{}: partition '{}' has no time ({}), so the watermark never completes it. Check {} and {}, or set {}.",
            output,
            partition,
            e.getMessage(),
            PartitionOptions.PATTERN.key(),
            PartitionOptions.FORMATTER.key(),
            PartitionOptions.IDLE.key());
      }
      return Optional.empty();
    }
  }

  /** Returns the end time, or empty if the partition has no time. */
  Optional<Instant> end(String partition) {
    ZonedDateTime start;
    try {
      start = start(partition);
    } catch (RuntimeException noTime) {
      return Optional.empty();
    }
    int digits =
        values(partition).entrySet().stream()
            .filter(value -> pattern.contains("$" + value.getKey()))
            .flatMap(value -> DIGITS.matcher(value.getValue()).results())
            .mapToInt(group -> Math.max(2, group.group().length()))
            .sum();
    ChronoUnit unit =
        digits < 4 ? ChronoUnit.SECONDS : UNITS.get(Math.min(UNITS.size() - 1, digits / 2 - 2));
    return Optional.of(
        (interval.isZero() ? start.plus(1, unit) : start.plus(interval)).toInstant());
  }

  private ZonedDateTime start(String partition) {
    return extractor.extract(columns, List.copyOf(values(partition).values())).atZone(zone);
  }

  private PartitionTimeExtractor byPattern(Settings settings) {
    // Match the longest name first, so that $hour is not read as $h.
    Pattern names =
        Pattern.compile(
            columns.stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(Pattern::quote)
                .collect(Collectors.joining("|", "\\$(", ")")));
    Matcher unknown = VARIABLE.matcher(names.matcher(pattern).replaceAll(" "));
    if (unknown.find()) {
      throw new GivewayException(
          "Option %s has %s, which is not a partition column. Choose from: $%s."
              .formatted(
                  PartitionOptions.PATTERN.key(), unknown.group(), String.join(", $", columns)));
    }
    DateTimeFormatter formatter = formatter(settings);
    return (keys, values) -> {
      String text =
          names
              .matcher(pattern)
              .replaceAll(
                  name -> Matcher.quoteReplacement(values.get(keys.indexOf(name.group(1)))));
      TemporalAccessor parsed = formatter.parse(text);
      LocalDate date =
          Objects.requireNonNullElseGet(
              parsed.query(TemporalQueries.localDate()), () -> YearMonth.from(parsed).atDay(1));
      LocalTime time = parsed.query(TemporalQueries.localTime());
      if (time == null && parsed.isSupported(ChronoField.HOUR_OF_AMPM)) {
        throw new DateTimeException(
            "the formatter has 'hh' but no AM/PM field 'a'; use 'HH' for the hour of the day");
      }
      return date.atTime(time == null ? LocalTime.MIDNIGHT : time);
    };
  }

  private static DateTimeFormatter formatter(Settings settings) {
    String pattern = settings.find(PartitionOptions.FORMATTER).orElse("u-M-d[ H:m:s[.SSS]]");
    try {
      return DateTimeFormatter.ofPattern(pattern, Locale.ROOT);
    } catch (IllegalArgumentException e) {
      throw new GivewayException(
          "Option %s is '%s', which is not a valid date pattern: %s. Correct it, as in yyyy-MM-dd HH:mm:ss."
              .formatted(PartitionOptions.FORMATTER.key(), pattern, e.getMessage()));
    }
  }
}
