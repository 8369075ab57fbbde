package io.giveway.spark.internal.support;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * Converts values to their column's type, with a check that stock Hudi lacks. Hudi rounds values,
 * and its bulk insert stores strings that no query can then read as dates or numbers.
 */
final class Conversions {
  /** The table's type for each column whose type in the rows must be converted. */
  private final Map<String, DataType> wanted = new HashMap<>();

  Conversions(StructType rows, StructType table) {
    Map<String, DataType> stored = ColumnTypes.of(table);
    ColumnTypes.of(rows)
        .forEach(
            (path, given) -> {
              DataType type = stored.get(path);
              if (type != null && converts(given, type)) {
                wanted.put(path, type);
              }
            });
  }

  /** Whether a column keeps its stored type when it is written with the given type. */
  private static boolean converts(DataType given, DataType stored) {
    if (stored instanceof DecimalType) {
      return given instanceof StringType
          || given instanceof IntegralType
          || TypeChanges.isInexact(given);
    }
    return (stored instanceof DateType && given instanceof StringType)
        || (TypeChanges.isInexact(stored) && given instanceof IntegralType);
  }

  /** Converts the rows. The job that reads the result fails on a value that would change. */
  Dataset<Row> apply(Dataset<Row> rows) {
    if (!wanted.isEmpty()) { // guard: converted-values
      return TypeChanges.select(
          rows,
          field ->
              functions.expr(
                  convert(ColumnTypes.quoted(field.name()), field.dataType(), field.name())));
    }
    return rows;
  }

  /** Returns SQL that converts {@code value}, an expression of the given type and path. */
  private String convert(String value, DataType type, String path) {
    if (wanted.keySet().stream().noneMatch(column -> (column + ".").startsWith(path + "."))) {
      return value;
    }
    String inner = "v" + path.length();
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields())
          .map(
              field -> {
                String name = ColumnTypes.quoted(field.name());
                return convert(value + "." + name, field.dataType(), path + "." + field.name())
                    + " AS "
                    + name;
              })
          .collect(Collectors.joining(", ", "IF(%s IS NULL, NULL, struct(".formatted(value), "))"));
    } else if (type instanceof ArrayType list) {
      return "transform(%s, %s -> %s)"
          .formatted(value, inner, convert(inner, list.elementType(), path + ".element"));
    } else if (type instanceof MapType map) {
      return "transform_values(%s, (k%2$s, %2$s) -> %3$s)"
          .formatted(value, inner, convert(inner, map.valueType(), path + ".value"));
    }
    DataType stored = wanted.get(path);
    return stored == null ? value : checked(value, type, stored, path);
  }

  private static String checked(String value, DataType given, DataType stored, String path) {
    String cast = "try_cast(%s AS %s)".formatted(value, stored.sql());
    String same =
        stored instanceof DateType
            ? "%s IS NOT NULL AND %s RLIKE '^ *[0-9]+-[0-9]+-[0-9]+ *$'".formatted(cast, value)
            : "try_cast(%2$s AS %1$s) <=> try_cast(%3$s AS %1$s) AND %2$s IS NOT NULL"
                .formatted(given instanceof StringType ? "DOUBLE" : given.sql(), cast, value);
    String message =
        "Column %s is a %s, and cannot hold this value as it is. Nothing was committed. Correct it, or cast the column to that type. The value is "
            .formatted(path, stored.simpleString());
    return "IF(%1$s IS NULL OR (%2$s), %3$s, raise_error(concat(%4$s, left(CAST(%1$s AS STRING), 100))))"
        .formatted(value, same, cast, ColumnTypes.literal(message));
  }
}
