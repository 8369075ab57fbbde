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

/** A row or struct in Spark's internal format. It is valid only until the next row is read. */
public record TypedRow(InternalRow row, StructType type) {
  /** Builds a row from Spark's internal values, such as those from {@link SparkValues}. */
  public static TypedRow of(@Nullable Object[] values, StructType type) {
    return new TypedRow(new GenericInternalRow(values), type);
  }

  /** Returns each row of a data frame, paired with the row's value of {@code label}. */
  public static JavaRDD<Tuple2<String, TypedRow>> read(Dataset<Row> rows, Column label) {
    StructType type = rows.schema();
    return rows.select(functions.col("*"), label)
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .map(row -> new Tuple2<>(row.getString(type.size()), new TypedRow(row, type)));
  }

  public static JavaRDD<TypedRow> read(Dataset<Row> rows) {
    StructType type = rows.schema();
    return rows.queryExecution().toRdd().toJavaRDD().map(row -> new TypedRow(row, type));
  }

  public TypedRow copy() {
    return new TypedRow(row.copy(), type);
  }

  /** Returns a field as Spark's internal value. */
  public @Nullable Object stored(int i) {
    return row.isNullAt(i) ? null : row.get(i, type.fields()[i].dataType());
  }

  /** Returns a field as a plain Java value. */
  public @Nullable Object get(int i) {
    return SparkValues.plain(row, i, type.fields()[i].dataType());
  }

  /** Returns a field as a plain Java value, or null if there is no such field. */
  public @Nullable Object get(String name) {
    return type.getFieldIndex(name).isEmpty() ? null : get(type.fieldIndex(name));
  }

  /** Returns the fields by name, for writing the row as JSON or into a map column. */
  @JsonValue
  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < type.size(); i++) {
      fields.put(type.fields()[i].name(), get(i));
    }
    return fields;
  }
}
