package io.giveway.utilities.internal.streamer;

import io.giveway.utilities.internal.rows.ColumnWidening;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * Which of the table's columns may be widened.
 *
 * @param direct whether the input's columns are the table's
 * @param passesTypes whether transformers get the types of a database or a table, which change only
 *     if its owner means that. For files, what a transformer would make of another type is not
 *     known.
 */
record StoredColumns(SparkSession spark, StreamSetup setup, boolean direct, boolean passesTypes)
    implements ColumnWidening.Stored {
  private static final long MAX_EXACT = 1L << 53;

  /** Keys, partitions and the order of versions would change with their columns' types. */
  @Override
  public boolean mayWiden(String path) {
    return (direct || passesTypes) && !setup.keys().contains(path) && !setup.named().contains(path);
  }

  /** Behind transformers, the write checks the columns that they make. */
  @Override
  public boolean fitsDouble(String path) {
    return !direct
        || spark
            .read()
            .format("hudi")
            .load(setup.to().setup().path())
            .where(functions.not(functions.col(path).between(-MAX_EXACT, MAX_EXACT)))
            .isEmpty();
  }
}
