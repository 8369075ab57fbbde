package io.giveway.utilities.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.rows.Infinity;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/** Turns the values of Kafka Connect's JSON and Avro into plain Java. */
final class ConnectValues {
  /** The placeholder that PostgreSQL's connector sends for an unchanged TOAST value. */
  static final String UNAVAILABLE = "__debezium_unavailable_value";

  private static final byte[] UNAVAILABLE_BYTES = UNAVAILABLE.getBytes(UTF_8);

  /** The placeholder as text, as encoded bytes, as an element of a UUID list and as an hstore. */
  private static final Set<String> PLACEHOLDERS =
      Set.of(
          UNAVAILABLE,
          Base64.getEncoder().encodeToString(UNAVAILABLE_BYTES),
          HexFormat.of().formatHex(UNAVAILABLE_BYTES),
          UUID.nameUUIDFromBytes(UNAVAILABLE_BYTES).toString(),
          Json.format(Map.of(UNAVAILABLE, UNAVAILABLE)));

  /**
   * The day counts for infinity, which overflow in the connector. In each set, the first two come
   * from change events, and the others from snapshots and lists, with one day more east of UTC.
   */
  private static final Set<Long> INFINITY_DAYS =
      Set.of(-2147472692L, 2147483647L, -622191234L, -622191233L);

  private static final Set<Long> MINUS_INFINITY_DAYS =
      Set.of(-2147472691L, -2147483648L, -625821272L, -625821271L);

  /** The prefix of -infinity in a list of zoned timestamps, where the connector drops the era. */
  private static final String MINUS_INFINITY_IN_LIST = "+292269055-";

  /** Programs write 0001-01-01 for "no time". Snapshots and lists treat it as a Julian date. */
  private static final LocalDateTime FIRST_AS_JULIAN = Infinity.FIRST.minusDays(2);

  private static final long INFINITE_MICROS = 9_223_372_000_000_000_000L;

  private ConnectValues() {}

  static boolean isUnavailable(@Nullable Object value) {
    if (value instanceof CharSequence text) {
      return text.length() < 100 && PLACEHOLDERS.contains(text.toString());
    } else if (value instanceof ByteBuffer bytes) {
      return bytes.equals(ByteBuffer.wrap(UNAVAILABLE_BYTES));
    } else if (value instanceof Map<?, ?> map) {
      return map.size() == 1 && isUnavailable(map.keySet().iterator().next());
    }
    return value instanceof List<?> list
        && (list.size() == 1
            ? isUnavailable(list.get(0))
            : list.size() == UNAVAILABLE_BYTES.length
                && list.toString().equals(Arrays.toString(UNAVAILABLE_BYTES)));
  }

  /** Returns a field of a JSON object or an Avro record, or null if it has no such field. */
  static @Nullable Object get(@Nullable Object struct, String name) {
    if (struct instanceof GenericRecord record) {
      return record.hasField(name) ? record.get(name) : null;
    }
    return struct instanceof Map<?, ?> map ? map.get(name) : null;
  }

  static List<String> names(@Nullable Object struct) {
    if (struct instanceof GenericRecord record) {
      return record.getSchema().getFields().stream().map(Schema.Field::name).toList();
    }
    return struct instanceof Map<?, ?> map
        ? map.keySet().stream().map(Object::toString).toList()
        : List.of();
  }

  static long number(@Nullable Object value) {
    return value instanceof Number number ? number.longValue() : 0;
  }

  /** Converts a value for a column whose type is one of the Spark types of {@code type}. */
  static @Nullable Object plain(@Nullable Object value, ConnectType type, DataType column) {
    if (value == null) {
      return null;
    } else if (type.logical().equals(ConnectType.CONNECT + "Decimal")) {
      return digits(
          value instanceof Number
              ? new BigDecimal(value.toString())
              : new BigDecimal(new BigInteger(bytes(value)), type.scale()),
          column);
    } else if (type.logical().equals(ConnectType.UNBOUNDED) && !(column instanceof StructType)) {
      return digits(
          new BigDecimal(
              new BigInteger(bytes(Objects.requireNonNull(get(value, "value")))),
              (int) number(get(value, "scale"))),
          column);
    } else if (column instanceof DateType
        || column instanceof TimestampType
        || column instanceof TimestampNTZType) {
      return time(value, type.logical(), column);
    } else if (column instanceof StringType
        && type.logical().endsWith("Time")
        && value instanceof Number count) {
      return timeOfDay(Duration.of(count.longValue(), unit(type.logical())));
    } else if (type.logical().equals(ConnectType.TIME + "Date") && isInfinite(number(value))) {
      return ((LocalDate) time(value, type.logical(), DataTypes.DateType)).toEpochDay();
    }
    return switch (type.base()) {
      case "bytes" -> bytes(value);
      case "double" -> Double.valueOf(value.toString());
      case "float" -> Float.valueOf(value.toString());
      case "string", "enum" -> value.toString();
      case "array", "map", "struct" -> nested(value, type, column);
      default -> value;
    };
  }

  private static Object nested(Object value, ConnectType type, DataType column) {
    if (value instanceof Collection<?> list) {
      return column instanceof ArrayType array
          ? list.stream().map(element -> plain(element, type.item(), array.elementType())).toList()
          : list.stream().map(element -> text(element, type.item())).toList().toString();
    }
    Map<String, @Nullable Object> entries = new LinkedHashMap<>();
    if (column instanceof StructType struct) {
      type.fields()
          .forEach(
              (name, field) ->
                  entries.put(name, plain(get(value, name), field, struct.apply(name).dataType())));
    } else if (value instanceof Map<?, ?> map) {
      map.forEach(
          (key, entry) ->
              entries.put(key.toString(), plain(entry, type.item(), type.item().real())));
    } else {
      throw new IllegalArgumentException();
    }
    return entries;
  }

  /** Formats one element of a list that is stored as text. */
  private static String text(@Nullable Object value, ConnectType type) {
    Object plain =
        plain(
            value,
            type,
            type.logical().equals(ConnectType.UNBOUNDED) ? DataTypes.StringType : type.stock());
    return plain instanceof byte[] bytes
        ? Base64.getEncoder().encodeToString(bytes)
        : String.valueOf(plain);
  }

  private static Object digits(BigDecimal number, DataType column) {
    return column instanceof StringType ? number.toPlainString() : number;
  }

  private static Object time(Object value, String logical, DataType column) {
    LocalDateTime time;
    if (!(value instanceof Number count)) {
      String text = value.toString();
      time =
          text.endsWith("infinity") || text.startsWith(MINUS_INFINITY_IN_LIST)
              ? Infinity.of(text.equals("infinity"))
              : column instanceof DateType
                  ? LocalDate.parse(text).atStartOfDay()
                  : OffsetDateTime.parse(text)
                      .withOffsetSameInstant(ZoneOffset.UTC)
                      .toLocalDateTime();
    } else if (column instanceof DateType) {
      long days = count.longValue();
      time =
          isInfinite(days)
              ? Infinity.of(INFINITY_DAYS.contains(days))
              : LocalDate.ofEpochDay(days).atStartOfDay();
    } else {
      long bound = unit(logical) == ChronoUnit.MILLIS ? INFINITE_MICROS / 1000 : INFINITE_MICROS;
      time =
          Math.abs((double) count.longValue()) >= bound
              ? Infinity.of(count.longValue() > 0)
              : LocalDateTime.ofInstant(
                  Instant.EPOCH.plus(count.longValue(), unit(logical)), ZoneOffset.UTC);
    }
    if (!(column instanceof DateType) && time.equals(FIRST_AS_JULIAN)) {
      time = Infinity.FIRST;
    }
    return column instanceof DateType
        ? time.toLocalDate()
        : column instanceof TimestampType ? time.toInstant(ZoneOffset.UTC) : time;
  }

  private static boolean isInfinite(long days) {
    return INFINITY_DAYS.contains(days) || MINUS_INFINITY_DAYS.contains(days);
  }

  /** Formats a time as the databases do. MySQL's times run from -838 to 838 hours. */
  private static String timeOfDay(Duration time) {
    Duration length = time.abs();
    String fraction =
        StringUtils.stripEnd(String.format(Locale.ROOT, "%09d", length.toNanosPart()), "0");
    return String.format(
        Locale.ROOT,
        "%s%02d:%02d:%02d%s",
        time.isNegative() ? "-" : "",
        length.toHours(),
        length.toMinutesPart(),
        length.toSecondsPart(),
        fraction.isEmpty() ? "" : "." + fraction);
  }

  private static ChronoUnit unit(String logical) {
    return logical.contains("Nano")
        ? ChronoUnit.NANOS
        : logical.contains("Micro") ? ChronoUnit.MICROS : ChronoUnit.MILLIS;
  }

  private static byte[] bytes(Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return Base64.getDecoder().decode(value.toString());
  }
}
