package io.giveway.utilities.internal.source;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A source, as the streamer drives it. */
public interface SourceReader extends AutoCloseable {
  /** The keys in a column's metadata of the database's name for its type, and of its scale. */
  String SQL_TYPE = "giveway.sql.type";

  String SQL_SCALE = "giveway.sql.scale";

  /** Empty if the position stays as it is. */
  Optional<SourceBatch> fetch(Position from);

  /** The same with so many times the limit of a round. */
  default Optional<SourceBatch> fetch(Position from, long times) {
    return fetch(from);
  }

  /**
   * The columns that tell its rows apart, which may be none. Empty while it has no row to show
   * them.
   */
  default Optional<List<String>> key(Position from) {
    return Optional.of(List.of());
  }

  /**
   * All rows that it has now, if it can tell.
   *
   * @param comparedWith the columns of a table that they are compared with, if any
   */
  default Optional<Dataset<Row>> snapshot(StructType comparedWith) {
    return Optional.empty();
  }

  /** The table has this position now. */
  default void committed(Position position) {}

  @Override
  default void close() {}
}
