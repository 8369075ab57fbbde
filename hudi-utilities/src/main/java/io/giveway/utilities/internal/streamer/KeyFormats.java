package io.giveway.utilities.internal.streamer;

import io.giveway.utilities.internal.rows.BadInputException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/**
 * Detects a CSV key that is formatted both as 1 and as 1.0. Keys in CSV are text, so the table
 * would hold such a row twice.
 */
final class KeyFormats {
  /** The commit metadata key that records that some record key is formatted like 1.0. */
  static final String FRACTIONS = "giveway.stream.key-fractions";

  private KeyFormats() {}

  /** Throws if the batch or the table also has one of the batch's keys in the other format. */
  static void check(
      Dataset<Row> rows, Optional<Supplier<Dataset<Row>>> table, List<String> fields) {
    Column[] formatted =
        fields.stream()
            .map(field -> functions.col(field).cast(DataTypes.StringType))
            .toArray(Column[]::new);
    Column[] plain =
        Stream.of(formatted)
            .map(text -> functions.regexp_replace(text, "^(-?\\d+)\\.0+$", "$1"))
            .toArray(Column[]::new);
    UnaryOperator<Dataset<Row>> keys =
        frame ->
            frame.select(
                functions.array(plain).as("plain"),
                functions.concat_ws(", ", formatted).as("text"));
    Dataset<Row> own = keys.apply(rows);
    Dataset<Row> all = own;
    if (table.isPresent()) {
      all =
          own.union(keys.apply(table.get().get()).join(own.select("plain"), "plain", "left_semi"));
    }
    for (Row twice :
        all.groupBy("plain")
            .agg(functions.min("text").as("one"), functions.max("text").as("other"))
            .where("one != other")
            .takeAsList(1)) {
      throw new BadInputException(
          "The key (%s) is written as both '%s' and '%s', which would be two rows. Nothing of this batch was committed. Correct the file; or, if these are different keys, give a schema file."
              .formatted(String.join(", ", fields), twice.getString(1), twice.getString(2)));
    }
  }
}
