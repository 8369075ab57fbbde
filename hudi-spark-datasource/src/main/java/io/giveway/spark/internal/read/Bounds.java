package io.giveway.spark.internal.read;

import io.giveway.spark.internal.support.ColumnTypes;
import io.giveway.table.internal.adapter.merge.TrueRanges;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The value range of one column in one file slice. Values are converted so that they compare as in
 * Spark: integers, dates and timestamps to longs, floating-point numbers to doubles without a
 * negative zero, and strings to UTF-8.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // The values of one column have one class.
record Bounds(Comparable least, Comparable greatest, boolean hasNulls) {
  /** From this day on, Spark's two calendars agree on dates and timestamps. */
  private static final LocalDate ONE_CALENDAR = LocalDate.of(1900, 1, 3);

  /**
   * Converts a stored range. Returns empty if the range may be wrong, or was recorded for a type
   * whose values sort differently. A stored infinity may stand for NaN.
   */
  static Optional<Bounds> of(HoodieColumnRangeMetadata<Comparable> range, DataType type) {
    if (TrueRanges.isInDoubt(range)) { // guard: false-ranges
      return Optional.empty();
    }
    Comparable least = stored(range.getMinValue(), type);
    Comparable greatest = stored(range.getMaxValue(), type);
    return least == null || greatest == null
        ? Optional.empty()
        : Optional.of(
            new Bounds(
                least,
                greatest.equals(Double.POSITIVE_INFINITY) ? (Comparable) Double.NaN : greatest,
                range.getNullCount() != 0));
  }

  /** Converts a query's constant. Returns empty if stored bounds may sort differently near it. */
  static Optional<Comparable> constant(Object value, DataType type) {
    if (type.equals(DataTypes.StringType)) {
      String text = value.toString();
      return Optional.<Comparable>of((UTF8String) value)
          .filter(unused -> TrueRanges.plainLength(text) == text.length());
    } else if (type.equals(DataTypes.DateType)) {
      return atLeast(value, ONE_CALENDAR.toEpochDay());
    } else if (ColumnTypes.isTimestamp(type)) {
      return atLeast(value, TimeUnit.DAYS.toMicros(ONE_CALENDAR.toEpochDay()));
    }
    return Optional.ofNullable(
        stored(value instanceof Decimal decimal ? decimal.toJavaBigDecimal() : value, type));
  }

  Bounds union(Bounds other) {
    return new Bounds(
        ObjectUtils.min(least, other.least),
        ObjectUtils.max(greatest, other.greatest),
        hasNulls || other.hasNulls);
  }

  boolean mayHaveBelow(Comparable value, boolean orEqual) {
    return least.compareTo(value) < (orEqual ? 1 : 0);
  }

  boolean mayHaveAbove(Comparable value, boolean orEqual) {
    return greatest.compareTo(value) > (orEqual ? -1 : 0);
  }

  boolean mayHave(Comparable value) {
    return mayHaveBelow(value, true) && mayHaveAbove(value, true);
  }

  boolean mayHavePrefix(UTF8String prefix) {
    return mayHaveAbove(prefix, true)
        && (mayHaveBelow(prefix, true) || ((UTF8String) least).startsWith(prefix));
  }

  private static Optional<Comparable> atLeast(Object value, long least) {
    long number = ((Number) value).longValue();
    return number >= least ? Optional.of(number) : Optional.empty();
  }

  private static @Nullable Comparable stored(@Nullable Object value, DataType type) {
    boolean whole =
        value instanceof Long
            || value instanceof Integer
            || value instanceof Short
            || value instanceof Byte;
    if (type instanceof IntegralType && value instanceof Number number && whole) {
      return number.longValue();
    } else if ((type.equals(DataTypes.DoubleType) && value instanceof Double)
        || (type.equals(DataTypes.FloatType) && value instanceof Float)) {
      return ((Number) value).doubleValue() + 0.0;
    } else if (type instanceof DecimalType && value instanceof BigDecimal decimal) {
      return decimal;
    } else if (type.equals(DataTypes.BooleanType) && value instanceof Boolean flag) {
      return flag;
    } else if (type.equals(DataTypes.StringType) && value instanceof String text) {
      // Hudi substitutes U+FFFD for bytes that are not valid UTF-8.
      return text.indexOf('\uFFFD') < 0 ? UTF8String.fromString(text) : null;
    } else if (type.equals(DataTypes.DateType)) {
      Object date = value instanceof java.sql.Date old ? old.toLocalDate() : value;
      return date instanceof LocalDate day ? day.toEpochDay() : null;
    }
    return ColumnTypes.isTimestamp(type) ? micros(value) : null;
  }

  private static @Nullable Long micros(@Nullable Object value) {
    if (value instanceof Instant instant) {
      return DateTimeUtils.instantToMicros(instant);
    } else if (value instanceof LocalDateTime local) {
      return DateTimeUtils.localDateTimeToMicros(local);
    }
    return value instanceof Long micros ? micros : null;
  }
}
