package io.giveway.utilities.internal.rows;

/**
 * Where a record is from. Only a bad record needs it as one text.
 *
 * @param place such as {@code file:/in/a.csv, line }
 * @param number what follows that, or -1 if nothing does
 */
public record Origin(String place, long number) {
  @Override
  public String toString() {
    return number < 0 ? place : place + number;
  }
}
