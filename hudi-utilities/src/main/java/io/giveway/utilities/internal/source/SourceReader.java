package io.giveway.utilities.internal.source;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** An open source, from which the streamer fetches batches. */
public interface SourceReader extends AutoCloseable {
  /** The keys in a column's metadata for its SQL type name and its scale. */
  String SQL_TYPE = "giveway.sql.type";

  String SQL_SCALE = "giveway.sql.scale";

  /** Returns the next batch, or empty if the position has not advanced. */
  Optional<SourceBatch> fetch(Position from);

  /** Returns the next batch, with the batch size limit multiplied by {@code times}. */
  default Optional<SourceBatch> fetch(Position from, long times) {
    return fetch(from);
  }

  /**
   * Returns the source's key columns, possibly none. Empty until a row has arrived to show them.
   */
  default Optional<List<String>> key(Position from) {
    return Optional.of(List.of());
  }

  /**
   * Returns all current rows of the source, or empty if the source cannot list them.
   *
   * @param comparedWith the columns of the table that the rows will be compared with, if any
   */
  default Optional<Dataset<Row>> snapshot(StructType comparedWith) {
    return Optional.empty();
  }

  /** Called after the position has been committed to the table. */
  default void committed(Position position) {}

  @Override
  default void close() {}
}
