package io.giveway.utilities.internal.rows;

import io.giveway.utilities.internal.shim.SparkInternals;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Infers a schema. An instance represents one field, whose type is the narrowest that fits all its
 * values, or text if they are mixed. {@link ColumnWidening} handles numbers that do not fit.
 */
final class SchemaInference {
  private static final int MAX_FIELDS = 5000;

  private final String name;
  private final Map<String, SchemaInference> fields = new LinkedHashMap<>();
  private final Map<String, SchemaInference> spellings = new HashMap<>();
  private final Set<DataType> seen = new HashSet<>();
  private @Nullable SchemaInference element;
  private DataType leaf = DataTypes.NullType;

  /** Whether the field matches only this spelling, because one object has another spelling too. */
  private boolean exact;

  /** How many object values this field has had. */
  private long objects;

  /** The parent's {@link #objects} count and the spelling when this field last occurred. */
  private long lastObject;

  private String lastSpelling = "";

  private SchemaInference(String name) {
    this.name = name;
  }

  /** Infers the type of one task's records. Not thread-safe. */
  static final class Scan {
    private final SchemaInference root = new SchemaInference("");
    private final Set<StructType> declared = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<String, Boolean> keys = new HashMap<>();
    private final KnownColumns columns;

    Scan(KnownColumns columns) {
      this.columns = columns;
    }

    void see(SourceRecord record) {
      if (declared.add(record.type())) {
        root.seeType(record.type());
      }
      root.objects++;
      for (Map.Entry<?, ?> field : record.parsed().entrySet()) {
        String name = field.getKey().toString();
        if (record.type().size() == 0 || record.type().getFieldIndex(name).isEmpty()) {
          Object value = field.getValue();
          boolean isText = value instanceof CsvCell cell && (!cell.typed() || isKey(name));
          root.field(name).see(isText ? "" : value);
        }
      }
    }

    /** Returns the inferred type as JSON, for {@link #schema}. */
    String type() {
      return root.type().json();
    }

    /** A key in CSV is text, so that 007 is not read as 7. */
    private boolean isKey(String name) {
      return keys.computeIfAbsent(name, field -> columns.keys().contains(ColumnNames.legal(field)));
    }
  }

  /** Returns the known schema plus the columns that the scans found. */
  static StructType schema(List<String> scanned, KnownColumns columns) {
    SchemaInference all = new SchemaInference("");
    scanned.forEach(type -> all.seeType(DataType.fromJson(type)));
    StructType schema = new StructType();
    for (StructField column : ((StructType) all.overlay(columns.known())).fields()) {
      // Name a column as the options do.
      String name =
          columns.names().stream()
              .filter(known -> ColumnNames.fold(known).equals(ColumnNames.fold(column.name())))
              .findFirst()
              .orElse(column.name());
      schema = schema.add(name, column.dataType(), column.nullable(), column.metadata());
    }
    return schema;
  }

  private void see(@Nullable Object value) {
    if (value instanceof CsvCell cell) {
      seeType(leaf instanceof StringType ? leaf : typeOf(cell));
    } else if (value instanceof String || value instanceof Number || value instanceof Boolean) {
      seeType(typeOf(value));
    } else if (value instanceof Map<?, ?> map) {
      objects++;
      map.forEach((key, inner) -> field(key.toString()).see(inner));
    } else if (value instanceof List<?> list) {
      list.forEach(element()::see);
    }
  }

  private void seeType(DataType type) {
    if (type instanceof StructType struct) {
      objects++;
      Stream.of(struct.fields()).forEach(field -> field(field.name()).seeType(field.dataType()));
    } else if (type instanceof ArrayType array) {
      element().seeType(array.elementType());
    } else if (!type.equals(leaf) && seen.add(type)) {
      leaf = SparkInternals.widerType(leaf, type).orElse(DataTypes.StringType);
    }
  }

  private SchemaInference field(String spelling) {
    SchemaInference field = spellings.get(spelling);
    if (field == null) {
      if (spellings.size() > MAX_FIELDS) {
        throw new BadInputException(
            "The input has over %d different fields in one object, such as '%.60s'. Give a schema that makes that object a map."
                .formatted(MAX_FIELDS, spelling));
      }
      field =
          fields.computeIfAbsent(
              ColumnNames.identity(spelling), unused -> new SchemaInference(spelling));
      spellings.put(spelling, field);
    }
    if (field.lastObject == objects && !field.lastSpelling.equals(spelling)) {
      String other = spelling.equals(field.name) ? field.lastSpelling : spelling;
      SchemaInference twin = new SchemaInference(other);
      field.exact = true;
      twin.exact = true;
      fields.put(ColumnNames.exactly(other), twin);
      spellings.put(other, twin);
      twin.seeType(other.equals(spelling) ? DataTypes.NullType : field.type());
      field = other.equals(spelling) ? twin : field;
    }
    field.lastObject = objects;
    field.lastSpelling = spelling;
    return field;
  }

  private SchemaInference element() {
    if (element == null) {
      element = new SchemaInference(name);
    }
    return element;
  }

  private DataType type() {
    if (isMixed()) {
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

  private boolean isMixed() {
    return Stream.of(!fields.isEmpty(), element != null, !(leaf instanceof NullType))
            .filter(kind -> kind)
            .count()
        > 1;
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

  private static DataType typeOf(CsvCell cell) {
    String text = cell.text().strip();
    if (NumberParser.isPlainLong(text)) {
      return DataTypes.LongType;
    } else if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return DataTypes.BooleanType;
    } else if (NumberConverter.NOT_FINITE.contains(text)) {
      return DataTypes.DoubleType;
    }
    LocaleFormat locale = cell.locale();
    try {
      Optional<Temporal> time = locale.time(text).filter(found -> !locale.mayBeVersion(text));
      if (time.isPresent()) {
        return typeOf(time.get());
      }
      return Optional.of(text)
          .filter(digits -> !NumberParser.isCode(digits))
          .flatMap(digits -> locale.number(digits, reading -> false))
          .filter(
              number ->
                  !locale.mayBeCode(text) && (number.scale() != 0 || number.precision() <= 18))
          .map(number -> number.scale() == 0 ? DataTypes.LongType : DataTypes.DoubleType)
          .orElse(DataTypes.StringType);
    } catch (BadValueException ambiguous) {
      // The row is rejected later, with a message that names the option to set.
      return DateTimeParser.readings(text).values().stream()
          .findFirst()
          .map(SchemaInference::typeOf)
          .orElse(DataTypes.DoubleType);
    }
  }

  private static DataType typeOf(Temporal time) {
    if (time instanceof LocalDate) {
      return DataTypes.DateType;
    }
    return time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0
        ? DataTypes.TimestampType
        : DataTypes.StringType;
  }

  /**
   * Merges into the known type. Known columns keep their types; new all-null fields are dropped.
   */
  private DataType overlay(DataType known) {
    boolean isNew = known instanceof NullType;
    if (isNew && isMixed()) {
      return DataTypes.StringType;
    } else if (known instanceof StructType || (isNew && !fields.isEmpty())) {
      List<StructField> columns =
          new ArrayList<>(known instanceof StructType old ? List.of(old.fields()) : List.of());
      fields.values().forEach(field -> field.addTo(columns, fields));
      return columns.isEmpty() ? known : DataTypes.createStructType(columns);
    } else if (element != null && (isNew || known instanceof ArrayType)) {
      DataType inner = element.overlay(known instanceof ArrayType old ? old.elementType() : known);
      return inner instanceof NullType
          ? known
          : DataTypes.createArrayType(
              inner, !(known instanceof ArrayType old) || old.containsNull());
    }
    return isNew ? leaf : known;
  }

  /** Claims this field's column, or adds one. {@code siblings} is keyed by identity. */
  private void addTo(List<StructField> columns, Map<String, SchemaInference> siblings) {
    String identity = ColumnNames.identity(name);
    String folded = ColumnNames.fold(name);
    // If both C and C++ occur, C gets the column name C.
    boolean yields = !identity.equals(folded) && siblings.containsKey(folded);
    int found = ColumnNames.find(name, columns);
    String owner = found < 0 ? "" : ColumnNames.owner(columns.get(found)).orElse("");
    boolean belongsToTwin =
        exact
            && found >= 0
            && !owner.equals(ColumnNames.exactly(name))
            && siblings.values().stream()
                .anyMatch(
                    other -> !other.equals(this) && other.name.equals(columns.get(found).name()));
    if (exact || owner.equals(ColumnNames.exactly(name))) {
      identity = ColumnNames.exactly(name);
    }
    if (found >= 0
        && !belongsToTwin
        && !(yields
            && owner.isEmpty()
            && ColumnNames.fold(columns.get(found).name()).equals(folded))) {
      StructField column = columns.get(found);
      columns.set(
          found,
          ColumnNames.ownedBy(ColumnNames.withType(column, overlay(column.dataType())), identity));
      return;
    }
    DataType type = overlay(DataTypes.NullType);
    if (!(type instanceof NullType)) {
      String free = ColumnNames.free(yields ? ColumnNames.full(name) : name, columns);
      columns.add(ColumnNames.ownedBy(DataTypes.createStructField(free, type, true), identity));
    }
  }
}
