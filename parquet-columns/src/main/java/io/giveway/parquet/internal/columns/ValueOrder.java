package io.giveway.parquet.internal.columns;

import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/** The order that Parquet gives the values of a type in its statistics. NaN is the greatest. */
public final class ValueOrder {
  private final PrimitiveType type;
  private final boolean unsigned;
  private final boolean bytewise;

  public ValueOrder(PrimitiveType type) {
    this.type = type;
    unsigned =
        type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer
            && !integer.isSigned();
    bytewise =
        type.getPrimitiveTypeName() != PrimitiveType.PrimitiveTypeName.INT96
            && !(type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation);
  }

  /** Compares the values at two indexes, neither of which is {@link Column#NULL}. */
  public int compare(Values values, int a, int b) {
    return switch (type.getPrimitiveTypeName()) {
      case INT32, INT64, FLOAT, DOUBLE, BOOLEAN -> Long.compare(rank(values, a), rank(values, b));
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 ->
          bytewise
              ? Arrays.compareUnsigned(
                  values.bytes(),
                  values.start(a),
                  values.end(a),
                  values.bytes(),
                  values.start(b),
                  values.end(b))
              : type.<Binary>comparator().compare(binary(values, a), binary(values, b));
    };
  }

  /** Computes the minimum, maximum and null count of the entries {@code from..to}. */
  Statistics<?> statistics(Column column, int from, int to) {
    Values values = column.values;
    int least = Column.NULL;
    int greatest = Column.NULL;
    int last = Column.NULL;
    int nulls = 0;
    // Entries of a small dictionary recur, and need comparing only once.
    boolean[] seen = new boolean[values.count() < to - from ? values.count() : 0];
    for (int i = from; i < to; i++) {
      int value = column.refs[i];
      if (value == Column.NULL) {
        nulls++;
      } else if (value != last && (seen.length == 0 || !seen[value])) {
        last = value;
        if (seen.length > 0) {
          seen[value] = true;
        }
        if (least == Column.NULL) {
          least = value;
          greatest = value;
        } else if (compare(values, value, greatest) > 0) {
          greatest = value;
        } else if (compare(values, value, least) < 0) {
          least = value;
        }
      }
    }
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls(nulls);
    if (least != Column.NULL) {
      include(statistics, values, least);
      include(statistics, values, greatest);
    }
    return statistics;
  }

  /** Maps a numeric or boolean value to a long with the same order. */
  private long rank(Values values, int value) {
    return switch (type.getPrimitiveTypeName()) {
      case INT32 -> unsigned ? Integer.toUnsignedLong(values.asInt(value)) : values.asInt(value);
      case INT64 -> unsigned ? values.asLong(value) ^ Long.MIN_VALUE : values.asLong(value);
      case FLOAT -> rank(Float.intBitsToFloat(values.asInt(value)));
      case DOUBLE -> rank(Double.longBitsToDouble(values.asLong(value)));
      default -> values.bytes()[values.start(value)];
    };
  }

  /** Maps a double to a long with the same order. */
  public static long rank(double value) {
    long bits = Double.doubleToLongBits(value);
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  private void include(Statistics<?> statistics, Values values, int value) {
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> statistics.updateStats(values.bytes()[values.start(value)] != 0);
      case INT32 -> statistics.updateStats(values.asInt(value));
      case INT64 -> statistics.updateStats(values.asLong(value));
      case FLOAT -> statistics.updateStats(Float.intBitsToFloat(values.asInt(value)));
      case DOUBLE -> statistics.updateStats(Double.longBitsToDouble(values.asLong(value)));
      default ->
          statistics.updateStats(Binary.fromConstantByteArray(binary(values, value).getBytes()));
    }
  }

  private static Binary binary(Values values, int value) {
    return Binary.fromConstantByteArray(
        values.bytes(), values.start(value), values.end(value) - values.start(value));
  }
}
