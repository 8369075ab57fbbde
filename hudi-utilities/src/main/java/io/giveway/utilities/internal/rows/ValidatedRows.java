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

/** The rows and the rejects of a batch, computed once and kept until they are closed. */
public final class ValidatedRows implements AutoCloseable {
  /** The columns of {@link #withSources} that hold a row's source partition and its notes. */
  public static final String SOURCE = "_giveway_source";

  public static final String NOTES = "_giveway_notes";

  private final RowCache all;
  private final StructType type;
  private final long rowCount;
  private final long rejectCount;
  private final Set<String> ignored;
  private final boolean hasFractionInKey;

  ValidatedRows(
      RowCache all,
      StructType type,
      CollectionAccumulator<String> ignored,
      LongAccumulator fractions) {
    Map<Boolean, Long> counts = all.countByPresence(0);
    this.all = all;
    this.type = type;
    this.hasFractionInKey = fractions.value() > 0;
    this.rowCount = counts.getOrDefault(true, 0L);
    this.rejectCount = counts.getOrDefault(false, 0L);
    this.ignored = new TreeSet<>(ignored.value());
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

  public StructType type() {
    return type;
  }

  public long rowCount() {
    return rowCount;
  }

  public long rejectCount() {
    return rejectCount;
  }

  /** Some of the input's fields that the schema does not have. */
  public Set<String> ignored() {
    return ignored;
  }

  /** Whether a key in CSV is spelt as 1.0 is. */
  public boolean hasFractionInKey() {
    return hasFractionInKey;
  }

  public Dataset<Row> rows() {
    return all.structs(0, 4);
  }

  public Dataset<Row> withSources() {
    return all.frame().where("row IS NOT NULL").select("row.*", SOURCE, NOTES);
  }

  /** One column of JSON lines. */
  public Dataset<Row> rejects() {
    return all.frame().select("reject").na().drop();
  }

  /** One column of JSON lines: the input that became rows. */
  public Dataset<Row> copies() {
    return all.frame().select("copy").na().drop();
  }

  @Override
  public void close() {
    all.close();
  }
}
