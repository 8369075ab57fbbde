package io.giveway.utilities.internal.rows;

import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.shim.HudiInternals;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Converts Avro schemas to Spark types. What Spark cannot express goes into field metadata. */
public final class AvroSchemas {
  /** The prefix of an enum's {@link #unit}, which its symbols follow. */
  static final String ONE_OF = "one of ";

  private static final String UNIT = "giveway.unit";
  private static final String DEFAULT = "giveway.default";

  private AvroSchemas() {}

  public static StructType type(Schema record) {
    return (StructType) annotate(HudiInternals.structType(record), record);
  }

  /** Returns a field's logical type, such as timestamp-millis, or its enum symbols, if any. */
  static String unit(StructField field) {
    return field.metadata().contains(UNIT) ? field.metadata().getString(UNIT) : "";
  }

  static Optional<Object> defaultValue(StructField field) {
    return field.metadata().contains(DEFAULT)
        ? Optional.of(Json.read(Json.parse(field.metadata().getString(DEFAULT)), Object.class))
        : Optional.empty();
  }

  private static DataType annotate(DataType type, Schema nullable) {
    Schema schema = withoutNull(nullable);
    if (type instanceof ArrayType array && schema.getType() == Schema.Type.ARRAY) {
      return array.copy(
          annotate(array.elementType(), schema.getElementType()), array.containsNull());
    }
    if (!(type instanceof StructType struct) || schema.getType() != Schema.Type.RECORD) {
      return type;
    }
    StructType annotated = new StructType();
    for (StructField field : struct.fields()) {
      Schema.Field avro = schema.getField(field.name());
      MetadataBuilder metadata = new MetadataBuilder().withMetadata(field.metadata());
      Schema leaf = innermost(avro.schema());
      if (leaf.getType() == Schema.Type.ENUM) {
        metadata.putString(UNIT, ONE_OF + String.join(", ", leaf.getEnumSymbols()));
      } else if (leaf.getLogicalType() != null) {
        metadata.putString(UNIT, leaf.getLogicalType().getName());
      }
      Object fallback = avro.defaultVal();
      if (fallback != null
          && !fallback.equals(org.apache.avro.JsonProperties.NULL_VALUE)
          && !(fallback instanceof Map)) {
        metadata.putString(DEFAULT, Json.format(fallback));
      }
      DataType inner = annotate(field.dataType(), avro.schema());
      annotated = annotated.add(field.name(), inner, field.nullable(), metadata.build());
    }
    return annotated;
  }

  private static Schema innermost(Schema nullable) {
    Schema schema = withoutNull(nullable);
    return switch (schema.getType()) {
      case ARRAY -> innermost(schema.getElementType());
      case MAP -> innermost(schema.getValueType());
      default -> schema;
    };
  }

  private static Schema withoutNull(Schema schema) {
    List<Schema> branches =
        schema.isUnion()
            ? schema.getTypes().stream().filter(branch -> !branch.isNullable()).toList()
            : List.of();
    return branches.size() == 1 ? branches.get(0) : schema;
  }
}
