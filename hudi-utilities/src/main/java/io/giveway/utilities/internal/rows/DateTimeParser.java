package io.giveway.utilities.internal.rows;

import io.giveway.table.internal.runtime.Registry;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Parses dates and times in common human-written formats. */
final class DateTimeParser {
  private static final int MIN_LENGTH = 5;
  private static final int MAX_LENGTH = 64;
  private static final String ISO = "0000-00-00 00:00:00";
  private static final Pattern SHAPE =
      Pattern.compile(
          "(?:[a-z]{3,9}, )?(?<a>\\d{1,4}|[a-z]{3,9})(?<gap>[-/. ]) ?(?<b>\\d{1,2}|[a-z]{3,9})(?:\\k<gap>|, ) ?(?<c>\\d{1,4})"
              + "(?:(?:t|,? +)(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
              + "(?:\\h?(?<half>[ap])m)? ?(?<zone>z|utc|gmt|[+-]\\d\\d(?::?\\d\\d)?)?)?");

  private DateTimeParser() {}

  /**
   * Returns the value for each date order (DMY, MDY) that fits the text, and for {@code auto} if
   * the text is unambiguous or has a conventional reading.
   */
  static Map<String, Temporal> readings(String raw) {
    if (raw.length() > MAX_LENGTH
        || raw.length() < MIN_LENGTH
        || NumberParser.plainDecimals(raw) >= 0) {
      return Map.of();
    }
    Temporal iso = iso(raw);
    if (iso != null) {
      return Map.of(LocaleFormat.AUTO, iso);
    }
    Matcher text = SHAPE.matcher(raw.strip().toLowerCase(Locale.ROOT));
    if (!text.matches()) {
      return Map.of();
    }
    String a = text.group("a");
    String b = text.group("b");
    String c = text.group("c");
    String gap = text.group("gap");
    Map<String, Temporal> readings = new HashMap<>();
    if (a.length() == 4 && isNumber(a)) {
      build(text, a, b, c).ifPresent(time -> readings.put(LocaleFormat.AUTO, time));
    } else if (!isNumber(a)) {
      build(text, c, a, b).ifPresent(time -> readings.put(LocaleFormat.AUTO, time));
    } else if (!isNumber(b)) {
      build(text, c, b, a).ifPresent(time -> readings.put(LocaleFormat.AUTO, time));
    } else if (gap.equals("/")
        || (c.length() == 4 && !gap.equals(" "))
        || (gap.equals(".") && a.length() + b.length() == 4)) {
      build(text, c, b, a).ifPresent(time -> readings.put("DMY", time));
      build(text, c, a, b).ifPresent(time -> readings.put("MDY", time));
      if (readings.size() == 2 && (gap.equals(".") || Integer.parseInt(a) == Integer.parseInt(b))) {
        readings.put(LocaleFormat.AUTO, Objects.requireNonNull(readings.get("DMY")));
      }
    }
    return readings;
  }

  static Optional<Temporal> parse(String text, String pattern) {
    try {
      TemporalAccessor time =
          Registry.shared(DateTimeParser.class, ConcurrentHashMap<String, DateTimeFormatter>::new)
              .computeIfAbsent(pattern, key -> DateTimeFormatter.ofPattern(key, Locale.US))
              .parseBest(text.strip(), Instant::from, LocalDateTime::from, LocalDate::from);
      return Optional.of((Temporal) time);
    } catch (DateTimeException other) {
      return Optional.empty();
    }
  }

  /** A fast path without the regex for the usual forms, 2026-03-04 and 2026-03-04 13:05:00. */
  private static @Nullable Temporal iso(String text) {
    if (text.length() != 10 && text.length() != ISO.length()) {
      return null;
    }
    int[] parts = new int[6];
    for (int i = 0, part = 0; i < text.length(); i++) {
      char letter = text.charAt(i);
      if (ISO.charAt(i) == '0' && letter >= '0' && letter <= '9') {
        parts[part] = parts[part] * 10 + letter - '0';
      } else if (letter == ISO.charAt(i) || (i == 10 && letter == 'T')) {
        part++;
      } else {
        return null;
      }
    }
    try {
      LocalDate date = LocalDate.of(parts[0], parts[1], parts[2]);
      return text.length() == 10 ? date : date.atTime(parts[3], parts[4], parts[5]);
    } catch (DateTimeException noSuchDay) {
      return null;
    }
  }

  private static Optional<Temporal> build(Matcher text, String year, String month, String day) {
    if (!isNumber(day) || year.length() % 2 == 1) {
      return Optional.empty();
    }
    int number = Integer.parseInt(year);
    try {
      LocalDate date =
          LocalDate.of(
              year.length() == 4 ? number : number + (number < 69 ? 2000 : 1900),
              month(month),
              Integer.parseInt(day));
      return Optional.of(text.group("hour") == null ? date : withTime(date, text));
    } catch (DateTimeException noSuchDay) {
      return Optional.empty();
    }
  }

  private static Temporal withTime(LocalDate date, Matcher text) {
    int hour = Integer.parseInt(text.group("hour"));
    String half = text.group("half");
    String fraction = Objects.requireNonNullElse(text.group("fraction"), "");
    LocalDateTime time =
        date.atTime(
            half == null
                ? hour
                : ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
                    + (half.equals("p") ? 12 : 0),
            Integer.parseInt(text.group("minute")),
            Integer.parseInt(Objects.requireNonNullElse(text.group("second"), "0")),
            Integer.parseInt(StringUtils.rightPad(fraction, 9, '0')));
    String zone = text.group("zone");
    return zone == null ? time : time.atZone(ZoneId.of(zone.toUpperCase(Locale.ROOT))).toInstant();
  }

  private static int month(String text) {
    return isNumber(text)
        ? Integer.parseInt(text)
        : Stream.of(Month.values())
            .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
            .mapToInt(Month::getValue)
            .findFirst()
            .orElse(0);
  }

  private static boolean isNumber(String text) {
    return Character.isDigit(text.charAt(0));
  }
}
