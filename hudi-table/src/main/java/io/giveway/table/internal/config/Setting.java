package io.giveway.table.internal.config;

import io.giveway.clustering.GivewayException;
import java.time.DateTimeException;
import java.util.function.Function;

/**
 * The declaration of one option, as an {@link OptionGroup} makes it.
 *
 * @param type what a valid value is, in words for the docs and for errors
 * @param fallback the default; empty text if there is none
 * @param parser throws {@link IllegalArgumentException} on any other value
 */
public record Setting<T>(
    String key, String type, String fallback, String description, Function<String, T> parser) {
  /** Parses a value. {@code name} is the key as the user wrote it, for the error message. */
  public T parse(String name, String text) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new GivewayException(
          "Option %s is '%s', but must be %s. Correct it, or remove it to get the default (%s)."
              .formatted(name, text, type, fallback.isEmpty() ? "none" : fallback));
    }
  }
}
