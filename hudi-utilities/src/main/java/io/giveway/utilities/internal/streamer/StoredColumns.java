package io.giveway.utilities.internal.streamer;

import io.giveway.utilities.internal.rows.ColumnWidening;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * Decides which of the table's columns may be widened.
 *
 * @param direct whether the input goes to the table without transformers or a target schema
 * @param passesTypes whether the transformers read a database or a Hudi table, whose types change
 *     only on purpose. With files, it is unknown what a transformer would do with a changed type.
 */
record StoredColumns(SparkSession spark, StreamSetup setup, boolean direct, boolean passesTypes)
    implements ColumnWidening.Stored {
  private static final long MAX_EXACT = 1L << 53;

  /** Never widens a key, partition or ordering column, since keys, paths or order would change. */
  @Override
  public boolean mayWiden(String path) {
    return (direct || passesTypes) && !setup.keys().contains(path) && !setup.named().contains(path);
  }

  /** If there are transformers, returns true: the write checks the columns that they produce. */
  @Override
  public boolean fitsDouble(String path) {
    return !direct
        || setup
            .readTable(spark)
            .where(functions.not(functions.col(path).between(-MAX_EXACT, MAX_EXACT)))
            .isEmpty();
  }
}
