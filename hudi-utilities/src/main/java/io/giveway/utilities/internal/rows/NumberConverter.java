package io.giveway.utilities.internal.rows;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;

/**
 * Converts a value to a column's numeric type, unless that would change the value.
 *
 * @param declared whether the user gave the type. Digits then count as a number even if they look
 *     like a code, a fraction may be rounded to a float or a double, and a decimal may be Base64.
 * @param stored the columns that already have a type, which then decides an ambiguous value
 */
record NumberConverter(LocaleFormat locale, boolean declared, Set<String> stored)
    implements Serializable {
  static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private static final int MAX_DIGITS = 400;

  /** Returns empty if the value does not fit. Throws if it is ambiguous or may be a code. */
  Optional<Object> convert(Object value, DataType type, String column) {
    if (type instanceof LongType
        && value instanceof CsvCell cell
        && NumberParser.isPlainLong(cell.text())) {
      return Optional.of(Long.valueOf(cell.text()));
    }
    boolean floating = type instanceof DoubleType || type instanceof FloatType;
    if (floating && isFloatingPoint(value)) {
      double number =
          value instanceof Number given
              ? given.doubleValue()
              : Double.parseDouble(value.toString());
      if (type instanceof DoubleType) {
        return Optional.of(number);
      } else if (Double.compare((float) number, number) == 0) {
        return Optional.of((float) number);
      }
    }
    Optional<BigDecimal> number = exact(value, type, column);
    if (number.isEmpty()
        && declared
        && value instanceof String text
        && text.length() % 4 == 0
        && type instanceof DecimalType decimal) {
      BigInteger unscaled = new BigInteger(Base64.getDecoder().decode(text));
      return fit(new BigDecimal(unscaled, decimal.scale()), type);
    }
    return number.flatMap(found -> fit(found, type));
  }

  /** Returns the exact value, or empty if it is not a finite number. */
  Optional<BigDecimal> exact(Object value, DataType type, String column) {
    if (value instanceof BigDecimal number) {
      return Optional.of(number);
    } else if (value instanceof Long || value instanceof Integer) {
      return Optional.of(BigDecimal.valueOf(((Number) value).longValue()));
    } else if (value instanceof Number) {
      return NOT_FINITE.contains(value.toString())
          ? Optional.empty()
          : Optional.of(
              new BigDecimal(
                  value instanceof Double number
                      ? NumberOutput.toString(number, true)
                      : value.toString()));
    }
    String text = value.toString().strip();
    LocaleFormat format = value instanceof CsvCell cell ? cell.locale() : locale;
    boolean settled = declared || stored.contains(column);
    Optional<BigDecimal> number =
        !declared && NumberParser.isCode(text)
            ? Optional.empty()
            : format.number(text, reading -> settled && fit(reading, type).isPresent());
    if (!settled && number.isPresent() && format.mayBeCode(text)) {
      throw new BadValueException(
          "'%s' may be a number or a code; give a schema file that declares its type"
              .formatted(text));
    }
    return number;
  }

  private Optional<Object> fit(BigDecimal number, DataType type) {
    if (Math.abs((long) number.scale()) > MAX_DIGITS) {
      return Optional.empty();
    } else if (type instanceof DoubleType) {
      double near = number.doubleValue();
      boolean kept =
          Double.isFinite(near)
              && ((number.precision() <= 15 && Math.abs(near) >= Double.MIN_NORMAL)
                  || keeps(number, NumberOutput.toString(near, true)));
      return kept ? Optional.of(near) : Optional.empty();
    } else if (type instanceof FloatType) {
      float near = number.floatValue();
      return Float.isFinite(near) && keeps(number, NumberOutput.toString(near, true))
          ? Optional.of(near)
          : Optional.empty();
    }
    try {
      if (type instanceof DecimalType decimal) {
        return Optional.of(number.setScale(decimal.scale(), RoundingMode.UNNECESSARY))
            .filter(scaled -> scaled.precision() <= decimal.precision())
            .map(scaled -> Decimal.apply(scaled, decimal.precision(), decimal.scale()));
      } else if (type instanceof LongType) {
        return Optional.of(number.longValueExact());
      } else if (type instanceof IntegerType) {
        return Optional.of(number.intValueExact());
      }
      return Optional.of(
          type instanceof ShortType
              ? (Object) number.shortValueExact()
              : (Object) number.byteValueExact());
    } catch (ArithmeticException cutOff) {
      return Optional.empty();
    }
  }

  /** Whether the value as printed is close enough. Integers may be ids, so they must be exact. */
  private boolean keeps(BigDecimal number, String stored) {
    return (declared && number.scale() != 0) || new BigDecimal(stored).compareTo(number) == 0;
  }

  private static boolean isFloatingPoint(Object value) {
    return value instanceof Double
        || value instanceof Float
        || (!(value instanceof Number) && NOT_FINITE.contains(value.toString()));
  }
}
