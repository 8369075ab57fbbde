package io.giveway.spark.internal.support;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * Finds the leaf columns of a Spark schema, keyed by their paths in {@code ALTER TABLE} syntax:
 * {@code price}, {@code items.element.price}, {@code tags.value}.
 */
public final class ColumnTypes {
  private ColumnTypes() {}

  public static Map<String, DataType> of(StructType schema) {
    Map<String, DataType> leaves = new LinkedHashMap<>();
    map(
        schema,
        "",
        (path, type) -> {
          leaves.put(path, type);
          return type;
        });
    return leaves;
  }

  /** Returns the type of a top-level column, with the leaf types at the given paths replaced. */
  static DataType with(StructField column, Map<String, DataType> changed) {
    return map(column.dataType(), column.name(), changed::getOrDefault);
  }

  /** Returns SQL for a string. It avoids escapes, whose meaning depends on the session. */
  public static String literal(String text) {
    return "CAST(X'%s' AS STRING)"
        .formatted(HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8)));
  }

  public static String quoted(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  static Column column(String name) {
    return functions.col(quoted(name));
  }

  public static boolean isTimestamp(DataType type) {
    return type instanceof TimestampType || type instanceof TimestampNTZType;
  }

  private static DataType map(
      DataType type, String path, BiFunction<String, DataType, DataType> change) {
    if (type instanceof StructType struct) {
      String prefix = path.isEmpty() ? "" : path + ".";
      return new StructType(
          Arrays.stream(struct.fields())
              .map(
                  field ->
                      new StructField(
                          field.name(),
                          map(field.dataType(), prefix + field.name(), change),
                          field.nullable(),
                          field.metadata()))
              .toArray(StructField[]::new));
    } else if (type instanceof ArrayType list) {
      return new ArrayType(map(list.elementType(), path + ".element", change), list.containsNull());
    } else if (type instanceof MapType map) {
      return new MapType(
          map.keyType(), map(map.valueType(), path + ".value", change), map.valueContainsNull());
    }
    return change.apply(path, type);
  }
}
