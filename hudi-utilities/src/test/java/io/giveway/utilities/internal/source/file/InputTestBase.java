package io.giveway.utilities.internal.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.table.internal.config.Settings;
import io.giveway.testing.TestSpark;
import io.giveway.utilities.internal.rows.ColumnWidening;
import io.giveway.utilities.internal.rows.KnownColumns;
import io.giveway.utilities.internal.rows.RowCheck;
import io.giveway.utilities.internal.rows.RowValidator;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.rows.ValidatedRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reads files as the streamer does, round by round, but without a table. In the samples, ' is " and
 * ~ ends a line.
 */
abstract class InputTestBase {
  protected final Map<String, String> options = new HashMap<>();
  protected StructType known = new StructType();
  protected boolean fixed;
  protected String omissible = "";
  protected List<String> keys = List.of("id");
  protected List<String> rejects = List.of();
  @TempDir Path folder;

  protected final List<String> read(String format, String sample) throws IOException {
    return read(format, text(sample).getBytes(UTF_8));
  }

  /** The columns, and then the rows. */
  protected final List<String> read(String format, byte[] bytes) throws IOException {
    SparkSession spark = TestSpark.session();
    org.apache.hadoop.fs.Path file =
        new org.apache.hadoop.fs.Path(Files.write(folder.resolve("file"), bytes).toUri());
    Settings settings = Settings.of(options);
    SourceData data =
        new FormatReader(format, settings)
            .read(spark, List.of(new FileStatus(bytes.length, false, 1, 1, 0, file)));
    RowValidator validator =
        new RowValidator(
            spark,
            settings,
            new KnownColumns(known, fixed, keys, List.of(), omissible),
            new RowCheck(keys, List.of(), List.of()));
    try (ValidatedRows valid =
        fixed
            ? validator.validate(data, known)
            : validator.evolve(data, new NothingStored(), type -> {})) {
      known = valid.type();
      rejects =
          valid.rejectCount() == 0
              ? List.of()
              : valid.rejects().as(Encoders.STRING()).collectAsList();
      List<Row> rows =
          valid
              .rows()
              .selectExpr(
                  Stream.of(known.fieldNames())
                      .map(name -> "string(`" + name + "`)")
                      .toArray(String[]::new))
              .collectAsList();
      return Stream.concat(
              Stream.of(known.catalogString()), rows.stream().map(row -> row.mkString("|")))
          .toList();
    }
  }

  protected static String text(String sample) {
    return sample.replace('\'', '"').replace('~', '\n');
  }

  private static final class NothingStored implements ColumnWidening.Stored {
    @Override
    public boolean mayWiden(String path) {
      return true;
    }

    @Override
    public boolean fitsDouble(String path) {
      return true;
    }
  }
}
