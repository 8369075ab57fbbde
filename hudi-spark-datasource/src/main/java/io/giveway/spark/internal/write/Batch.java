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
 * @param rows called each time that the rows are written
 * @param state computes the writer's new state from the previous state and the commit's metadata.
 *     It is called under the table lock, and may be called more than once.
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

  /** Returns this batch with keys to delete. Only an upsert supports that. */
  public Batch deleting(Optional<Deletes> keys) {
    return new Batch(id, rows, state, keys);
  }
}
