package io.giveway.table.internal.config;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses durations and sizes in Flink's formats, and throws on any other text. */
final class Units {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,15})\\s*(\\p{L}*)");

  private Units() {}

  static Duration duration(String text) {
    Matcher amount = match(text);
    ChronoUnit unit =
        switch (amount.group(2).toLowerCase(Locale.ROOT)) {
          case "d", "day", "days" -> ChronoUnit.DAYS;
          case "h", "hour", "hours" -> ChronoUnit.HOURS;
          case "m", "min", "mins", "minute", "minutes" -> ChronoUnit.MINUTES;
          case "s", "sec", "secs", "second", "seconds" -> ChronoUnit.SECONDS;
          case "", "ms", "milli", "millis", "millisecond", "milliseconds" -> ChronoUnit.MILLIS;
          case "µs", "micro", "micros", "microsecond", "microseconds" -> ChronoUnit.MICROS;
          case "ns", "nano", "nanos", "nanosecond", "nanoseconds" -> ChronoUnit.NANOS;
          default -> throw new IllegalArgumentException(text);
        };
    long count = Long.parseLong(amount.group(1));
    if (count > Duration.ofDays(36_500).dividedBy(unit.getDuration())) {
      throw new IllegalArgumentException(text);
    }
    return Duration.of(count, unit);
  }

  static long bytes(String text) {
    Matcher amount = match(text);
    int shift =
        switch (amount.group(2).toLowerCase(Locale.ROOT)) {
          case "", "b", "bytes" -> 0;
          case "k", "kb", "kib", "kibibytes" -> 10;
          case "m", "mb", "mib", "mebibytes" -> 20;
          case "g", "gb", "gib", "gibibytes" -> 30;
          case "t", "tb", "tib", "tebibytes" -> 40;
          default -> throw new IllegalArgumentException(text);
        };
    long count = Long.parseLong(amount.group(1));
    if (count > Long.MAX_VALUE >> shift) {
      throw new IllegalArgumentException(text);
    }
    return count << shift;
  }

  private static Matcher match(String text) {
    Matcher amount = AMOUNT.matcher(text);
    if (!amount.matches()) {
      throw new IllegalArgumentException(text);
    }
    return amount;
  }
}
