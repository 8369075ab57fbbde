package io.giveway.utilities.internal.shim;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * A row or a nested struct in Spark's own form. It is valid until its reader moves to the next row.
 */
public record TypedRow(InternalRow row, StructType type) {
  /** From values in Spark's form, as {@link SparkValues} makes them. */
  public static TypedRow of(@Nullable Object[] values, StructType type) {
    return new TypedRow(new GenericInternalRow(values), type);
  }

  /** Each row of a data frame, with the text that {@code label} has for it. */
  public static JavaRDD<Tuple2<String, TypedRow>> read(Dataset<Row> rows, Column label) {
    StructType type = rows.schema();
    return rows.select(functions.col("*"), label)
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .map(row -> new Tuple2<>(row.getString(type.size()), new TypedRow(row, type)));
  }

  /** Each row of a data frame. */
  public static JavaRDD<TypedRow> read(Dataset<Row> rows) {
    StructType type = rows.schema();
    return rows.queryExecution().toRdd().toJavaRDD().map(row -> new TypedRow(row, type));
  }

  /** One that stays valid. */
  public TypedRow copy() {
    return new TypedRow(row.copy(), type);
  }

  /** A field's value in Spark's form. */
  public @Nullable Object stored(int i) {
    return row.isNullAt(i) ? null : row.get(i, type.fields()[i].dataType());
  }

  /** A field's value as plain Java. */
  public @Nullable Object get(int i) {
    return SparkValues.plain(row, i, type.fields()[i].dataType());
  }

  /** The same by name; also null if there is no such field. */
  public @Nullable Object get(String name) {
    return type.getFieldIndex(name).isEmpty() ? null : get(type.fieldIndex(name));
  }

  /** For writing the row as JSON, or into a column of a map type. */
  @JsonValue
  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < type.size(); i++) {
      fields.put(type.fields()[i].name(), get(i));
    }
    return fields;
  }
}
