package io.giveway.utilities.internal.source.jdbc;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.table.StoredRows;
import java.io.Serializable;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** The incremental column, whose value grows with each change. Times use {@code java.time}. */
record GrowingColumn(StructField field) implements Serializable {
  /** SQL Server's datetime counts in 1/300 s, and its driver rounds that to milliseconds. */
  private static final Duration ROUNDING = Duration.ofNanos(500_000);

  static GrowingColumn of(Settings settings, StructType type) {
    String key = JdbcSourceFactory.COLUMN.key();
    String name =
        StringUtils.strip(
            StreamerOptions.require(settings, key, "the column whose value grows"), "\"`");
    return Stream.of(type.fields())
        .filter(field -> field.name().equalsIgnoreCase(name))
        .max(Comparator.comparing(field -> field.name().equals(name)))
        .map(GrowingColumn::new)
        .orElseThrow(
            () ->
                new GivewayException(
                    "Option %s names %s, which the table does not have. Use one of: %s."
                        .formatted(key, name, String.join(", ", type.fieldNames()))));
  }

  Column column() {
    return StoredRows.column(field.name());
  }

  /** Text values cannot be compared here, because only the database knows their collation. */
  boolean isText() {
    return field.dataType() instanceof StringType;
  }

  /** Returns a bound just below or above the value, which allows for the driver's rounding. */
  Object bound(Object value, boolean above) {
    boolean rounded =
        value instanceof Temporal && !(value instanceof LocalDate) && JdbcTypes.scale(field) == 3;
    return rounded ? ((Temporal) value).plus(above ? ROUNDING : ROUNDING.negated()) : value;
  }

  /** Returns the value moved back by the duration, or empty if it is not a date or a time. */
  Optional<Object> earlier(Object value, Duration time) {
    if (value instanceof LocalDate day) {
      return Optional.of(day.minusDays(time.toDays() + 2));
    }
    return value instanceof Temporal moment ? Optional.of(moment.minus(time)) : Optional.empty();
  }

  /** Formats a value as Hudi's streamer does in its checkpoint. */
  String checkpoint(Object value) {
    if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
    }
    return value instanceof Instant time
        ? StringUtils.removeEnd(Timestamp.from(time).toString(), ".0")
        : exact(value);
  }

  String exact(Object value) {
    return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
  }

  Object parse(String text) {
    DataType type = field.dataType();
    String time = text.length() == 10 ? text + " 00:00:00" : text;
    try {
      if (type instanceof TimestampType) {
        return text.endsWith("Z") ? Instant.parse(text) : Timestamp.valueOf(time).toInstant();
      } else if (type instanceof TimestampNTZType) {
        return LocalDateTime.parse(time.replace(' ', 'T'));
      } else if (type instanceof IntegralType) {
        return Long.valueOf(text);
      } else if (type instanceof NumericType) {
        return new BigDecimal(text);
      }
      return type instanceof DateType ? LocalDate.parse(text) : text;
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new GivewayException(
          "The checkpoint '%.60s' is not a valid value of column %s, whose type is %s. Give a valid one with --checkpoint."
              .formatted(text, field.name(), type.simpleString()));
    }
  }

  /** Whether the value is further ahead than time zones and clock skew can explain. */
  static boolean isInTheFuture(Object value) {
    Object time = value instanceof Instant instant ? instant.atOffset(ZoneOffset.UTC) : value;
    return time instanceof Temporal given
        && LocalDate.from(given)
            .isAfter(LocalDate.ofInstant(Instant.now(), ZoneOffset.UTC).plusDays(2));
  }

  /** Compares two values of a column that is not text. */
  @SuppressWarnings("unchecked") // Both are of one class, apart from numbers.
  static int compare(Object one, Object other) {
    return one instanceof Number
        ? new BigDecimal(one.toString()).compareTo(new BigDecimal(other.toString()))
        : ((Comparable<Object>) one).compareTo(other);
  }
}
