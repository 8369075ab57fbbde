package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.KeySet;
import io.giveway.table.internal.changes.ChangedKeys;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hudi.common.model.HoodieRecord;

/**
 * How a file group differs from the slice that was read: the keys whose rows may differ, and the
 * rows that those keys have now. All rows of a key are replaced as a unit.
 */
final class SliceChange {
  private static final int KEY = HoodieRecord.RECORD_KEY_META_FIELD_ORD;

  /** The file group's current row count, minus the rows already placed in a new file. */
  long missing;

  final List<Column> rows;

  private final ChangedKeys changed;

  private final KeySet keys = new KeySet();

  /** Lists of unplaced rows: the first row of each key, and for each row the next of its key. */
  private final int[] first;

  private final int[] next;

  SliceChange(ChangedKeys changed, List<Column> rows, long total) {
    this.changed = changed;
    this.rows = rows;
    this.missing = total;
    Column column = rows.get(KEY);
    first = new int[column.rows()];
    next = new int[column.rows()];
    Arrays.fill(first, -1);
    for (int row = column.rows() - 1; row >= 0; row--) {
      int key = keys.add(column.values().asString(column.valueOf(row)));
      next[row] = first[key];
      first[key] = row;
    }
  }

  /** Whether a row that was read from this file group is out of date. */
  boolean outdates(Column oldKeys, int row) {
    return changed.contains(oldKeys, row);
  }

  /** Returns one of {@link #rows} to replace an outdated row, or -1 if its key has none left. */
  int takeSuccessor(Column oldKeys, int row) {
    int key = keys.find(oldKeys, row);
    int successor = key < 0 ? -1 : first[key];
    if (successor >= 0) {
      first[key] = next[successor];
    }
    return successor;
  }

  /** Returns the rows that have not replaced an outdated row. */
  IntStream rest() {
    return Arrays.stream(first)
        .flatMap(start -> IntStream.iterate(start, row -> row >= 0, row -> next[row]))
        .sorted();
  }
}
