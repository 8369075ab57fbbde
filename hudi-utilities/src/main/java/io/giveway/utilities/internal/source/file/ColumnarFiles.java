package io.giveway.utilities.internal.source.file;

import io.giveway.spark.internal.shim.Sessions;
import io.giveway.spark.internal.support.ColumnTypes;
import io.giveway.table.internal.shim.SparkLine;
import io.giveway.table.internal.util.Failures;
import io.giveway.utilities.internal.rows.BadInputException;
import io.giveway.utilities.internal.rows.SourceData;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Reads ORC and Parquet files with Spark, including timestamps that Spark refuses by default. */
final class ColumnarFiles {
  private static final Map<String, String> OPTIONS =
      Map.of(
          "mergeSchema",
          "true",
          "recursiveFileLookup",
          "true",
          "__globPaths__",
          "false",
          "ignoreCorruptFiles",
          "false",
          "ignoreMissingFiles",
          "false",
          // If a file names no calendar, assume Parquet's: Gregorian, even before 1582.
          "datetimeRebaseMode",
          "CORRECTED",
          "int96RebaseMode",
          "CORRECTED");

  private static final DateTimeFormatter NANOS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSSSS", Locale.ROOT);

  private ColumnarFiles() {}

  static SourceData orc(SparkSession spark, List<FileStatus> files) {
    try {
      return new SourceData.Typed(
          spark.read().options(OPTIONS).orc(paths(files)),
          functions.concat(functions.input_file_name(), functions.lit(", a row")));
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      throw new BadInputException(
          "The ORC files from %s on cannot be read together: %s. Move a damaged file away, or read them one by one with --source-limit 1."
              .formatted(files.get(0).getPath(), Failures.describe(e)));
    }
  }

  static SourceData parquet(SparkSession spark, List<FileStatus> files) {
    SparkSession reader = SparkLine.copy(spark);
    reader.conf().set("spark.sql.legacy.parquet.nanosAsLong", "true");
    Dataset<Row> rows;
    Map<String, Boolean> nanos;
    try {
      rows = reader.read().options(OPTIONS).parquet(paths(files));
      nanos = nanosecondColumns(files, Sessions.sessionHadoop(spark));
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      throw new BadInputException(
          "The Parquet files from %s on cannot be read together: %s. Move a damaged file away; if their types differ, read them one by one with --source-limit 1."
              .formatted(files.get(0).getPath(), Failures.describe(e)));
    }
    Column file = rows.metadataColumn("_metadata");
    Column origin =
        functions.concat(
            file.getField("file_path"),
            functions.lit(", row "),
            file.getField("row_index").plus(1).cast("string"));
    Map<String, Column> times = new HashMap<>();
    nanos.forEach((name, utc) -> times.put(name, time(rows, name, utc)));
    return new SourceData.Typed(rows.withColumns(times), origin);
  }

  private static String[] paths(List<FileStatus> files) {
    return files.stream().map(file -> file.getPath().toString()).toArray(String[]::new);
  }

  /** Converts nanoseconds to a timestamp if that is lossless, and otherwise to a string. */
  private static Column time(Dataset<Row> rows, String name, boolean utc) {
    Column count = functions.col(ColumnTypes.quoted(name));
    UDF1<@Nullable Long, @Nullable String> format =
        nanos ->
            nanos == null
                ? null
                : NANOS.format(Instant.EPOCH.plusNanos(nanos).atZone(ZoneOffset.UTC))
                    + (utc ? "Z" : "");
    Column text = functions.udf(format, DataTypes.StringType).apply(count);
    return rows.where(count.mod(1000).notEqual(0)).isEmpty()
        ? text.cast(utc ? DataTypes.TimestampType : DataTypes.TimestampNTZType)
        : text;
  }

  /** Maps the name of each nanosecond timestamp column to whether the column is in UTC. */
  private static Map<String, Boolean> nanosecondColumns(
      List<FileStatus> files, Configuration hadoop) {
    return files.parallelStream()
        .flatMap(file -> Uncheck.get(() -> columns(file, hadoop)).stream())
        .filter(
            column ->
                column.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation time
                    && time.getUnit() == LogicalTypeAnnotation.TimeUnit.NANOS)
        .collect(
            Collectors.toMap(
                Type::getName,
                column ->
                    ((TimestampLogicalTypeAnnotation) column.getLogicalTypeAnnotation())
                        .isAdjustedToUTC(),
                Boolean::logicalOr));
  }

  private static List<Type> columns(FileStatus file, Configuration hadoop) throws IOException {
    try (ParquetFileReader footer =
        ParquetFileReader.open(HadoopInputFile.fromStatus(file, hadoop))) {
      return footer.getFileMetaData().getSchema().getFields();
    }
  }
}
