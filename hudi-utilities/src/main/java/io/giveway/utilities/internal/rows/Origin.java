package io.giveway.utilities.internal.rows;

/**
 * Where a record came from. The two parts are concatenated only for a bad record.
 *
 * @param place such as {@code file:/in/a.csv, line }
 * @param number the line, record number or offset; -1 if there is none
 */
public record Origin(String place, long number) {
  @Override
  public String toString() {
    return number < 0 ? place : place + number;
  }
}
