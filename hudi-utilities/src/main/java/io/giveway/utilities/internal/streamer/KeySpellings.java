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
 * A key in CSV is text. A program that has written 1 may later write 1.0, and each row would be
 * there twice.
 */
final class KeySpellings {
  /** The key in a commit's metadata of a mark that some key is spelt as 1.0 is. */
  static final String FRACTIONS = "giveway.stream.key-fractions";

  private KeySpellings() {}

  /** Refuses a key that the round or the table also has in the other spelling. */
  static void check(
      Dataset<Row> rows, Optional<Supplier<Dataset<Row>>> table, List<String> fields) {
    Column[] spelt =
        fields.stream()
            .map(field -> functions.col(field).cast(DataTypes.StringType))
            .toArray(Column[]::new);
    Column[] plain =
        Stream.of(spelt)
            .map(text -> functions.regexp_replace(text, "^(-?\\d+)\\.0+$", "$1"))
            .toArray(Column[]::new);
    UnaryOperator<Dataset<Row>> keys =
        all ->
            all.select(
                functions.array(plain).as("plain"), functions.concat_ws(", ", spelt).as("spelt"));
    Dataset<Row> own = keys.apply(rows);
    Dataset<Row> all =
        table
            .map(
                stored ->
                    own.union(
                        keys.apply(stored.get()).join(own.select("plain"), "plain", "left_semi")))
            .orElse(own);
    for (Row twice :
        all.groupBy("plain")
            .agg(functions.min("spelt").as("one"), functions.max("spelt").as("other"))
            .where("one != other")
            .takeAsList(1)) {
      throw new BadInputException(
          "The key (%s) is spelt both '%s' and '%s', which would be two rows. Nothing of this round was committed. Correct the file; or, if these are different keys, give a schema file."
              .formatted(String.join(", ", fields), twice.getString(1), twice.getString(2)));
    }
  }
}
