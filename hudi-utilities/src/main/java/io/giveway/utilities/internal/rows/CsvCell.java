package io.giveway.utilities.internal.rows;

import com.fasterxml.jackson.annotation.JsonValue;

/**
 * A value of a CSV file: its text, and its column's format for numbers and dates.
 *
 * @param typed whether a new column's type may be inferred from it
 */
public record CsvCell(String text, LocaleFormat locale, boolean typed) {
  @JsonValue
  @Override
  public String toString() {
    return text;
  }
}
