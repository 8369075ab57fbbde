package io.giveway.parquet.internal.columns;

import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Decides whether a chunk gets a dictionary, and builds it. */
final class Dictionaries {
  /** If this many leading values are nearly all distinct, assume that the rest are too. */
  private static final int SAMPLE = 2048;

  private Dictionaries() {}

  /** Dictionary-encodes the rows {@code from..to}. Returns null if that saves too little. */
  static @Nullable Column encode(Column column, int from, int to, int maxBytes) {
    PrimitiveType.PrimitiveTypeName type =
        column.descriptor.getPrimitiveType().getPrimitiveTypeName();
    // Version 1 of the format has no dictionaries for these.
    if (maxBytes == 0
        || type == PrimitiveType.PrimitiveTypeName.BOOLEAN
        || type == PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY) {
      return null;
    }
    Values source = column.values;
    Column result = new Column(column.descriptor);
    Values dictionary = result.values;
    int first = column.firstEntry(from);
    int entries = column.firstEntry(to) - first;
    // For each value of the source, its id plus one, so that it is hashed only once.
    int[] ids = new int[source.count()];
    long plainBytes = 0;
    int present = 0;
    for (int i = first; i < first + entries; i++) {
      int value = column.refs[i];
      if (value == Column.NULL) {
        continue;
      }
      if (ids[value] == 0) {
        ids[value] = dictionary.intern(source, value) + 1;
      }
      plainBytes += source.end(value) - source.offset(value);
      present++;
      if (dictionary.size() > maxBytes
          || (present == SAMPLE && dictionary.count() > SAMPLE * 0.95)) {
        return null;
      }
    }
    long idBytes = (long) present * RleBitPackedHybrid.bitWidth(dictionary.count()) / 8;
    if (present == 0 || dictionary.size() + idBytes > plainBytes * 0.75) {
      return null;
    }
    result.copyEntries(column, first, first + entries);
    for (int i = 0; i < entries; i++) {
      int value = result.refs[i];
      result.refs[i] = value == Column.NULL ? Column.NULL : ids[value] - 1;
    }
    return result;
  }
}
