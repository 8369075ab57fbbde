package io.giveway.utilities.internal.rows;

import io.giveway.utilities.internal.shim.SparkValues;
import io.giveway.utilities.internal.shim.TypedRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns records into rows of one type. Not thread-safe. */
final class RowConverter {
  /** Converts the values that are not a struct, list or map. */
  interface Leaves {
    /** {@code unit} is the column's {@link AvroSchemas#unit}. */
    Object convert(Object value, DataType type, String unit, String column);
  }

  private final StructType type;
  private final StructField[] fields;
  private final String path;
  private final Leaves leaves;
  private final Consumer<String> ignored;
  private final List<UnaryOperator<Object>> converters = new ArrayList<>();

  private final Map<String, Integer> bySpelling = new HashMap<>();

  /** For each type of typed input, which of its fields need no conversion. */
  private final IdentityHashMap<StructType, boolean[]> unchanged = new IdentityHashMap<>();

  /** {@code ignored} receives the names of input fields that the type does not have. */
  RowConverter(StructType type, String path, Leaves leaves, Consumer<String> ignored) {
    this.type = type;
    this.fields = type.fields();
    this.path = path;
    this.leaves = leaves;
    this.ignored = ignored;
    for (StructField field : fields) {
      if (ColumnNames.owner(field).isEmpty()) {
        bySpelling.put(field.name(), converters.size());
      }
      converters.add(converter(field.dataType(), path + field.name(), AvroSchemas.unit(field)));
    }
  }

  TypedRow convert(SourceRecord record) {
    return record.typed() == null ? convert(record.parsed()) : convert(record.typed());
  }

  private TypedRow convert(Map<?, ?> parsed) {
    @Nullable Object[] values = new Object[fields.length];
    boolean[] given = new boolean[fields.length];
    parsed.forEach(
        (key, value) -> {
          int i = claim(key.toString(), given);
          if (i >= 0) {
            values[i] = convert(i, value);
          }
        });
    return complete(values, given);
  }

  private TypedRow convert(TypedRow row) {
    @Nullable Object[] values = new Object[fields.length];
    boolean[] given = new boolean[fields.length];
    boolean[] kept = unchanged.computeIfAbsent(row.type(), this::unchangedFields);
    for (int from = 0; from < kept.length; from++) {
      int i = claim(row.type().fields()[from].name(), given);
      if (i >= 0) {
        values[i] = kept[from] ? row.stored(from) : convert(i, row.get(from));
      }
    }
    return complete(values, given);
  }

  private @Nullable Object convert(int column, @Nullable Object value) {
    return value == null ? null : converters.get(column).apply(value);
  }

  private int claim(String name, boolean[] given) {
    int i = index(name);
    if (i >= 0 && given[i]) {
      throw new BadValueException("two fields map to column " + path + fields[i].name());
    } else if (i >= 0) {
      given[i] = true;
    }
    return i;
  }

  private TypedRow complete(@Nullable Object[] values, boolean[] given) {
    for (int i = 0; i < fields.length; i++) {
      if (!given[i]) {
        values[i] = convert(i, AvroSchemas.defaultValue(fields[i]).orElse(null));
      }
      if (values[i] == null && !fields[i].nullable()) {
        throw new BadValueException(
            "column %s has no value, and the schema requires one"
                .formatted(path + fields[i].name()));
      }
    }
    return TypedRow.of(values, type);
  }

  /** Returns the index of a field's column, or -1. */
  int index(String spelling) {
    Integer column = bySpelling.get(spelling);
    if (column == null) {
      column = ColumnNames.find(spelling, List.of(fields));
      bySpelling.put(spelling, column);
      if (column < 0) {
        ignored.accept(path + spelling);
      }
    }
    return column;
  }

  private boolean[] unchangedFields(StructType from) {
    boolean[] kept = new boolean[from.size()];
    for (int i = 0; i < kept.length; i++) {
      int column = index(from.fields()[i].name());
      kept[i] = column >= 0 && accepts(fields[column], from.fields()[i]);
    }
    return kept;
  }

  /** Whether the column accepts every value of the field unconverted. Enum values need a check. */
  private static boolean accepts(StructField column, StructField field) {
    return !AvroSchemas.unit(column).startsWith(AvroSchemas.ONE_OF)
        && accepts(column.dataType(), field.dataType());
  }

  private static boolean accepts(DataType to, DataType from) {
    if (to instanceof StructType a && from instanceof StructType b) {
      return Arrays.equals(a.fieldNames(), b.fieldNames())
          && IntStream.range(0, a.size())
              .allMatch(i -> a.fields()[i].nullable() && accepts(a.fields()[i], b.fields()[i]));
    } else if (to instanceof ArrayType a && from instanceof ArrayType b) {
      return a.containsNull() && accepts(a.elementType(), b.elementType());
    } else if (to instanceof MapType a && from instanceof MapType b) {
      return a.valueContainsNull()
          && accepts(a.keyType(), b.keyType())
          && accepts(a.valueType(), b.valueType());
    }
    return to.equals(from) && ValueConverter.supports(to);
  }

  private UnaryOperator<Object> converter(DataType type, String column, String unit) {
    if (type instanceof StructType struct) {
      RowConverter inner = new RowConverter(struct, column + ".", leaves, ignored);
      return value ->
          SparkValues.of(
              value instanceof TypedRow row
                  ? inner.convert(row)
                  : inner.convert(expect(Map.class, value, type, column)));
    } else if (type instanceof ArrayType array) {
      UnaryOperator<Object> element = converter(array.elementType(), column, unit);
      return value ->
          SparkValues.array(
              array(
                  expect(List.class, value, type, column), element, array.containsNull(), column));
    } else if (type instanceof MapType map) {
      UnaryOperator<Object> key = converter(map.keyType(), column, "");
      UnaryOperator<Object> entry = converter(map.valueType(), column, unit);
      return value -> {
        Map<?, ?> entries =
            value instanceof TypedRow row ? row.toMap() : expect(Map.class, value, type, column);
        return SparkValues.map(
            array(entries.keySet(), key, false, column),
            array(entries.values(), entry, map.valueContainsNull(), column));
      };
    }
    return value -> {
      try {
        return leaves.convert(value, type, unit, column);
      } catch (BadValueException e) {
        throw in(column, e);
      }
    };
  }

  private static Object[] array(
      Collection<?> values, UnaryOperator<Object> converter, boolean nullable, String column) {
    if (!nullable && values.stream().anyMatch(Objects::isNull)) {
      throw new BadValueException(
          "column %s holds a null, which the schema does not allow".formatted(column));
    }
    return values.stream().map(value -> value == null ? null : converter.apply(value)).toArray();
  }

  private static <T> T expect(Class<T> kind, Object value, DataType type, String column) {
    if (!kind.isInstance(value)) {
      throw in(column, ValueConverter.mismatch(value, type));
    }
    return kind.cast(value);
  }

  private static BadValueException in(String column, BadValueException reason) {
    return new BadValueException("in column %s, %s".formatted(column, reason.getMessage()));
  }
}
