package io.giveway.parquet.internal.columns;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * What a splice does to the rows of a file. Rows keep their order, and added rows follow them.
 *
 * @param positions the positions of the rows that are replaced or deleted, ascending
 * @param replacements for each position, a row of the new columns, or {@link #DELETED}
 * @param firstAdded the rows of the new columns from this one on are appended to the file
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to box.
public record RowEdits(int[] positions, int[] replacements, int firstAdded) {
  public static final int DELETED = -1;

  /** Collects edits in the order of their rows. */
  public static final class Builder {
    private final IntStream.Builder positions = IntStream.builder();
    private final IntStream.Builder replacements = IntStream.builder();
    private int replaced;
    private int deleted;

    /** Replaces the row with the next row of the new columns. */
    public void replace(int row) {
      positions.add(row);
      replacements.add(replaced++);
    }

    public void delete(int row) {
      positions.add(row);
      replacements.add(DELETED);
      deleted++;
    }

    /** Returns the new position of a row that comes after all edits so far. */
    public int moved(int row) {
      return row - deleted;
    }

    public RowEdits build() {
      return new RowEdits(positions.build().toArray(), replacements.build().toArray(), replaced);
    }
  }

  boolean touches(int from, int to) {
    return indexOf(from) < indexOf(to);
  }

  /** Drops the edits that do not change a column. {@code old} has a row for each position. */
  RowEdits withoutNoOps(Column old, Column fresh) {
    int[] changing =
        IntStream.range(0, positions.length)
            .filter(i -> replacements[i] == DELETED || !old.sameRow(i, fresh, replacements[i]))
            .toArray();
    return new RowEdits(
        Arrays.stream(changing).map(i -> positions[i]).toArray(),
        Arrays.stream(changing).map(i -> replacements[i]).toArray(),
        firstAdded);
  }

  /** The index of the first position at or after a row. */
  int indexOf(int row) {
    int found = Arrays.binarySearch(positions, row);
    return found < 0 ? -found - 1 : found;
  }

  /** Counts the rows in {@code from..to} that are not deleted. */
  public int remaining(int from, int to) {
    int rows = to - from;
    for (int i = indexOf(from); i < positions.length && positions[i] < to; i++) {
      rows -= replacements[i] == DELETED ? 1 : 0;
    }
    return rows;
  }

  /** Applies the edits to a whole column. The result shares nothing with the arguments. */
  public Column applyTo(Column old, Column fresh) {
    Column result = new Column(old.descriptor);
    int added = fresh.rows() - firstAdded;
    result.reserve(old.entries + added);
    result.values.reserve(
        old.rows() + added,
        old.plainBytes(0, old.rows()) + fresh.plainBytes(firstAdded, fresh.rows()) + 4);
    apply(old, 0, fresh, result::addRows);
    result.addRows(fresh, firstAdded, fresh.rows());
    return result;
  }

  /** Receives ranges of consecutive rows. */
  interface Sink {
    void add(Column source, int from, int to);
  }

  /** Sends the edited rows of {@code old}, which starts at {@code firstRow}, to the sink. */
  void apply(Column old, int firstRow, Column fresh, Sink sink) {
    int next = 0;
    for (int i = indexOf(firstRow);
        i < positions.length && positions[i] < firstRow + old.rows();
        i++) {
      int row = positions[i] - firstRow;
      if (replacements[i] == DELETED || !old.sameRow(row, fresh, replacements[i])) {
        sink.add(old, next, row);
        next = row + 1;
        if (replacements[i] != DELETED) {
          sink.add(fresh, replacements[i], replacements[i] + 1);
        }
      }
    }
    sink.add(old, next, old.rows());
  }
}
