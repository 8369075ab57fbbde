package io.giveway.utilities.internal.rows;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * What is known of the input's columns before it is read.
 *
 * @param known the schema so far
 * @param fixed whether the user gave that schema, so that no column may be added
 * @param keys the fields of the record key
 * @param named the other fields that options name
 * @param omissible a column that a file without a header may leave out, or empty text
 */
public record KnownColumns(
    StructType known, boolean fixed, List<String> keys, List<String> named, String omissible)
    implements Serializable {
  /** Returns the names that a CSV heading may match. */
  public List<String> names() {
    return Stream.of(List.of(known.fieldNames()), keys, named)
        .flatMap(List::stream)
        .filter(name -> !name.contains("."))
        .distinct()
        .toList();
  }

  /** Returns the columns for a row with this many cells, in a file without a header. */
  public List<String> byPosition(int cells) {
    return Stream.of(known.fieldNames())
        .filter(name -> cells != known.size() - 1 || !name.equals(omissible))
        .toList();
  }
}
