package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * The declaration of one option.
 *
 * @param type what a valid value is, in words for the docs and for errors
 * @param parser throws {@link IllegalArgumentException} on any other value
 */
public record Setting<T>(
    String key, String type, String fallback, String description, Function<String, T> parser) {

  static Setting<Integer> count(String key, int least, int fallback, String description) {
    return new Setting<>(
        key,
        "a whole number, " + least + " or more",
        String.valueOf(fallback),
        description,
        text -> atLeast(least, text));
  }

  static Setting<Integer> percent(String key, int fallback, String description) {
    return new Setting<>(
        key,
        "a percentage, 1 to 100",
        String.valueOf(fallback),
        description,
        text -> {
          int value = atLeast(1, text);
          if (value > 100) {
            throw new IllegalArgumentException(text);
          }
          return value;
        });
  }

  static Setting<Duration> millis(String key, int least, int fallback, String description) {
    return new Setting<>(
        key,
        "milliseconds, " + least + " or more",
        String.valueOf(fallback),
        description,
        text -> Duration.ofMillis(atLeast(least, text)));
  }

  static Setting<Duration> minutes(String key, int fallback, String description) {
    return new Setting<>(
        key,
        "minutes, 1 or more",
        String.valueOf(fallback),
        description,
        text -> Duration.ofMinutes(atLeast(1, text)));
  }

  static Setting<Boolean> flag(String key, String fallback, String description) {
    return new Setting<>(
        key,
        "true or false",
        fallback,
        description,
        text ->
            switch (text.toLowerCase(Locale.ROOT)) {
              case "true" -> true;
              case "false" -> false;
              default -> throw new IllegalArgumentException(text);
            });
  }

  static Setting<List<String>> list(String key, String description) {
    return new Setting<>(key, "a comma-separated list", "", description, Settings::split);
  }

  static Setting<String> className(String key, String fallback, String description) {
    return new Setting<>(key, "a class name", fallback, description, text -> text);
  }

  static Setting<String> text(String key, String fallback, String description) {
    return new Setting<>(key, "text", fallback, description, text -> text);
  }

  /** One of some words, in any letter case. The first is the default. */
  static Setting<String> choice(String key, List<String> words, String description) {
    return new Setting<>(
        key,
        "one of " + String.join(", ", words),
        words.get(0),
        description,
        text ->
            words.stream()
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(text)));
  }

  static Setting<Duration> duration(String key, String fallback, String description) {
    return new Setting<>(
        key, "a duration such as 30 s, 5min or 1 h", fallback, description, Units::duration);
  }

  static Setting<Long> size(String key, long least, String fallback, String description) {
    return new Setting<>(
        key,
        "a size such as 64 MB, of %d bytes or more".formatted(least),
        fallback,
        description,
        text ->
            Optional.of(Units.bytes(text))
                .filter(bytes -> bytes >= least)
                .orElseThrow(() -> new IllegalArgumentException(text)));
  }

  static Setting<ZoneId> zone(String key, String description) {
    return new Setting<>(
        key, "a time zone such as Europe/Berlin or GMT-08:00", "UTC", description, ZoneId::of);
  }

  T parse(String text) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new GivewayException(
          "Option %s is '%s', but must be %s. Correct it, or remove it to get the default (%s)."
              .formatted(key, text, type, fallback));
    }
  }

  private static int atLeast(int least, String text) {
    int value = Integer.parseInt(text);
    if (value < least) {
      throw new IllegalArgumentException(text);
    }
    return value;
  }
}
