package io.giveway.spark.internal.shim;

import io.giveway.table.internal.shim.SparkLine;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** Converts the timestamps at some paths, such as {@code .user.seen}, to epoch milliseconds. */
public record MillisColumns(Set<String> paths) {
  public Dataset<Row> asNumbers(Dataset<Row> rows) {
    StructType from = rows.schema();
    StructType to = (StructType) withLongs(from, "");
    JavaRDD<InternalRow> divided =
        rows.queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(
                part -> {
                  UnsafeProjection compact = UnsafeProjection.create(from);
                  return IteratorUtils.transformedIterator(
                      part, row -> divide(compact.apply(row), from, to));
                });
    return SparkLine.frame(rows.sparkSession(), divided.rdd(), to);
  }

  private DataType withLongs(DataType type, String path) {
    if (type instanceof StructType struct) {
      return new StructType(
          Stream.of(struct.fields())
              .map(
                  field ->
                      field.copy(
                          field.name(),
                          withLongs(field.dataType(), path + "." + field.name()),
                          field.nullable(),
                          field.metadata()))
              .toArray(StructField[]::new));
    } else if (type instanceof ArrayType array) {
      return array.copy(withLongs(array.elementType(), path), array.containsNull());
    } else if (type instanceof MapType map) {
      return map.copy(map.keyType(), withLongs(map.valueType(), path), map.valueContainsNull());
    }
    return paths.contains(path)
            && (type instanceof TimestampType || type instanceof TimestampNTZType)
        ? DataTypes.LongType
        : type;
  }

  /** Converts in place: the nested values of an UnsafeRow are views of its bytes. */
  private static InternalRow divide(InternalRow row, StructType from, StructType to) {
    for (int i = 0; i < from.size(); i++) {
      divide(row, i, from.fields()[i].dataType(), to.fields()[i].dataType(), row::setLong);
    }
    return row;
  }

  private static void divide(
      SpecializedGetters values, int i, DataType from, DataType to, BiConsumer<Integer, Long> set) {
    if (values.isNullAt(i) || from.equals(to)) {
      return;
    }
    if (from instanceof StructType struct) {
      divide(values.getStruct(i, struct.size()), struct, (StructType) to);
    } else if (from instanceof ArrayType array) {
      divide(values.getArray(i), array.elementType(), ((ArrayType) to).elementType());
    } else if (from instanceof MapType map) {
      divide(values.getMap(i).valueArray(), map.valueType(), ((MapType) to).valueType());
    } else {
      set.accept(i, Math.floorDiv(values.getLong(i), 1000L));
    }
  }

  private static void divide(ArrayData array, DataType from, DataType to) {
    for (int i = 0; i < array.numElements(); i++) {
      divide(array, i, from, to, array::setLong);
    }
  }
}
