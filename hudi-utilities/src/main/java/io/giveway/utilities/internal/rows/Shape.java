package io.giveway.utilities.internal.rows;

import io.giveway.clustering.internal.Scala;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.temporal.Temporal;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.analysis.TypeCoercion;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The type that all the values seen at one place have in common. Text holds any mixture. */
public final class Shape {
  private static final int MOST_FIELDS = 5000;
  private static final Pattern CODE = Pattern.compile("\\+.*|-?0\\d.*");

  private final String name;
  private final Map<String, Shape> fields = new LinkedHashMap<>();
  private final Map<String, Shape> spellings = new HashMap<>();
  private @Nullable Shape element;
  private DataType leaf = DataTypes.NullType;

  private Shape(String name) {
    this.name = name;
  }

  /** The known schema, with the columns that the items add. It takes one Spark job. */
  public static StructType infer(JavaRDD<Item> items, Columns columns, boolean mustBeReadable) {
    Shape all = new Shape("");
    items
        .mapPartitions(part -> List.of(scan(part, columns, mustBeReadable).json()).iterator())
        .collect()
        .forEach(type -> all.seeType(DataType.fromJson(type)));
    StructType seen = new StructType();
    for (Shape field : all.fields.values()) {
      seen =
          seen.add(
              columns.names().stream()
                  .filter(known -> Names.fold(known).equals(Names.fold(field.name)))
                  .findFirst()
                  .orElse(field.name),
              field.type());
    }
    return (StructType) overlay(columns.known(), seen);
  }

  private static DataType scan(Iterator<Item> items, Columns columns, boolean mustBeReadable) {
    Shape root = new Shape("");
    StructType declared = null;
    while (items.hasNext()) {
      Item item = items.next();
      if (mustBeReadable && !item.error().isEmpty()) {
        throw item.refusal(item.error());
      }
      if (item.type() == null) {
        // A key in CSV is text, so that 007 is not taken for 7.
        item.fields()
            .forEach(
                (key, value) ->
                    root.field(key.toString())
                        .see(
                            value instanceof Cell cell
                                    && (!cell.typed() || columns.keys().contains(key))
                                ? ""
                                : value));
      } else if (!item.type().equals(declared)) {
        declared = item.type();
        root.seeType(declared);
      }
    }
    return root.type();
  }

  private void see(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      map.forEach((key, inner) -> field(key.toString()).see(inner));
    } else if (value instanceof List<?> list) {
      list.forEach(element()::see);
    } else if (value != null && !(leaf instanceof StringType)) {
      seeType(value instanceof Cell cell ? typeOf(cell) : typeOf(value));
    }
  }

  private void seeType(DataType type) {
    if (type instanceof StructType struct) {
      Stream.of(struct.fields()).forEach(field -> field(field.name()).seeType(field.dataType()));
    } else if (type instanceof ArrayType array) {
      element().seeType(array.elementType());
    } else if (!type.equals(leaf)) {
      leaf =
          Scala.optional(TypeCoercion.findWiderTypeForTwo(leaf, type)).orElse(DataTypes.StringType);
    }
  }

  private Shape field(String spelling) {
    if (spellings.size() > MOST_FIELDS) {
      throw new BadInput(
          "The input has over %d different fields in one object, such as '%.60s'. Give a schema that makes that object a map."
              .formatted(MOST_FIELDS, spelling));
    }
    return spellings.computeIfAbsent(
        spelling,
        key -> fields.computeIfAbsent(Names.fold(key), folded -> new Shape(Names.legal(key))));
  }

  private Shape element() {
    if (element == null) {
      element = new Shape(name);
    }
    return element;
  }

  private DataType type() {
    if (Stream.of(!fields.isEmpty(), element != null, !(leaf instanceof NullType))
            .filter(kind -> kind)
            .count()
        > 1) {
      return DataTypes.StringType;
    }
    if (element != null) {
      return DataTypes.createArrayType(element.type());
    }
    return fields.isEmpty()
        ? leaf
        : DataTypes.createStructType(
            fields.values().stream()
                .map(field -> DataTypes.createStructField(field.name, field.type(), true))
                .toList());
  }

  private static DataType typeOf(Object value) {
    if (value instanceof BigInteger) {
      return DataTypes.createDecimalType(DecimalType.MAX_PRECISION(), 0);
    } else if (value instanceof Number) {
      return value instanceof Integer || value instanceof Long
          ? DataTypes.LongType
          : DataTypes.DoubleType;
    }
    return value instanceof Boolean ? DataTypes.BooleanType : DataTypes.StringType;
  }

  private static DataType typeOf(Cell cell) {
    String text = cell.text().strip();
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return DataTypes.BooleanType;
    }
    if (Scalars.NOT_FINITE.contains(text)) {
      return DataTypes.DoubleType;
    }
    try {
      Optional<Temporal> time = cell.spelling().time(text);
      if (time.isPresent()) {
        return time.get() instanceof LocalDate ? DataTypes.DateType : DataTypes.TimestampType;
      }
      return cell.spelling()
          .number(text)
          .filter(
              number ->
                  number.precision() <= 18 && number.scale() >= 0 && !CODE.matcher(text).matches())
          .map(number -> number.scale() == 0 ? DataTypes.LongType : DataTypes.DoubleType)
          .orElse(DataTypes.StringType);
    } catch (Unfit ambiguous) {
      // The row is refused later, with the option that settles it.
      return Times.readings(text).values().stream()
          .findFirst()
          .map(time -> time instanceof LocalDate ? DataTypes.DateType : DataTypes.TimestampType)
          .orElse(DataTypes.DoubleType);
    }
  }

  /** A known type stays, unless the input declares a wider one. What had only nulls is left out. */
  private static DataType overlay(DataType known, DataType seen) {
    if (seen instanceof StructType struct
        && (known instanceof StructType || known instanceof NullType)) {
      Map<String, StructField> merged = new LinkedHashMap<>();
      if (known instanceof StructType before) {
        Stream.of(before.fields()).forEach(field -> merged.put(Names.fold(field.name()), field));
      }
      for (StructField field : struct.fields()) {
        StructField old =
            merged.getOrDefault(
                Names.fold(field.name()),
                DataTypes.createStructField(field.name(), DataTypes.NullType, true));
        merged.put(
            Names.fold(field.name()),
            old.copy(
                old.name(),
                overlay(old.dataType(), field.dataType()),
                old.nullable(),
                old.metadata()));
      }
      merged.values().removeIf(field -> field.dataType() instanceof NullType);
      return merged.isEmpty() ? known : DataTypes.createStructType(List.copyOf(merged.values()));
    }
    if (seen instanceof ArrayType array
        && (known instanceof ArrayType || known instanceof NullType)) {
      DataType inner =
          overlay(
              known instanceof ArrayType before ? before.elementType() : known,
              array.elementType());
      return inner instanceof NullType
          ? known
          : DataTypes.createArrayType(
              inner, !(known instanceof ArrayType old) || old.containsNull());
    }
    return known instanceof NullType ? seen : known;
  }
}
