package io.giveway.utilities.internal.rows;

import io.giveway.spark.internal.support.ColumnTypes;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/** Widens numeric columns that cannot hold a batch's values, as long as no data is lost. */
public final class ColumnWidening {
  private static final List<DataType> WIDENING_ORDER =
      List.of(DataTypes.IntegerType, DataTypes.LongType, DataTypes.DoubleType);

  /** Answers questions about the stored table. A path names a column, as in {@code user.age}. */
  public interface Stored {
    /** Whether the column's type may change at all. */
    boolean mayWiden(String path);

    /** Whether a double holds every stored value of a long column exactly. */
    boolean fitsDouble(String path);
  }

  /** What the values of one column need. */
  private static final class Needs implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Set<DataType> unfit = new HashSet<>();
    private boolean numbers = true;
    private boolean declaredText;
    private int digits;
    private int scale;

    void see(Object value, DataType type, String column, NumberConverter converter) {
      Optional<BigDecimal> number = converter.exact(value, type, column);
      Object read = number.isEmpty() || value instanceof Number ? value : number.get();
      Stream.concat(Stream.of(type), WIDENING_ORDER.stream())
          .filter(one -> converter.convert(read, one, column).isEmpty())
          .forEach(unfit::add);
      numbers &= number.isPresent();
      number.ifPresent(found -> cover(found.precision() - (long) found.scale(), found.scale()));
    }

    Needs plus(Needs other) {
      unfit.addAll(other.unfit);
      numbers &= other.numbers;
      declaredText |= other.declaredText;
      cover(other.digits, other.scale);
      return this;
    }

    void cover(long moreDigits, int moreScale) {
      digits = (int) Math.max(digits, Math.min(moreDigits, Short.MAX_VALUE));
      scale = Math.max(scale, Math.min(moreScale, Short.MAX_VALUE));
    }

    Optional<DataType> decimal() {
      return numbers && digits + scale <= DecimalType.MAX_PRECISION()
          ? Optional.of(DataTypes.createDecimalType(digits + scale, scale))
          : Optional.empty();
    }
  }

  private final Map<String, Needs> needs = new HashMap<>();
  private final Stored stored;

  private ColumnWidening(Stored stored) {
    this.stored = stored;
  }

  /** Scans all records and widens {@code type}, which is the known schema plus any new columns. */
  static StructType widen(
      StructType type,
      SourceData data,
      KnownColumns columns,
      NumberConverter converter,
      Stored stored) {
    ColumnWidening widening = new ColumnWidening(stored);
    data.records(columns)
        .mapPartitions(part -> List.of(scan(part, type, converter)).iterator())
        .collect()
        .forEach(
            part -> part.forEach((path, more) -> widening.needs.merge(path, more, Needs::plus)));
    return (StructType) widening.widen(type, columns.known(), "");
  }

  private static Map<String, Needs> scan(
      Iterator<SourceRecord> records, StructType type, NumberConverter converter) {
    Map<String, Needs> found = new HashMap<>();
    RowConverter rows =
        new RowConverter(
            type,
            "",
            (value, leaf, unit, column) -> {
              boolean scalar =
                  value instanceof Number || value instanceof String || value instanceof CsvCell;
              if (leaf instanceof NumericType && scalar) {
                found
                    .computeIfAbsent(column, key -> new Needs())
                    .see(value, leaf, column, converter);
              }
              return value;
            },
            ignored -> {});
    Set<StructType> declared = Collections.newSetFromMap(new IdentityHashMap<>());
    while (records.hasNext()) {
      SourceRecord record = records.next();
      if (declared.add(record.type())) {
        ColumnTypes.of(record.type())
            .forEach(
                (path, leaf) ->
                    found.computeIfAbsent(path, key -> new Needs()).declaredText |=
                        leaf instanceof StringType);
      }
      try {
        rows.convert(record);
      } catch (BadValueException e) {
        LoggerFactory.getLogger(ColumnWidening.class)
            .trace("Skipping a row that no wider type would fix", e);
      }
    }
    return found;
  }

  /** {@code known} is the type before this batch, or NullType for a new column. */
  private DataType widen(DataType type, DataType known, String path) {
    if (type instanceof StructType struct) {
      List<StructField> columns = new ArrayList<>();
      for (StructField column : struct.fields()) {
        DataType before =
            known instanceof StructType old && old.getFieldIndex(column.name()).isDefined()
                ? old.apply(column.name()).dataType()
                : DataTypes.NullType;
        String inner = (path.isEmpty() ? "" : path + ".") + column.name();
        columns.add(ColumnNames.withType(column, widen(column.dataType(), before, inner)));
      }
      return DataTypes.createStructType(columns);
    } else if (type instanceof ArrayType array) {
      return known instanceof NullType
          ? array.copy(widen(array.elementType(), known, path), array.containsNull())
          : type;
    }
    Needs need = needs.get(path);
    if (need == null || !need.unfit.contains(type)) {
      return type;
    } else if (known instanceof NullType) {
      return need.decimal().orElse(DataTypes.StringType);
    }
    return stored.mayWiden(path) ? wider(type, need, path) : type;
  }

  /** Picks a type in which Hudi can read older files. Picks text only if the input declares it. */
  private DataType wider(DataType type, Needs need, String path) {
    if (type instanceof DecimalType decimal) {
      need.cover(decimal.precision() - decimal.scale(), decimal.scale());
      return need.decimal().orElse(type);
    }
    return WIDENING_ORDER.stream()
        .skip(
            type instanceof IntegralType
                ? WIDENING_ORDER.indexOf(type) + 1
                : WIDENING_ORDER.size() - 1)
        .filter(next -> !need.unfit.contains(next))
        .filter(next -> !(type instanceof LongType) || stored.fitsDouble(path))
        .findFirst()
        .orElse(need.declaredText ? DataTypes.StringType : type);
  }
}
