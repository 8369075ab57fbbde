package io.giveway.utilities.internal.verify;

import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.format.JsonRecords;
import io.giveway.utilities.internal.format.RecordLimits;
import io.giveway.utilities.internal.rows.Infinity;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceRecord;
import io.giveway.utilities.internal.shim.TypedRow;
import io.giveway.utilities.internal.source.SourceReader;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Formats a column's values so that equal values give equal text in the source and in the table,
 * whichever type the table uses for the column.
 *
 * @param scale the scale of the source's column
 * @param zone the time zone in which the table stores timestamps that have no zone in the source
 */
record CommonForm(Kind kind, long scale, ZoneId zone) implements Serializable {
  /** The kind of the source's values or, for a list, of its elements. */
  enum Kind {
    NUMBER,
    FLOAT,
    DATE,
    LOCAL_TIMESTAMP,
    INSTANT,
    TIME,
    JSON,
    OTHER
  }

  private static final Pattern HSTORE_ENTRY =
      Pattern.compile(
          "\"((?:[^\"\\\\]++|\\\\.)*+)\"=>(?:NULL|\"((?:[^\"\\\\]++|\\\\.)*+)\")", Pattern.DOTALL);

  /** Returns empty if the column's type in the table cannot be compared with its source type. */
  static Optional<CommonForm> of(StructField source, DataType stored, ZoneId zone) {
    Metadata metadata = source.metadata();
    String name =
        metadata.contains(SourceReader.SQL_TYPE)
            ? StringUtils.removeStart(metadata.getString(SourceReader.SQL_TYPE), "_")
            : "";
    DataType given = source.dataType();
    DataType held = stored;
    if (given instanceof ArrayType list && held instanceof ArrayType other) {
      given = list.elementType();
      held = other.elementType();
    }
    Kind kind = kind(given, name);
    boolean comparable =
        held instanceof NullType
            || switch (kind) {
              case NUMBER, FLOAT -> !(held instanceof BinaryType);
              case OTHER ->
                  given.typeName().equals(held.typeName())
                      && !name.matches("timetz|(var)?bit|money|geometry|point");
              default -> true;
            };
    return comparable
        ? Optional.of(
            new CommonForm(
                kind,
                metadata.contains(SourceReader.SQL_SCALE)
                    ? metadata.getLong(SourceReader.SQL_SCALE)
                    : 6,
                zone))
        : Optional.empty();
  }

  private static Kind kind(DataType type, String name) {
    if (type instanceof ArrayType) {
      return Kind.OTHER;
    } else if (type instanceof FloatType || name.matches("float4?")) {
      return Kind.FLOAT;
    } else if (type instanceof NumericType
        || type instanceof BooleanType
        || name.matches("(numeric|decimal|number|bigint).*")) {
      return Kind.NUMBER;
    } else if (type instanceof StringType) {
      return name.equals("time")
          ? Kind.TIME
          : name.matches("jsonb?|hstore") ? Kind.JSON : Kind.OTHER;
    }
    return type instanceof DateType
        ? Kind.DATE
        : type instanceof TimestampNTZType
            ? Kind.LOCAL_TIMESTAMP
            : type instanceof TimestampType && !name.equals("timetz") ? Kind.INSTANT : Kind.OTHER;
  }

  /** Formats a plain Java value from either the source or the table. */
  String text(@Nullable Object value) {
    if (value == null) {
      return "null";
    } else if (value instanceof List<?> list) {
      return list.stream().map(this::text).toList().toString();
    }
    try {
      return switch (kind) {
        case NUMBER -> number(value);
        case FLOAT -> String.valueOf(Float.parseFloat(value.toString()) + 0.0f);
        case DATE ->
            value instanceof Number days
                ? LocalDate.ofEpochDay(days.longValue()).toString()
                : value.toString();
        case LOCAL_TIMESTAMP -> local(value).toString();
        case INSTANT -> instant(value).toString();
        case TIME -> time(value).toString();
        case JSON -> other(value instanceof String text ? parse(text) : value);
        case OTHER -> other(value);
      };
    } catch (NumberFormatException | DateTimeException notOfThatKind) {
      return other(value);
    }
  }

  private static String number(Object value) {
    if (value instanceof TypedRow unbounded
        && unbounded.get("value") instanceof byte[] digits
        && unbounded.get("scale") instanceof Number scale) {
      return number(new BigDecimal(new BigInteger(digits), scale.intValue()));
    }
    return value instanceof Boolean flag
        ? flag ? "1" : "0"
        : new BigDecimal(value.toString()).stripTrailingZeros().toString();
  }

  private Object local(Object value) {
    if (value instanceof Number count) {
      return Math.abs(count.doubleValue()) > 9e15 * (scale > 3 ? 1000 : 1)
          ? Infinity.of(count.longValue() > 0)
          : LocalDateTime.ofInstant(
              Instant.EPOCH.plus(
                  count.longValue(), scale > 3 ? ChronoUnit.MICROS : ChronoUnit.MILLIS),
              ZoneOffset.UTC);
    }
    return value instanceof Instant time ? LocalDateTime.ofInstant(time, zone) : value;
  }

  private static Object instant(Object value) {
    if (value instanceof String text) {
      return text.endsWith("infinity")
          ? Infinity.of(!text.startsWith("-")).toInstant(ZoneOffset.UTC)
          : OffsetDateTime.parse(text).toInstant();
    }
    return value;
  }

  private static Duration time(Object value) {
    if (value instanceof Number count) {
      return Duration.of(
          count.longValue(), value instanceof Integer ? ChronoUnit.MILLIS : ChronoUnit.MICROS);
    }
    return Duration.parse(
        value.toString().replaceFirst("^(-?)(\\d+):(\\d+):(.*)", "$1PT$2H$3M$4S"));
  }

  /** Parses JSON, or PostgreSQL's text format of an hstore. */
  private static @Nullable Object parse(String text) {
    Map<String, @Nullable Object> hstore = new HashMap<>();
    if (text.isEmpty() || HSTORE_ENTRY.matcher(text).lookingAt()) {
      Matcher entry = HSTORE_ENTRY.matcher(text);
      while (entry.find()) {
        String value = entry.group(2);
        hstore.put(unescape(entry.group(1)), value == null ? null : unescape(value));
      }
      return hstore;
    }
    SourceRecord json =
        new JsonRecords(new RecordLimits(Integer.MAX_VALUE, 500))
            .read(new Origin("", -1), "{\"value\":" + text + "}");
    return json.error().isEmpty() ? json.parsed().get("value") : text;
  }

  private static String unescape(String text) {
    return text.replaceAll("(?s)\\\\(.)", "$1");
  }

  /** Formats any other value. Map entries are sorted, because their order does not matter. */
  private static String other(@Nullable Object value) {
    if (value instanceof TypedRow row) {
      return other(row.toMap());
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> other(entry.getKey()) + ":" + other(entry.getValue()))
          .sorted()
          .collect(Collectors.joining(",", "{", "}"));
    } else if (value instanceof List<?> list) {
      return list.stream().map(CommonForm::other).toList().toString();
    }
    return value instanceof Number number && Double.isFinite(number.doubleValue())
        ? number(number)
        : Json.format(value);
  }
}
