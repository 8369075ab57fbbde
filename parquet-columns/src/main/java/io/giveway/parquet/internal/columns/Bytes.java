package io.giveway.parquet.internal.columns;

import java.util.Arrays;

/** A reusable buffer for a page that is being encoded. */
final class Bytes {
  private static final int MAX_ARRAY = Integer.MAX_VALUE - 16;

  private byte[] array = new byte[1024];
  private int size;

  /** Returns the new length for an array that must hold {@code needed} elements. */
  static int grown(int length, long needed) {
    if (needed > MAX_ARRAY) {
      throw new UnsupportedLayoutException("a column that takes more than 2 GB in memory");
    }
    return (int) Math.min(MAX_ARRAY, Math.max(needed, 2L * length));
  }

  byte[] array() {
    return array;
  }

  int size() {
    return size;
  }

  void clear() {
    size = 0;
  }

  /** Makes room at the end, which the caller fills. Returns where it starts. */
  int extend(int length) {
    if ((long) size + length > array.length) {
      array = Arrays.copyOf(array, grown(array.length, (long) size + length));
    }
    size += length;
    return size - length;
  }

  void put(int value) {
    int at = extend(1);
    array[at] = (byte) value;
  }

  void put(byte[] source, int from, int length) {
    int at = extend(length);
    System.arraycopy(source, from, array, at, length);
  }
}
