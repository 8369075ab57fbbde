package io.giveway.utilities.internal.debezium;

import java.io.Serializable;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * A position in a database's log: PostgreSQL's WAL or MySQL's binlog.
 *
 * @param file MySQL's binlog file; empty text for PostgreSQL
 * @param number the position in that file, or the LSN
 */
record LogPlace(String file, long number) implements Serializable {
  static final LogPlace START = new LogPlace("", -1);

  /** Outranks every real position. */
  static final LogPlace END = new LogPlace("~." + Integer.MAX_VALUE, 0);

  String suffix() {
    return file.substring(file.lastIndexOf('.') + 1);
  }

  /** Whether this position comes first, assuming that the same server wrote both. */
  boolean isBefore(LogPlace other) {
    int files =
        file.equals(other.file)
            ? 0
            : Long.compare(NumberUtils.toLong(suffix()), NumberUtils.toLong(other.suffix()));
    return files == 0 ? number < other.number : files < 0;
  }

  /**
   * Whether Hudi may let a row at this position win over a row at the other. Hudi compares binlog
   * file names as text or by their numbers, depending on the table version.
   */
  boolean outranks(LogPlace other) {
    return other.isBefore(this) || file.compareTo(other.file) > 0;
  }

  /** Returns a position that neither of the two outranks. */
  LogPlace max(LogPlace other) {
    return !other.outranks(this) ? this : outranks(other) ? END : other;
  }

  LogPlace plus(long steps) {
    return new LogPlace(file, number + steps);
  }
}
