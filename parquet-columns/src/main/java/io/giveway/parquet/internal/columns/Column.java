package io.giveway.parquet.internal.columns;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.apache.parquet.column.ColumnDescriptor;

/**
 * Rows of one leaf column, of any type. A row is one entry, or several within a list or a map. An
 * entry has Parquet's repetition and definition levels, and the index of its value in a {@link
 * Values}, which columns may share. Moving rows copies these indexes and does not decode values.
 *
 * <p>Several threads may read a column as long as none modifies it.
 */
public final class Column {
  /** The value index of an entry that has no value. */
  public static final int NULL = -1;

  final ColumnDescriptor descriptor;
  final Values values;
  final boolean repeated;
  final boolean optional;

  // Indexed by entry. A level array is empty if the schema allows only level zero.
  int[] refs = new int[0];
  int[] definitions = new int[0];
  int[] repetitions = new int[0];
  int entries;

  /** The first entry of each row, if the column is repeated. */
  private int[] rowStarts = new int[0];

  private int rows;

  public Column(ColumnDescriptor descriptor) {
    this(descriptor, new Values(descriptor.getPrimitiveType()));
  }

  Column(ColumnDescriptor descriptor, Values values) {
    this.descriptor = descriptor;
    this.values = values;
    repeated = descriptor.getMaxRepetitionLevel() > 0;
    optional = descriptor.getMaxDefinitionLevel() > 0;
  }

  /** Creates a non-repeated string or binary column with the same value in every row. */
  public static Column constant(ColumnDescriptor descriptor, String value, int rows) {
    Column column = new Column(descriptor);
    byte[] content = value.getBytes(StandardCharsets.UTF_8);
    column.values.add(content, 0, content.length);
    column.reserve(rows);
    Arrays.fill(column.definitions, descriptor.getMaxDefinitionLevel());
    column.addFilled(rows);
    return column;
  }

  public ColumnDescriptor descriptor() {
    return descriptor;
  }

  public int rows() {
    return rows;
  }

  public Values values() {
    return values;
  }

  /** Returns the index in {@link #values} of a row's first value, or {@link #NULL}. */
  public int valueOf(int row) {
    return refs[firstEntry(row)];
  }

  public long heapBytes() {
    return values.heapBytes()
        + 4L * (refs.length + definitions.length + repetitions.length + rowStarts.length);
  }

  /** Adds all rows of another column of the same type. */
  public void addAll(Column other) {
    int shift = 0;
    if (other.values != values) {
      shift = values.count();
      values.addPlain(other.values.bytes(), 0, other.values.size(), other.values.count());
    }
    int first = entries;
    copyEntries(other, 0, other.entries);
    for (int i = first; i < entries; i++) {
      refs[i] = refs[i] == NULL ? NULL : refs[i] + shift;
    }
  }

  /** Returns the rows {@code order[from..to)} in that order, sharing this column's values. */
  public Column gather(int[] order, int from, int to) {
    Column result = new Column(descriptor, values);
    result.reserve(to - from);
    if (repeated) {
      for (int i = from; i < to; i++) {
        result.addRows(this, order[i], order[i] + 1);
      }
      return result;
    }
    for (int i = from; i < to; i++) {
      result.refs[i - from] = refs[order[i]];
    }
    for (int i = from; optional && i < to; i++) {
      result.definitions[i - from] = definitions[order[i]];
    }
    result.addFilled(to - from);
    return result;
  }

  /** Adds the rows {@code from..to} of another column of the same type. */
  public void addRows(Column other, int from, int to) {
    int first = entries;
    copyEntries(other, other.firstEntry(from), other.firstEntry(to));
    for (int i = first; other.values != values && i < entries; i++) {
      refs[i] = refs[i] == NULL ? NULL : values.add(other.values, refs[i]);
    }
  }

  /** Like {@link #addRows}, but reuses equal values that this column already has. */
  void internRows(Column other, int from, int to) {
    int first = entries;
    copyEntries(other, other.firstEntry(from), other.firstEntry(to));
    for (int i = first; other.values != values && i < entries; i++) {
      refs[i] = refs[i] == NULL ? NULL : values.intern(other.values, refs[i]);
    }
  }

  /** Whether two rows have the same levels and the same bytes. */
  public boolean sameRow(int row, Column other, int otherRow) {
    int first = firstEntry(row);
    int otherFirst = other.firstEntry(otherRow);
    int length = firstEntry(row + 1) - first;
    boolean same = length == other.firstEntry(otherRow + 1) - otherFirst;
    for (int i = 0; same && i < length; i++) {
      int mine = first + i;
      int theirs = otherFirst + i;
      same =
          (!repeated || repetitions[mine] == other.repetitions[theirs])
              && (!optional || definitions[mine] == other.definitions[theirs])
              && (refs[mine] == NULL || values.same(refs[mine], other.values, other.refs[theirs]));
    }
    return same;
  }

  /** Returns the size of the rows' values without a dictionary or compression. */
  public long plainBytes(int from, int to) {
    long total = 0;
    for (int i = firstEntry(from), end = firstEntry(to); i < end; i++) {
      total += refs[i] == NULL ? 0 : values.end(refs[i]) - values.offset(refs[i]);
    }
    return total;
  }

  /** Calls the action with the value index of each non-null entry. */
  void forEachValue(IntConsumer action) {
    for (int i = 0; i < entries; i++) {
      if (refs[i] != NULL) {
        action.accept(refs[i]);
      }
    }
  }

  /** Returns the first entry of a row, or the entry count for {@code row == rows()}. */
  int firstEntry(int row) {
    if (!repeated) {
      return row;
    }
    return row == rows ? entries : rowStarts[row];
  }

  void addEntry(int repetition, int definition, int ref) {
    reserve(1);
    refs[entries] = ref;
    if (optional) {
      definitions[entries] = definition;
    }
    if (repeated) {
      repetitions[entries] = repetition;
    }
    addFilled(1);
  }

  /** Drops all rows from {@code row} on, including an incomplete last row. */
  void truncate(int row) {
    entries = firstEntry(row);
    rows = row;
  }

  void reserve(int more) {
    if ((long) entries + more <= refs.length) {
      return;
    }
    int length = Bytes.grown(refs.length, (long) entries + more);
    refs = Arrays.copyOf(refs, length);
    if (optional) {
      definitions = Arrays.copyOf(definitions, length);
    }
    if (repeated) {
      repetitions = Arrays.copyOf(repetitions, length);
      rowStarts = Arrays.copyOf(rowStarts, length);
    }
  }

  /** Counts entries that the caller has reserved and filled in. */
  void addFilled(int added) {
    if (repeated) {
      for (int i = entries; i < entries + added; i++) {
        if (repetitions[i] == 0) {
          rowStarts[rows++] = i;
        }
      }
    } else {
      rows += added;
    }
    entries += added;
  }

  void copyEntries(Column other, int from, int to) {
    reserve(to - from);
    System.arraycopy(other.refs, from, refs, entries, to - from);
    if (optional) {
      System.arraycopy(other.definitions, from, definitions, entries, to - from);
    }
    if (repeated) {
      System.arraycopy(other.repetitions, from, repetitions, entries, to - from);
    }
    addFilled(to - from);
  }
}
