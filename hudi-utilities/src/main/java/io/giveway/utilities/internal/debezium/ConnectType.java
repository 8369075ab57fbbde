package io.giveway.utilities.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.table.internal.util.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * A type of Kafka Connect, from the schema in a JSON message or from an Avro schema.
 *
 * @param base such as int32, bytes or struct
 * @param logical such as io.debezium.time.Date; empty if there is none
 * @param fields the fields of a struct
 * @param items the type of a list's elements or of a map's values
 * @param filled whether a field of this type is required, or has a default
 */
public record ConnectType(
    String base,
    String logical,
    Map<String, String> parameters,
    Map<String, ConnectType> fields,
    Optional<ConnectType> items,
    boolean filled) {
  /** The type of a message that has no schema. */
  public static final ConnectType UNKNOWN =
      new ConnectType("", "", Map.of(), Map.of(), Optional.empty(), false);

  static final String CONNECT = "org.apache.kafka.connect.data.";
  static final String TIME = "io.debezium.time.";
  static final String UNBOUNDED = "io.debezium.data.VariableScaleDecimal";

  /** The type for a numeric without a precision. PostgreSQL's divisions give up to 20 decimals. */
  private static final DataType UNBOUNDED_COLUMN = DataTypes.createDecimalType(38, 20);

  public static ConnectType of(JsonNode schema) {
    Map<String, ConnectType> fields = new LinkedHashMap<>();
    schema.path("fields").forEach(field -> fields.put(field.path("field").asText(), of(field)));
    return new ConnectType(
        schema.path("type").asText(),
        schema.path("name").asText(),
        Json.texts(schema.path("parameters")),
        fields,
        Optional.ofNullable(schema.has("items") ? schema.get("items") : schema.get("values"))
            .map(ConnectType::of),
        !schema.path("optional").asBoolean() || schema.hasNonNull("default"));
  }

  public static ConnectType of(Schema nullable) {
    Schema schema =
        !nullable.isUnion()
            ? nullable
            : nullable.getTypes().stream()
                .filter(branch -> !branch.isNullable())
                .findFirst()
                .orElse(nullable);
    Map<String, ConnectType> fields = new LinkedHashMap<>();
    if (schema.getType() == Schema.Type.RECORD) {
      schema.getFields().forEach(field -> fields.put(field.name(), of(field.schema())));
    }
    return new ConnectType(
        fields.isEmpty() ? schema.getType().getName() : "struct",
        Objects.toString(schema.getProp("connect.name"), ""),
        Json.texts(Json.parse(Json.format(schema.getObjectProp("connect.parameters")))),
        fields,
        switch (schema.getType()) {
          case ARRAY -> Optional.of(of(schema.getElementType()));
          case MAP -> Optional.of(of(schema.getValueType()));
          default -> Optional.empty();
        },
        // Avro puts the type of the default first in a union.
        !nullable.isUnion()
            || !nullable.getTypes().get(0).isNullable()
            || schema.getObjectProp("connect.default") != null);
  }

  ConnectType field(String name) {
    return fields.getOrDefault(name, UNKNOWN);
  }

  ConnectType item() {
    return items.orElse(UNKNOWN);
  }

  /** Returns the Spark type that a new column gets by default. */
  DataType real() {
    return switch (StringUtils.removeStart(logical, TIME)) {
      case "Date" -> DataTypes.DateType;
      case "Timestamp", "MicroTimestamp", "NanoTimestamp" -> DataTypes.TimestampNTZType;
      case "ZonedTimestamp" -> DataTypes.TimestampType;
      case "Time", "MicroTime", "NanoTime" -> DataTypes.StringType;
      case UNBOUNDED -> UNBOUNDED_COLUMN;
      default ->
          switch (base) {
            case "array" -> DataTypes.createArrayType(item().real());
            case "map" -> DataTypes.createMapType(DataTypes.StringType, item().real());
            case "struct" -> struct((name, field) -> field.real());
            default -> stock();
          };
    };
  }

  /**
   * Returns the type in Hudi's streamer, which keeps Debezium's own types raw and lists as text.
   */
  DataType stock() {
    return switch (logical) {
      case CONNECT + "Date", "custom.debezium.DateString" -> DataTypes.DateType;
      case CONNECT + "Timestamp" -> DataTypes.TimestampType;
      case CONNECT + "Decimal" -> decimal();
      default ->
          switch (base) {
            case "int8", "int16", "int32", "int" -> DataTypes.IntegerType;
            case "int64", "long" -> DataTypes.LongType;
            case "float" -> DataTypes.FloatType;
            case "double" -> DataTypes.DoubleType;
            case "boolean" -> DataTypes.BooleanType;
            case "bytes" -> DataTypes.BinaryType;
            case "struct" -> struct((name, field) -> field.stock());
            default -> DataTypes.StringType;
          };
    };
  }

  /** Returns the Spark type in which to read values for a stored column, or empty if none fits. */
  Optional<DataType> compatibleWith(DataType stored) {
    if (stored instanceof ArrayType list && base.equals("array")) {
      return item().compatibleWith(list.elementType()).map(DataTypes::createArrayType);
    } else if (stored instanceof StructType old && base.equals("struct")) {
      return Optional.of(
          struct(
              (name, field) ->
                  old.getFieldIndex(name).isEmpty()
                      ? field.real()
                      : field.compatibleWith(old.apply(name).dataType()).orElse(field.real())));
    }
    DataType real = real();
    for (DataType type : List.of(real, stock())) {
      if (family(type).equals(family(stored))) {
        return Optional.of(type);
      }
    }
    // A text column takes anything but bytes, and a non-decimal number column can widen to text.
    if (stored instanceof StringType && !(real instanceof BinaryType)) {
      return Optional.of(logical.equals(UNBOUNDED) ? stored : real);
    }
    boolean canWiden = stored instanceof NumericType && !(stored instanceof DecimalType);
    return canWiden && real instanceof StringType ? Optional.of(real) : Optional.empty();
  }

  /**
   * Whether PostgreSQL's connector sends null for an unchanged TOAST value of this type. It has a
   * placeholder only for text, bytes and hstore, and for lists of these, of dates or of integers.
   */
  boolean lacksPlaceholder() {
    if (base.equals("array")) {
      String type = parameters.getOrDefault("__debezium.source.column.type", "_text");
      return !(item().base.matches("string|bytes|int|int32|long|int64")
              && item().logical.matches("|.*\\.(Date|Json|Uuid)"))
          || !type.matches("(?i)_(text|varchar|bpchar|jsonb?|bytea|int4|int8|date|uuid)");
    }
    return base.equals("struct") && !logical.equals(UNBOUNDED) && !logical.endsWith(".Point");
  }

  int scale() {
    return Integer.parseInt(parameters.getOrDefault("scale", "0"));
  }

  private DataType decimal() {
    int precision = Integer.parseInt(parameters.getOrDefault("connect.decimal.precision", "38"));
    return precision > DecimalType.MAX_PRECISION() || scale() < 0 || scale() > precision
        ? DataTypes.StringType
        : DataTypes.createDecimalType(precision, scale());
  }

  private StructType struct(BiFunction<String, ConnectType, DataType> type) {
    StructType struct = new StructType();
    for (Map.Entry<String, ConnectType> field : fields.entrySet()) {
      struct = struct.add(field.getKey(), type.apply(field.getKey(), field.getValue()));
    }
    return struct;
  }

  private static String family(DataType type) {
    return type instanceof NumericType ? "number" : StringUtils.removeEnd(type.typeName(), "_ntz");
  }
}
