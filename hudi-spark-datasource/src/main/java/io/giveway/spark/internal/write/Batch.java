package io.giveway.spark.internal.write;

import io.giveway.table.internal.adapter.batch.Deletes;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * What goes into one commit.
 *
 * @param rows asked for each time that they are written
 * @param state gives the writer's state after the commit, from that before it and the commit's
 *     metadata. It is called under the table lock, and may be called more than once.
 */
public record Batch(
    long id,
    Supplier<Dataset<Row>> rows,
    BiFunction<Map<String, String>, HoodieCommitMetadata, Map<String, String>> state,
    Optional<Deletes> deletes) {
  public Batch(
      long id,
      Supplier<Dataset<Row>> rows,
      BiFunction<Map<String, String>, HoodieCommitMetadata, Map<String, String>> state) {
    this(id, rows, state, Optional.empty());
  }

  /** For an upsert. */
  public Batch deleting(Optional<Deletes> keys) {
    return new Batch(id, rows, state, keys);
  }
}
