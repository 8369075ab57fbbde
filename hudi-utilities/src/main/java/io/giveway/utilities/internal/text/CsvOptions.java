package io.giveway.utilities.internal.text;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.Spelling;
import java.io.Serializable;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The user's {@code hoodie.streamer.csv.*}, under Spark's names. What they leave open is detected.
 */
public final class CsvOptions implements Serializable {
  public static final String PREFIX = "hoodie.streamer.csv.";

  private static final long serialVersionUID = 1L;
  private static final List<String> KNOWN =
      List.of(
          "sep",
          "delimiter",
          "header",
          "quote",
          "escape",
          "comment",
          "encoding",
          "charset",
          "nullValue",
          "dateFormat",
          "timestampFormat",
          "inferSchema",
          "multiLine",
          "ignoreLeadingWhiteSpace",
          "ignoreTrailingWhiteSpace");

  private final TreeMap<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Spelling spelling;

  public CsvOptions(Settings settings) {
    settings
        .under(PREFIX)
        .forEach((key, value) -> options.put(key.substring(PREFIX.length()), value));
    options.forEach(CsvOptions::check);
    this.spelling =
        Spelling.of(
            settings,
            Stream.of("timestampFormat", "dateFormat")
                .flatMap(name -> text(name).stream())
                .toList());
  }

  public Optional<String> encoding() {
    return text("encoding").or(() -> text("charset"));
  }

  Spelling spelling() {
    return spelling;
  }

  Optional<String> delimiter() {
    return text("sep").or(() -> text("delimiter")).map(given -> given.replace("\\t", "\t"));
  }

  Optional<Boolean> flag(String name) {
    return text(name).map(Boolean::parseBoolean);
  }

  char letter(String name, char fallback) {
    return text(name).map(given -> given.charAt(given.length() - 1)).orElse(fallback);
  }

  Optional<String> text(String name) {
    return Optional.ofNullable(options.get(name)).filter(value -> !value.isEmpty());
  }

  private static void check(String name, String value) {
    String kind = name.toLowerCase(Locale.ROOT);
    if (KNOWN.stream().noneMatch(name::equalsIgnoreCase)
        && !(kind.equals("mode") && value.equalsIgnoreCase("FAILFAST"))) {
      throw new GivewayException(
          "Option %s%s is not supported. Remove it; Giveway has %s, and %s for bad rows."
              .formatted(PREFIX, name, String.join(", ", KNOWN), StreamerOptions.REJECTS.key()));
    }
    if (kind.matches("header|inferschema|multiline|ignore.*") && !value.matches("(?i)true|false")) {
      throw new GivewayException(
          "Option %s%s is '%s', but must be true or false.".formatted(PREFIX, name, value));
    }
    if (kind.matches("quote|escape|comment") && !value.matches("\\\\?.?")) {
      throw new GivewayException(
          "Option %s%s is '%s', but must be one character.".formatted(PREFIX, name, value));
    }
    try {
      new DateTimeFormatterBuilder().appendPattern(kind.endsWith("format") ? value : "");
    } catch (IllegalArgumentException e) {
      throw new GivewayException(
          "Option %s%s is no date pattern: %s. Correct it."
              .formatted(PREFIX, name, e.getMessage()));
    }
  }
}
