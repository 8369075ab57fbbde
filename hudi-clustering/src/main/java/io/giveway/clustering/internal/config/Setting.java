package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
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

  T parse(String text) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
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
