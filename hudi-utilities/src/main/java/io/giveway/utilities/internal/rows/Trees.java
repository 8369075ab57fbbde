package io.giveway.utilities.internal.rows;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/** Records as maps, lists and plain Java values: the one form that all formats are read into. */
public final class Trees {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .registerModule(
              new SimpleModule()
                  .addSerializer(Temporal.class, ToStringSerializer.instance)
                  .addSerializer(Cell.class, ToStringSerializer.instance));

  private Trees() {}

  /** The rows of a data frame, which have no origin of their own. */
  public static JavaRDD<Item> items(Dataset<Row> rows, String origin) {
    StructType type = rows.schema();
    return rows.queryExecution()
        .toRdd()
        .toJavaRDD()
        .map(row -> Item.typed(origin, of(row, type), type));
  }

  public static Map<Object, @Nullable Object> of(InternalRow row, StructType type) {
    Map<Object, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < type.size(); i++) {
      fields.put(type.fields()[i].name(), of(row, i, type.fields()[i].dataType()));
    }
    return fields;
  }

  static String json(@Nullable Object tree) {
    try {
      return JSON.writeValueAsString(tree);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static @Nullable Object of(SpecializedGetters values, int i, DataType type) {
    if (values.isNullAt(i)) {
      return null;
    } else if (type instanceof StructType struct) {
      return of(values.getStruct(i, struct.size()), struct);
    } else if (type instanceof ArrayType array) {
      return list(values.getArray(i), array.elementType());
    } else if (type instanceof MapType map) {
      Iterator<@Nullable Object> entries =
          list(values.getMap(i).valueArray(), map.valueType()).iterator();
      Map<@Nullable Object, @Nullable Object> result = new LinkedHashMap<>();
      list(values.getMap(i).keyArray(), map.keyType())
          .forEach(key -> result.put(key, entries.next()));
      return result;
    } else if (type instanceof StringType) {
      return values.getUTF8String(i).toString();
    } else if (type instanceof DecimalType decimal) {
      return values.getDecimal(i, decimal.precision(), decimal.scale()).toJavaBigDecimal();
    } else if (type instanceof DateType) {
      return LocalDate.ofEpochDay(values.getInt(i));
    } else if (type instanceof TimestampType) {
      return DateTimeUtils.microsToInstant(values.getLong(i));
    } else if (type instanceof TimestampNTZType) {
      return DateTimeUtils.microsToLocalDateTime(values.getLong(i));
    }
    return values.get(i, type);
  }

  private static List<@Nullable Object> list(ArrayData array, DataType type) {
    List<@Nullable Object> list = new ArrayList<>();
    for (int i = 0; i < array.numElements(); i++) {
      list.add(of(array, i, type));
    }
    return list;
  }
}
