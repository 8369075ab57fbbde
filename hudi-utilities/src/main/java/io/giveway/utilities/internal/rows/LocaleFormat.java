package io.giveway.utilities.internal.rows;

import io.giveway.table.internal.config.Setting;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.config.StreamerOptions;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The format of a column's numbers and dates.
 *
 * @param mark the decimal mark: {@code point}, {@code comma} or {@code auto}
 * @param order the date order: {@code DMY}, {@code MDY} or {@code auto}
 * @param patterns the user's date and time patterns, which are tried first
 * @param usualMark the decimal mark that is usual with the file's delimiter
 * @param column supplies the evidence of the whole column; called only for an ambiguous value
 */
public record LocaleFormat(
    String mark, String order, List<String> patterns, String usualMark, Supplier<Evidence> column)
    implements Serializable {
  static final String AUTO = "auto";
  private static final String POINT = "point";

  /** Matches dates that may be version numbers, such as 10.11.12 or 10.3.1120. */
  private static final Pattern VERSION =
      Pattern.compile("\\d\\d?\\.\\d\\d?\\.(\\d\\d|(?!1[89]|2[01]|9999)\\d{4})");

  /** What the values of one column prove about its decimal mark and date order. */
  public static final class Evidence {
    private final List<Evidence> file;
    private final Set<String> marks = new HashSet<>();
    private final Set<String> orders = new HashSet<>();
    private boolean dates = true;
    private boolean numbers = true;
    private boolean amounts;
    private boolean fractions;
    private boolean assumesPoint;
    private @Nullable Boolean usualElsewhere;

    /** In a comma-separated file the mark is a point, unless the column has a comma. */
    private Evidence(String delimiter, List<Evidence> file) {
      this.assumesPoint = delimiter.equals(",");
      this.file = file;
    }

    public static List<Evidence> ofFile(String delimiter, int columns) {
      List<Evidence> file = new ArrayList<>();
      while (file.size() < columns) {
        file.add(new Evidence(delimiter, file));
      }
      return file;
    }

    public void see(String text) {
      assumesPoint &= text.indexOf(',') < 0;
      dates = dates && addProof(DateTimeParser.readings(text).keySet(), orders);
      Map<String, BigDecimal> readings = NumberParser.readings(text);
      numbers &= !readings.isEmpty();
      if (!readings.isEmpty() && !NumberParser.isDoubtful(text)) {
        addProof(readings.keySet(), marks);
        for (BigDecimal number : readings.values()) {
          fractions |= number.scale() > 0;
          amounts |= fractions || number.signum() < 0;
        }
      }
    }

    private Set<String> marks() {
      return marks.isEmpty() && assumesPoint ? Set.of(POINT) : marks;
    }

    /** Whether another numeric column uses the usual mark. A file is assumed to use only one. */
    private boolean othersHave(String usual) {
      if (usualElsewhere == null) {
        usualElsewhere =
            file.stream()
                .anyMatch(
                    other ->
                        !other.equals(this)
                            && other.numbers
                            && other.fractions
                            && other.marks().equals(Set.of(usual)));
      }
      return usualElsewhere;
    }

    private static boolean addProof(Set<String> readings, Set<String> proven) {
      if (readings.size() == 1 && !readings.contains(AUTO)) {
        proven.addAll(readings);
      }
      return !readings.isEmpty();
    }
  }

  public static LocaleFormat of(Settings settings, List<String> patterns) {
    return new LocaleFormat(
        settings.get(StreamerOptions.DECIMAL_MARK),
        settings.get(StreamerOptions.DATE_ORDER),
        patterns,
        POINT,
        (Supplier<Evidence> & Serializable) () -> new Evidence("", List.of()));
  }

  public LocaleFormat in(String delimiter, Supplier<Evidence> values) {
    return new LocaleFormat(mark, order, patterns, delimiter.equals(";") ? "comma" : POINT, values);
  }

  /** Parses the text with the given decimal mark. */
  public static Optional<BigDecimal> number(String text, String mark) {
    return under(NumberParser.readings(text), mark);
  }

  /**
   * Parses a number, or returns empty. Throws if it is ambiguous and {@code fits} cannot decide.
   */
  Optional<BigDecimal> number(String text, Predicate<BigDecimal> fits) {
    return choose(NumberParser.readings(text), StreamerOptions.DECIMAL_MARK, text, fits);
  }

  /** Whether a text that parses as a number may be a code instead. */
  boolean mayBeCode(String number) {
    if (NumberParser.isDoubtful(number)) {
      return !(mark.equals("comma") && number.contains(".")) && !column.get().amounts;
    }
    return mark.equals(AUTO)
        && number.indexOf(usualMark.equals(POINT) ? ',' : '.') >= 0
        && number(number, usualMark).isEmpty()
        && column.get().othersHave(usualMark);
  }

  /** Parses a {@link LocalDate}, {@link LocalDateTime} or {@link Instant}. Throws if ambiguous. */
  Optional<Temporal> time(String text) {
    return byPattern(text)
        .or(
            () ->
                choose(
                    DateTimeParser.readings(text), StreamerOptions.DATE_ORDER, text, time -> true));
  }

  /** Whether a text that parses as a date may be a version number instead. */
  boolean mayBeVersion(String date) {
    return date.indexOf('.') > 0
        && order.equals(AUTO)
        && VERSION.matcher(date).matches()
        && byPattern(date).isEmpty();
  }

  private Optional<Temporal> byPattern(String text) {
    return patterns.isEmpty()
        ? Optional.empty()
        : patterns.stream()
            .flatMap(pattern -> DateTimeParser.parse(text, pattern).stream())
            .findFirst();
  }

  /**
   * Picks a reading by the option, the column's values, {@code fits}, or else the other columns.
   */
  private <T> Optional<T> choose(
      Map<String, T> readings, Setting<String> option, String text, Predicate<T> fits) {
    boolean isMark = option.key().equals(StreamerOptions.DECIMAL_MARK.key());
    String choice = isMark ? mark : order;
    if (!choice.equals(AUTO) || readings.isEmpty()) {
      return under(readings, choice);
    } else if (readings.size() == 1) {
      return Optional.of(readings.entrySet().iterator().next().getValue());
    }
    Set<String> found = isMark ? column.get().marks() : column.get().orders;
    if (found.size() == 1 || (found.isEmpty() && readings.containsKey(AUTO))) {
      return under(readings, found.isEmpty() ? AUTO : found.iterator().next());
    }
    List<T> fitting = readings.values().stream().filter(fits).toList();
    if (fitting.size() == 1) {
      return Optional.of(fitting.get(0));
    } else if (isMark && found.isEmpty() && column.get().othersHave(usualMark)) {
      return under(readings, usualMark);
    }
    throw new BadValueException(
        "'%s' can be read in two ways; set %s to %s"
            .formatted(text, option.key(), isMark ? "point or comma" : "DMY or MDY"));
  }

  private static <T> Optional<T> under(Map<String, T> readings, String choice) {
    return Optional.ofNullable(readings.getOrDefault(choice, readings.get(AUTO)));
  }
}
