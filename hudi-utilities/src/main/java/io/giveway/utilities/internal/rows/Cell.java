package io.giveway.utilities.internal.rows;

/**
 * A value of a CSV file: text, and the way in which its column is spelt.
 *
 * @param typed whether a new column's type may be inferred from it
 */
public record Cell(String text, Spelling spelling, boolean typed) {
  @Override
  public String toString() {
    return text;
  }
}
