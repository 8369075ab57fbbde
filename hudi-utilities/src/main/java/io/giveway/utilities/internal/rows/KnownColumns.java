package io.giveway.utilities.internal.rows;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * What is known of the input's columns before it is read.
 *
 * @param known the schema so far
 * @param fixed whether that is the user's, and so takes no further column
 * @param keys the fields of the record key
 * @param named the other fields that options name
 * @param omissible a column that a file without a header may leave out, or empty text
 */
public record KnownColumns(
    StructType known, boolean fixed, List<String> keys, List<String> named, String omissible)
    implements Serializable {
  /** The names that a heading may stand for. */
  public List<String> names() {
    return Stream.of(List.of(known.fieldNames()), keys, named)
        .flatMap(List::stream)
        .filter(name -> !name.contains("."))
        .distinct()
        .toList();
  }

  /** The columns of a row that has so many cells, and no header. */
  public List<String> byPosition(int cells) {
    return Stream.of(known.fieldNames())
        .filter(name -> cells != known.size() - 1 || !name.equals(omissible))
        .toList();
  }
}
