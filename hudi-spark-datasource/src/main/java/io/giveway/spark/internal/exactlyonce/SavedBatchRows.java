package io.giveway.spark.internal.exactlyonce;

import io.giveway.spark.internal.query.CheckpointFolder;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.table.internal.shim.SparkLine;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Saves a batch's rows as Parquet files in the checkpoint, so that they survive a crash. */
final class SavedBatchRows {
  /** The rows' files, with their sizes, to detect a missing or truncated one. */
  record Manifest(StructType schema, Map<String, Long> files) {}

  private final SparkSession session;

  SavedBatchRows(SparkSession spark) {
    session = SparkLine.copy(spark);
    // Only this class reads the files, so dates need no rebasing to the legacy calendar.
    session.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    session.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
    session.conf().set("spark.sql.files.ignoreMissingFiles", "false");
    session.conf().set("spark.sql.files.ignoreCorruptFiles", "false");
  }

  /** Saves the rows, and returns their manifest, or empty if there are no rows. */
  Optional<Manifest> write(Dataset<Row> rows, CheckpointFolder folder) {
    org.apache.spark.util.LongAccumulator count = session.sparkContext().longAccumulator();
    Catalyst.relabel(session, rows, numbered(rows.schema()), count)
        .write()
        .parquet(folder.path().toString());
    return count.isZero()
        ? Optional.empty()
        : Optional.of(new Manifest(rows.schema(), files(folder)));
  }

  /** Reads the saved rows. Returns empty if the files do not match the manifest. */
  Optional<Dataset<Row>> read(Manifest kept, CheckpointFolder folder) {
    if (!files(folder).equals(kept.files())) { // guard: rows-gone
      return Optional.empty();
    }
    Dataset<Row> stored =
        session
            .read()
            .schema(numbered(kept.schema()))
            .option("__globPaths__", "false")
            .parquet(folder.path().toString());
    // Parquet makes every column nullable, which would change the table's schema.
    return Optional.of(Catalyst.relabel(stored, kept.schema()));
  }

  /** Names the columns by number, since Parquet refuses some names. */
  private static StructType numbered(StructType schema) {
    StructType numbered = new StructType();
    for (StructField field : schema.fields()) {
      numbered = numbered.add("c" + numbered.size(), field.dataType());
    }
    return numbered;
  }

  private static Map<String, Long> files(CheckpointFolder folder) {
    try {
      return Stream.of(
              folder.fs().listStatus(folder.path(), file -> file.getName().startsWith("part-")))
          .collect(Collectors.toMap(file -> file.getPath().getName(), FileStatus::getLen));
    } catch (FileNotFoundException gone) {
      return Map.of();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot list " + folder.path(), e);
    }
  }
}
