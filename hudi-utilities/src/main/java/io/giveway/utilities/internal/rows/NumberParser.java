package io.giveway.utilities.internal.rows;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses numbers in common human-written formats. */
final class NumberParser {
  private static final int MAX_LENGTH = 100;

  /** A negative amount in accounting style, (1.50) or 1.50-. Without decimals it may be a code. */
  private static final Pattern LEDGER =
      Pattern.compile("^(?:\\((\\d.*[.,]\\d+)\\)|(\\d.*[.,]\\d+)-)$");

  /**
   * Excludes superscripts, fractions and circled digits, which would normalize to other numbers.
   */
  private static final Pattern ALLOWED_CHARACTERS =
      Pattern.compile("[\\p{Nd}\\p{P}\\p{Sm}\\h\\seE]+");

  /** Text that is never a number: leading zeros, a phone number or an IP address. */
  private static final Pattern CODE =
      Pattern.compile("[+-]?0\\d.*|\\+[\\d\\h]{7,}|\\d{1,3}(\\.\\d{3}){3}");

  /** Text that may be a code: a dialling code, grouped digits or a part number such as 12E3. */
  private static final Pattern DOUBTFUL =
      Pattern.compile("\\+\\d+|\\d+(\\h\\d+)+|\\d+(\\.\\d+){2,}|\\d+[eE]\\d+");

  private static final Map<String, Pattern> STYLES =
      Map.of("point", style("\\.", ","), "comma", style(",", "\\."));

  private NumberParser() {}

  /** Returns the value for each decimal mark that fits, or for {@code auto} if both agree. */
  static Map<String, BigDecimal> readings(String raw) {
    int decimals = plainDecimals(raw);
    if (decimals >= 0) {
      BigDecimal number = new BigDecimal(raw);
      return decimals == 3 && number.precision() >= 4 && number.precision() <= 6
          ? Map.of("point", number, "comma", number.movePointRight(3))
          : Map.of(decimals == 0 ? LocaleFormat.AUTO : "point", number);
    } else if (raw.length() > MAX_LENGTH || !ALLOWED_CHARACTERS.matcher(raw).matches()) {
      return Map.of();
    }
    String plain = Normalizer.normalize(raw, Normalizer.Form.NFKC).strip().replace('\u2212', '-');
    String text = LEDGER.matcher(plain).replaceFirst("-$1$2");
    Map<String, BigDecimal> readings = new HashMap<>();
    STYLES.forEach(
        (mark, style) -> {
          Matcher number = style.matcher(text);
          if (number.matches()) {
            String fraction =
                number.group("fraction") == null ? "" : "." + number.group("fraction");
            readings.put(
                mark,
                new BigDecimal(
                    number.group("sign")
                        + digits(number.group("whole"))
                        + fraction
                        + number.group("power")));
          }
        });
    return readings.size() == 2 && new HashSet<>(readings.values()).size() == 1
        ? Map.of(LocaleFormat.AUTO, readings.values().iterator().next())
        : readings;
  }

  /**
   * Returns the count of decimals of a plain number such as -12.5 or 7, or -1 for any other text.
   * Most numbers are plain, so this is the fast path that avoids the patterns.
   */
  static int plainDecimals(String text) {
    int start = text.startsWith("-") ? 1 : 0;
    int point = text.length();
    for (int i = start; i < text.length(); i++) {
      if (text.charAt(i) == '.' && point == text.length() && i < point - 1) {
        point = i;
      } else if (text.charAt(i) < '0' || text.charAt(i) > '9' || i > MAX_LENGTH) {
        return -1;
      }
    }
    return point == start || (text.charAt(start) == '0' && point > start + 1)
        ? -1
        : Math.max(0, text.length() - point - 1);
  }

  static boolean isPlainLong(String text) {
    return text.length() <= 18 && plainDecimals(text) == 0;
  }

  static boolean isCode(String text) {
    return plainDecimals(text) < 0 && CODE.matcher(text).matches();
  }

  /** Whether only the rest of its column can show that the text is a number and not a code. */
  static boolean isDoubtful(String text) {
    return plainDecimals(text) < 0 && DOUBTFUL.matcher(text).matches();
  }

  private static String digits(String grouped) {
    StringBuilder digits = new StringBuilder("0");
    grouped.chars().filter(Character::isDigit).forEach(digits::appendCodePoint);
    return digits.toString();
  }

  private static Pattern style(String decimal, String group) {
    return Pattern.compile(
        "(?<sign>[+-]?)(?="
            + decimal
            + "?\\d)(?<whole>\\d*|[1-9]\\d{0,2}(?<group>["
            + group
            + "'\u2019 ])\\d{3}(?:\\k<group>\\d{3})*)(?:"
            + decimal
            + "(?<fraction>\\d+))?(?<power>(?:[eE][+-]?\\d{1,3})?)");
  }
}
