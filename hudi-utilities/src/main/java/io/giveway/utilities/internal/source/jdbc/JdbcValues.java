package io.giveway.utilities.internal.source.jdbc;

import io.giveway.utilities.internal.rows.Infinity;
import io.giveway.utilities.internal.source.SourceReader;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Function;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Reads and binds JDBC values independently of the JVM's time zone. Not thread-safe. */
final class JdbcValues {
  /** The {@code java.time} classes that the driver refused. Drivers before JDBC 4.2 refuse all. */
  private final Set<Class<?>> refused = new HashSet<>();

  static void bind(PreparedStatement statement, int index, Object value) throws SQLException {
    if (value instanceof Instant time) {
      statement.setTimestamp(index, Timestamp.from(time), utc());
      return;
    }
    try {
      statement.setObject(index, value);
    } catch (SQLException beforeJavaTime) {
      if (value instanceof LocalDateTime time) {
        bind(statement, index, time.toInstant(ZoneOffset.UTC));
      } else if (value instanceof LocalDate day) {
        statement.setDate(index, java.sql.Date.valueOf(day));
      } else {
        throw beforeJavaTime;
      }
    }
  }

  @Nullable Object get(ResultSet result, int index, StructField column) throws SQLException {
    try {
      return get(
          result, index, column.dataType(), column.metadata().getString(SourceReader.SQL_TYPE));
    } catch (SQLException e) {
      throw new SQLDataException("in column %s, %s".formatted(column.name(), e.getMessage()), e);
    }
  }

  private @Nullable Object get(ResultSet result, int index, DataType type, String name)
      throws SQLException {
    if (type instanceof ArrayType array) {
      java.sql.Array list = result.getArray(index);
      return list == null ? null : elements(list, array.elementType(), name.substring(1));
    }
    Object value =
        switch (type.typeName()) {
          case "boolean" -> result.getBoolean(index);
          case "byte" -> result.getByte(index);
          case "short" -> result.getShort(index);
          case "integer" -> result.getInt(index);
          case "long" -> result.getLong(index);
          case "float" -> result.getFloat(index);
          case "double" -> result.getDouble(index);
          case "binary" -> result.getBytes(index);
          case "date" -> date(result, index);
          case "timestamp_ntz" -> local(result, index);
          case "timestamp" -> instant(result, index, name);
          default ->
              type instanceof DecimalType decimal
                  ? decimal(result, index, decimal)
                  : result.getString(index);
        };
    return result.wasNull() ? null : value;
  }

  private Object[] elements(java.sql.Array array, DataType type, String name) throws SQLException {
    List<@Nullable Object> elements = new ArrayList<>();
    try (ResultSet each = array.getResultSet()) {
      while (each.next()) {
        elements.add(get(each, 2, type, name));
      }
    }
    return elements.toArray();
  }

  private static @Nullable BigDecimal decimal(ResultSet result, int index, DecimalType type)
      throws SQLException {
    BigDecimal number = result.getBigDecimal(index);
    if (number != null
        && number.signum() != 0
        && (number.stripTrailingZeros().scale() > type.scale()
            || number.precision() - number.scale() > type.precision() - type.scale())) {
      throw new SQLException(
          "%s has more digits than %s holds".formatted(number, type.simpleString()));
    }
    return number;
  }

  private @Nullable LocalDate date(ResultSet result, int index) throws SQLException {
    LocalDate day =
        time(
            result,
            index,
            LocalDate.class,
            time -> time.toInstant().atOffset(ZoneOffset.UTC).toLocalDate());
    return day == null ? null : finite(day.atStartOfDay()).toLocalDate();
  }

  private @Nullable LocalDateTime local(ResultSet result, int index) throws SQLException {
    LocalDateTime time =
        time(
            result,
            index,
            LocalDateTime.class,
            old -> LocalDateTime.ofInstant(old.toInstant(), ZoneOffset.UTC));
    return time == null ? null : finite(time);
  }

  /** Reads a timestamp. Like Spark, puts a time of day on 1970-01-01 in the JVM's zone. */
  private @Nullable Instant instant(ResultSet result, int index, String name) throws SQLException {
    if (!name.startsWith("timestamp")) {
      return Optional.ofNullable(result.getTimestamp(index)).map(Timestamp::toInstant).orElse(null);
    }
    OffsetDateTime time =
        time(result, index, OffsetDateTime.class, old -> old.toInstant().atOffset(ZoneOffset.UTC));
    return time == null
        ? null
        : finite(time.toLocalDateTime()).equals(time.toLocalDateTime())
            ? time.toInstant()
            : finite(time.toLocalDateTime()).toInstant(ZoneOffset.UTC);
  }

  private <T> @Nullable T time(
      ResultSet result, int index, Class<T> type, Function<Timestamp, T> fromUtc)
      throws SQLException {
    if (!refused.contains(type)) {
      try {
        return result.getObject(index, type);
      } catch (SQLException beforeJavaTime) {
        refused.add(type);
      }
    }
    return Optional.ofNullable(result.getTimestamp(index, utc())).map(fromUtc).orElse(null);
  }

  /** PostgreSQL's driver returns Java's maximum and minimum times for infinity and -infinity. */
  private static LocalDateTime finite(LocalDateTime time) {
    return Math.abs(time.getYear()) == Year.MAX_VALUE ? Infinity.of(time.getYear() > 0) : time;
  }

  private static java.util.Calendar utc() {
    return java.util.Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
  }
}
