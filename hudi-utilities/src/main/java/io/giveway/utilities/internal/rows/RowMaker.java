package io.giveway.utilities.internal.rows;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns trees into rows of one type. One thread uses it. */
final class RowMaker {
  private interface Converter {
    Object convert(Object value);
  }

  private final StructField[] fields;
  private final String path;
  private final Scalars scalars;
  private final Consumer<String> ignored;
  private final List<Converter> converters = new ArrayList<>();
  private final Map<String, Integer> byFold = new HashMap<>();
  private final Map<String, Integer> bySpelling = new HashMap<>();

  /** {@code ignored} hears of the fields that the type does not have. */
  RowMaker(StructType type, String path, Scalars scalars, Consumer<String> ignored) {
    this.fields = type.fields();
    this.path = path;
    this.scalars = scalars;
    this.ignored = ignored;
    for (StructField field : fields) {
      byFold.put(Names.fold(field.name()), converters.size());
      bySpelling.put(field.name(), converters.size());
      converters.add(converter(field.dataType(), path + field.name(), AvroSchemas.unit(field)));
    }
  }

  InternalRow make(Map<?, ?> tree) {
    @Nullable Object[] values = new Object[fields.length];
    boolean[] given = new boolean[fields.length];
    tree.forEach(
        (key, value) -> {
          int i = index(key.toString());
          if (i >= 0 && given[i]) {
            throw new Unfit("two fields stand for column " + path + fields[i].name());
          } else if (i >= 0) {
            given[i] = true;
            values[i] = value == null ? null : converters.get(i).convert(value);
          }
        });
    for (int i = 0; i < fields.length; i++) {
      if (!given[i]) {
        values[i] = AvroSchemas.fallback(fields[i]).map(converters.get(i)::convert).orElse(null);
      }
      if (values[i] == null && !fields[i].nullable()) {
        throw new Unfit(
            "column %s has no value, and the schema requires one"
                .formatted(path + fields[i].name()));
      }
    }
    return new GenericInternalRow(values);
  }

  /** The column of a field, or -1. */
  int index(String spelling) {
    return bySpelling.computeIfAbsent(
        spelling,
        key -> {
          int i = byFold.getOrDefault(Names.fold(key), -1);
          if (i < 0) {
            ignored.accept(path + key);
          }
          return i;
        });
  }

  private Converter converter(DataType type, String column, String unit) {
    if (type instanceof StructType struct) {
      RowMaker inner = new RowMaker(struct, column + ".", scalars, ignored);
      return value -> inner.make(expect(Map.class, value, type, column));
    } else if (type instanceof ArrayType array) {
      Converter element = converter(array.elementType(), column, unit);
      return value ->
          array(expect(List.class, value, type, column), element, array.containsNull(), column);
    } else if (type instanceof MapType map) {
      Converter key = converter(map.keyType(), column, "");
      Converter entry = converter(map.valueType(), column, unit);
      return value -> {
        Map<?, ?> entries = expect(Map.class, value, type, column);
        return new ArrayBasedMapData(
            array(entries.keySet(), key, false, column),
            array(entries.values(), entry, map.valueContainsNull(), column));
      };
    }
    return value -> {
      try {
        return scalars.convert(value, type, unit);
      } catch (Unfit e) {
        throw in(column, e);
      }
    };
  }

  private static ArrayData array(
      Collection<?> values, Converter converter, boolean nullable, String column) {
    if (!nullable && values.stream().anyMatch(Objects::isNull)) {
      throw new Unfit("column %s holds a null, which the schema does not allow".formatted(column));
    }
    return new GenericArrayData(
        values.stream().map(value -> value == null ? null : converter.convert(value)).toArray());
  }

  private static <T> T expect(Class<T> kind, Object value, DataType type, String column) {
    if (!kind.isInstance(value)) {
      throw in(column, Scalars.unfit(value, type));
    }
    return kind.cast(value);
  }

  private static Unfit in(String column, Unfit reason) {
    return new Unfit("in column %s, %s".formatted(column, reason.getMessage()));
  }
}
