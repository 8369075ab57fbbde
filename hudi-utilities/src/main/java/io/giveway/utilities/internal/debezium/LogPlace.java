package io.giveway.utilities.internal.debezium;

import java.io.Serializable;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * A place in a database's log.
 *
 * @param file MySQL's binlog file; empty text for PostgreSQL
 * @param number the position in that file, or the LSN
 */
record LogPlace(String file, long number) implements Serializable {
  static final LogPlace START = new LogPlace("", -1);

  /** Outranks every real place. */
  static final LogPlace END = new LogPlace("~." + Integer.MAX_VALUE, 0);

  String suffix() {
    return file.substring(file.lastIndexOf('.') + 1);
  }

  /** Whether one server would have written it earlier. */
  boolean isBefore(LogPlace other) {
    int files =
        file.equals(other.file)
            ? 0
            : Long.compare(NumberUtils.toLong(suffix()), NumberUtils.toLong(other.suffix()));
    return files == 0 ? number < other.number : files < 0;
  }

  /**
   * Whether Hudi may let a row of this place win over one of the other. It compares the names of
   * binlog files as text or by their numbers, depending on the table's version.
   */
  boolean outranks(LogPlace other) {
    return other.isBefore(this) || file.compareTo(other.file) > 0;
  }

  /** A place that neither of the two outranks. */
  LogPlace max(LogPlace other) {
    return !other.outranks(this) ? this : outranks(other) ? END : other;
  }

  LogPlace plus(long steps) {
    return new LogPlace(file, number + steps);
  }
}
