package io.giveway.parquet.internal.sort;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.parquet.internal.columns.ValueOrder;
import io.giveway.parquet.internal.columns.Values;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.QuickSort;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Sorts rows as Spark does: ascending, nulls first, strings by their bytes, NaN last, and the two
 * zeros as equals. Equal rows keep their order.
 */
final class RowOrder implements IndexedSortable {
  private record Key(Column column, ValueOrder order, PrimitiveType.PrimitiveTypeName type) {
    int compare(int a, int b) {
      int first = column.valueOf(a);
      int second = column.valueOf(b);
      if (first == second || first == Column.NULL || second == Column.NULL) {
        return Integer.compare(first, second);
      }
      return switch (type) {
        case FLOAT, DOUBLE -> Double.compare(number(first), number(second));
        default -> order.compare(column.values(), first, second);
      };
    }

    /** Returns a row's sort prefix. If two prefixes differ, the smaller one sorts first. */
    long prefix(int row) {
      int value = column.valueOf(row);
      if (value == Column.NULL) {
        return Long.MIN_VALUE;
      }
      Values values = column.values();
      return switch (type) {
        case INT32 -> values.asInt(value);
        case INT64 -> values.asLong(value);
        case FLOAT, DOUBLE -> ValueOrder.rank(number(value));
        default -> isDecimal() ? 0 : firstBytes(values, value);
      };
    }

    private boolean isDecimal() {
      return column.descriptor().getPrimitiveType().getLogicalTypeAnnotation()
          instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
    }

    /** Adding zero turns -0.0 into 0.0. */
    private double number(int value) {
      return 0.0
          + (type == PrimitiveType.PrimitiveTypeName.FLOAT
              ? Float.intBitsToFloat(column.values().asInt(value))
              : Double.longBitsToDouble(column.values().asLong(value)));
    }

    private static long firstBytes(Values values, int value) {
      long prefix = 0;
      for (int at = values.start(value), end = at + Long.BYTES; at < end; at++) {
        prefix = (prefix << 8) | (at < values.end(value) ? values.bytes()[at] & 0xFF : 0);
      }
      return prefix ^ Long.MIN_VALUE;
    }
  }

  private final Key[] keys;
  private final int[] rows;

  /** The first key's prefix of each of {@link #rows}. It settles most comparisons. */
  private final long[] prefixes;

  private RowOrder(List<Column> columns, int[] rows) {
    this.keys =
        columns.stream()
            .map(
                column -> {
                  PrimitiveType type = column.descriptor().getPrimitiveType();
                  return new Key(column, new ValueOrder(type), type.getPrimitiveTypeName());
                })
            .toArray(Key[]::new);
    this.rows = rows;
    this.prefixes = new long[rows.length];
    Arrays.setAll(prefixes, keys[0]::prefix);
  }

  /** Returns the row numbers, sorted by the columns. */
  static int[] of(List<Column> columns, int count) {
    int[] rows = IntStream.range(0, count).toArray();
    if (!columns.isEmpty() && count > 1) {
      new QuickSort().sort(new RowOrder(columns, rows), 0, count);
    }
    return rows;
  }

  /** Returns the index of the sort column with a name such as {@code address.city}. */
  static int find(MessageType schema, String name) {
    List<ColumnDescriptor> columns = schema.getColumns();
    int[] found =
        IntStream.range(0, columns.size())
            .filter(
                i ->
                    Arrays.equals(
                        columns.get(i).getPath(),
                        name.split("\\.", -1),
                        String.CASE_INSENSITIVE_ORDER))
            .filter(
                i ->
                    columns.get(i).getMaxRepetitionLevel() == 0
                        && isSortable(columns.get(i).getPrimitiveType()))
            .toArray();
    if (found.length != 1) {
      throw new UnsupportedLayoutException("the sort column " + name);
    }
    return found[0];
  }

  private static boolean isSortable(PrimitiveType type) {
    return type.getPrimitiveTypeName() != PrimitiveType.PrimitiveTypeName.INT96
        && !(type.getLogicalTypeAnnotation()
                instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer
            && !integer.isSigned());
  }

  @Override
  public int compare(int i, int j) {
    int result = Long.compare(prefixes[i], prefixes[j]);
    for (int key = 0; result == 0 && key < keys.length; key++) {
      result = keys[key].compare(rows[i], rows[j]);
    }
    return result == 0 ? Integer.compare(rows[i], rows[j]) : result;
  }

  @Override
  public void swap(int i, int j) {
    int row = rows[i];
    rows[i] = rows[j];
    rows[j] = row;
    long prefix = prefixes[i];
    prefixes[i] = prefixes[j];
    prefixes[j] = prefix;
  }
}
