package io.giveway.parquet.internal.columns;

import org.apache.parquet.schema.PrimitiveType;

/** Encodes entries of a column as a version 1 data page, before compression. */
final class PageEncoder {
  private final Bytes page = new Bytes();
  private int[] scratch = new int[0];

  /** Encodes a PLAIN page. The result is valid until the next call. */
  Bytes plain(Column column, int from, int to) {
    putLevels(column, from, to);
    Values values = column.values;
    int count = present(column, from, to);
    if (column.descriptor.getPrimitiveType().getPrimitiveTypeName()
        == PrimitiveType.PrimitiveTypeName.BOOLEAN) {
      for (int first = 0; first < count; first += 8) {
        int flags = 0;
        for (int i = first; i < Math.min(count, first + 8); i++) {
          flags |= values.bytes()[values.offset(scratch[i])] << (i - first);
        }
        page.put(flags);
      }
      return page;
    }
    // Adjacent values are copied in one call.
    for (int first = 0, last = 0; first < count; first = ++last) {
      while (last + 1 < count && scratch[last + 1] == scratch[last] + 1) {
        last++;
      }
      int start = values.offset(scratch[first]);
      page.put(values.bytes(), start, values.end(scratch[last]) - start);
    }
    return page;
  }

  /** Encodes a page of dictionary ids. The column's values must be the chunk's dictionary. */
  Bytes ids(Column column, int from, int to) {
    putLevels(column, from, to);
    int count = present(column, from, to);
    int width = RleBitPackedHybrid.bitWidth(Math.max(1, column.values.count() - 1));
    page.put(width);
    RleBitPackedHybrid.encode(scratch, 0, count, width, page);
    return page;
  }

  /** Copies the value indexes of non-null entries to {@link #scratch}, and returns their count. */
  private int present(Column column, int from, int to) {
    if (scratch.length < to - from) {
      scratch = new int[to - from];
    }
    int count = 0;
    for (int i = from; i < to; i++) {
      if (column.refs[i] != Column.NULL) {
        scratch[count++] = column.refs[i];
      }
    }
    return count;
  }

  private void putLevels(Column column, int from, int to) {
    page.clear();
    if (column.repeated) {
      putLevels(column.repetitions, column.descriptor.getMaxRepetitionLevel(), from, to);
    }
    if (column.optional) {
      putLevels(column.definitions, column.descriptor.getMaxDefinitionLevel(), from, to);
    }
  }

  private void putLevels(int[] levels, int max, int from, int to) {
    int start = page.extend(4);
    RleBitPackedHybrid.encode(levels, from, to, RleBitPackedHybrid.bitWidth(max), page);
    LittleEndian.putInt(page.array(), start, page.size() - start - 4);
  }
}
