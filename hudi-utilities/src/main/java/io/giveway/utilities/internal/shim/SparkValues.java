package io.giveway.utilities.internal.shim;

import io.giveway.table.internal.shim.SparkLine;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Converts between plain Java values and Spark's internal (Catalyst) values. */
public final class SparkValues {
  private SparkValues() {}

  /** Converts a {@link TypedRow}, a string, a date or a timestamp to Spark's internal value. */
  public static Object of(Object plain) {
    if (plain instanceof String text) {
      return UTF8String.fromString(text);
    } else if (plain instanceof LocalDate date) {
      return DateTimeUtils.localDateToDays(date);
    }
    return plain instanceof TypedRow typed
        ? typed.row()
        : CatalystTypeConverters.convertToCatalyst(plain);
  }

  /** Like {@code createDataFrame}, but accepts both java.sql and java.time dates and times. */
  public static Dataset<Row> frame(SparkSession spark, JavaRDD<Row> rows, StructType type) {
    JavaRDD<InternalRow> converted =
        rows.mapPartitions(
            part -> {
              scala.Function1<Object, Object> convert =
                  CatalystTypeConverters.createToCatalystConverter(type);
              return IteratorUtils.transformedIterator(
                  part, row -> (InternalRow) convert.apply(row));
            });
    return SparkLine.frame(spark, converted.rdd(), type);
  }

  /** Returns the size of a string, array or struct in an unsafe row, and 0 for other values. */
  public static long bytes(Object stored) {
    if (stored instanceof UTF8String text) {
      return text.numBytes();
    }
    return stored instanceof UnsafeArrayData list
        ? list.getSizeInBytes()
        : stored instanceof UnsafeRow struct ? struct.getSizeInBytes() : 0;
  }

  /** Builds an array from elements that are already Spark's internal values. */
  public static Object array(Object[] elements) {
    return new GenericArrayData(elements);
  }

  public static Object map(Object[] keys, Object[] values) {
    return new ArrayBasedMapData(new GenericArrayData(keys), new GenericArrayData(values));
  }

  static @Nullable Object plain(SpecializedGetters values, int i, DataType type) {
    if (values.isNullAt(i)) {
      return null;
    } else if (type instanceof StructType struct) {
      return new TypedRow(values.getStruct(i, struct.size()), struct);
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
      list.add(plain(array, i, type));
    }
    return list;
  }
}
