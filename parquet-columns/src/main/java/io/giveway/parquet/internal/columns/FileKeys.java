package io.giveway.parquet.internal.columns;

/** The record keys of a base file, in the order of its rows. They never change. */
public final class FileKeys {
  /** Receives each matching row, with the index of its key in the {@link KeySet}. */
  public interface Hits {
    void found(int row, int key);
  }

  private final Column column;
  private final int[] hashes;

  /** Hashes the keys. Throws {@link UnsupportedLayoutException} if a row has none. */
  public FileKeys(Column column) {
    this.column = column;
    hashes = new int[column.rows()];
    for (int row = 0; row < hashes.length; row++) {
      if (column.valueOf(row) == Column.NULL) {
        throw new UnsupportedLayoutException("row " + row + ", which has no record key");
      }
      hashes[row] = column.values.hash(column.valueOf(row));
    }
  }

  public Column column() {
    return column;
  }

  public int rows() {
    return hashes.length;
  }

  public String key(int row) {
    return column.values.asString(column.valueOf(row));
  }

  /** Reports each row whose key is wanted, in row order. */
  public void find(KeySet wanted, Hits hits) {
    for (int row = 0; row < hashes.length; row++) {
      int key = wanted.find(hashes[row], column.values, column.valueOf(row));
      if (key >= 0) {
        hits.found(row, key);
      }
    }
  }

  public long heapBytes() {
    return column.heapBytes() + (long) Integer.BYTES * hashes.length;
  }
}
