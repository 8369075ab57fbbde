package io.giveway.utilities.internal.streamer;

import io.giveway.table.internal.adapter.batch.Deletes;
import io.giveway.utilities.internal.rows.ValidatedRows;
import io.giveway.utilities.internal.shim.RowCache;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The rows of one batch, which stay cached until this object is closed. */
final class BatchRows implements AutoCloseable {
  private final List<Runnable> closing = new ArrayList<>();
  private final List<ValidatedRows> stages = new ArrayList<>();
  private final Map<String, String> state = new HashMap<>();
  private Optional<Dataset<Row>> upserts = Optional.empty();
  private Optional<Deletes> deletes = Optional.empty();

  /** Returns the rows before the transformers. */
  ValidatedRows read() {
    return stages.get(0);
  }

  /** Returns the rows after the transformers and the target schema, if there are any. */
  ValidatedRows written() {
    return stages.get(stages.size() - 1);
  }

  List<ValidatedRows> stages() {
    return stages;
  }

  /** Returns the final rows to pass to Hudi. */
  Dataset<Row> rows() {
    return upserts.orElseGet(written()::rows);
  }

  Optional<Deletes> deletes() {
    return deletes;
  }

  /** Returns the mutable state that the commit stores for the next batch. */
  Map<String, String> state() {
    return state;
  }

  long rejectCount() {
    return stages.stream().mapToLong(ValidatedRows::rejectCount).sum();
  }

  boolean isEmpty() {
    return written().rowCount() == 0 && deletes.isEmpty();
  }

  ValidatedRows addStage(ValidatedRows rows) {
    stages.add(keep(rows));
    upserts = Optional.empty();
    return rows;
  }

  void replaceRows(Dataset<Row> rows) {
    upserts = Optional.of(rows);
  }

  void delete(Deletes keys) {
    deletes = Optional.of(keys);
  }

  /**
   * Adds rows to delete, given as Hudi's record keys and partition paths. They are computed at
   * once, because they are read from the table that the write is about to change.
   */
  void deleteKeys(Dataset<Row> keys, Optional<Dataset<Row>> except) {
    RowCache all = RowCache.of(deletes.map(earlier -> earlier.rows().union(keys)).orElse(keys));
    keep(all);
    if (all.count() > 0) {
      delete(new Deletes(all.frame(), except));
    }
  }

  ValidatedRows keep(ValidatedRows rows) {
    closing.add(rows::close);
    return rows;
  }

  void keep(RowCache rows) {
    closing.add(rows::close);
  }

  @Override
  public void close() {
    closing.forEach(Runnable::run);
  }
}
