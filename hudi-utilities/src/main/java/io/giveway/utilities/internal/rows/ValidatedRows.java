package io.giveway.utilities.internal.rows;

import io.giveway.utilities.internal.shim.RowCache;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.LongAccumulator;

/**
 * The rows and the rejects of a batch, computed once and cached until closed.
 *
 * @param all the cache that holds both the rows and the rejects
 * @param ignored a sample of the input's fields that the schema does not have
 * @param hasFractionInKey whether a key in CSV has a zero fraction, as in 1.0
 */
public record ValidatedRows(
    RowCache all,
    StructType type,
    long rowCount,
    long rejectCount,
    Set<String> ignored,
    boolean hasFractionInKey)
    implements AutoCloseable {
  /** The columns of {@link #withSources} that hold a row's source partition and its notes. */
  public static final String SOURCE = "_giveway_source";

  public static final String NOTES = "_giveway_notes";

  static ValidatedRows of(
      RowCache all,
      StructType type,
      CollectionAccumulator<String> ignored,
      LongAccumulator fractions) {
    // Counting runs the job that fills the accumulators.
    Map<Boolean, Long> counts = all.countByPresence(0);
    long rows = counts.getOrDefault(true, 0L);
    long rejects = counts.getOrDefault(false, 0L);
    return new ValidatedRows(
        all, type, rows, rejects, new TreeSet<>(ignored.value()), fractions.value() > 0);
  }

  static StructType layout(StructType type, StructType notes) {
    return new StructType()
        .add("row", type)
        .add("reject", DataTypes.StringType)
        .add(SOURCE, DataTypes.StringType)
        .add("copy", DataTypes.StringType)
        .add("file", DataTypes.StringType)
        .add(NOTES, notes);
  }

  public Dataset<Row> rows() {
    return all.structs(0, 4);
  }

  public Dataset<Row> withSources() {
    return all.frame().where("row IS NOT NULL").select("row.*", SOURCE, NOTES);
  }

  /** Returns the rejects as one column of JSON lines. */
  public Dataset<Row> rejects() {
    return all.frame().select("reject").na().drop();
  }

  /** Returns the accepted input as one column of JSON lines, for the archive. */
  public Dataset<Row> copies() {
    return all.frame().select("copy").na().drop();
  }

  @Override
  public void close() {
    all.close();
  }
}
