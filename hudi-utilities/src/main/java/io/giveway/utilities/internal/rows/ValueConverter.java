package io.giveway.utilities.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.shim.SparkValues;
import io.giveway.utilities.internal.shim.TypedRow;
import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * Converts a plain value to Spark's internal form of a type. Throws if the value would change.
 *
 * @param base64 whether JSON holds bytes as Base64, and not as UTF-8 text
 */
record ValueConverter(NumberConverter numbers, ZoneId zone, boolean base64)
    implements RowConverter.Leaves, Serializable {
  private static final Set<DataType> TIMES =
      Set.of(DataTypes.DateType, DataTypes.TimestampType, DataTypes.TimestampNTZType);

  static boolean supports(DataType type) {
    return type instanceof NumericType
        || TIMES.contains(type)
        || type instanceof StringType
        || type instanceof BooleanType
        || type instanceof BinaryType;
  }

  @Override
  public Object convert(Object value, DataType type, String unit, String column) {
    if (unit.startsWith(AvroSchemas.ONE_OF)
        && !Settings.split(unit.substring(AvroSchemas.ONE_OF.length()))
            .contains(value.toString())) {
      throw new BadValueException("'%.60s' is not %.200s".formatted(value, unit));
    }
    try {
      if (type instanceof StringType && !(value instanceof byte[])) {
        boolean nested = value instanceof Map || value instanceof List || value instanceof TypedRow;
        return SparkValues.of(nested ? Json.format(value) : value.toString());
      } else if (type instanceof NumericType) {
        return numbers.convert(value, type, column).orElseThrow();
      } else if (type instanceof BooleanType
          && Set.of("true", "false").contains(value.toString().strip().toLowerCase(Locale.ROOT))) {
        return Boolean.parseBoolean(value.toString().strip());
      } else if (type instanceof BinaryType
          && !(value instanceof Number || value instanceof Boolean)) {
        if (value instanceof byte[]) {
          return value;
        }
        return base64 || value instanceof CsvCell
            ? Base64.getDecoder().decode(value.toString())
            : value.toString().getBytes(UTF_8);
      } else if (TIMES.contains(type)) {
        return SparkValues.of(time(precise(temporal(value, type, unit), unit), type));
      }
    } catch (ArithmeticException
        | IllegalArgumentException
        | DateTimeException
        | NoSuchElementException e) {
      throw mismatch(value, type);
    }
    throw mismatch(value, type);
  }

  static BadValueException mismatch(Object value, DataType type) {
    return new BadValueException(
        "%s does not fit the type %.60s%s"
            .formatted(
                StringUtils.abbreviate(Json.format(value), 60),
                type.simpleString(),
                value instanceof CsvCell cell && cell.text().chars().noneMatch(Character::isDigit)
                    ? "; if it means null, set %scsv.nullValue"
                        .formatted(StreamerOptions.STOCK_PREFIX)
                    : ""));
  }

  private static Temporal precise(Temporal time, String unit) {
    boolean millis = unit.endsWith("millis");
    if (time.isSupported(ChronoField.NANO_OF_SECOND)
        && time.get(ChronoField.NANO_OF_SECOND) % (millis ? 1_000_000 : 1000) != 0) {
      throw new BadValueException(
          "%s is more precise than the column's %sseconds"
              .formatted(time, millis ? "milli" : "micro"));
    }
    return time;
  }

  private Temporal temporal(Object value, DataType type, String unit) {
    if (value instanceof Temporal time) {
      return time;
    }
    if (!(value instanceof Number)) {
      LocaleFormat locale = value instanceof CsvCell cell ? cell.locale() : numbers.locale();
      return locale.time(value.toString()).orElseThrow();
    }
    long count = Long.parseLong(value.toString());
    if (type instanceof DateType) {
      return LocalDate.ofEpochDay(count);
    }
    if (unit.isEmpty()) {
      throw new BadValueException(
          count
              + " is a time in an unknown unit; give a schema file with timestamp-millis or timestamp-micros");
    }
    Instant instant =
        Instant.EPOCH.plus(count, unit.endsWith("millis") ? ChronoUnit.MILLIS : ChronoUnit.MICROS);
    return type instanceof TimestampNTZType
        ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC)
        : instant;
  }

  private Temporal time(Temporal time, DataType type) {
    if (time instanceof Instant && type instanceof TimestampType) {
      return time;
    }
    LocalDateTime local =
        time instanceof LocalDate date
            ? date.atStartOfDay()
            : time instanceof Instant instant
                ? LocalDateTime.ofInstant(instant, zone)
                : (LocalDateTime) time;
    if (type instanceof TimestampType) {
      if (!(time instanceof LocalDate) && zone.getRules().getValidOffsets(local).isEmpty()) {
        throw new BadValueException(
            "%s does not exist in the time zone %s; set spark.sql.session.timeZone"
                .formatted(local, zone));
      }
      return local.atZone(zone).toInstant();
    } else if (type instanceof TimestampNTZType) {
      return local;
    } else if (!local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw mismatch(time, type);
    }
    return local.toLocalDate();
  }
}
