package io.giveway.bench;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Seeded input: a table of daily partitions, and batches of upserts into it. */
enum Workload {
  /** Updates go to the newest two days, and a few late rows to the others. */
  RECENT(8, 2),
  /** Updates go everywhere. */
  UNIFORM(8, 8),
  /** Ten times the cold days of {@link #RECENT}. */
  LARGE(62, 2);

  static final int BATCHES = 16;
  static final int FILES_PER_DAY = 12;
  private static final int ROWS_PER_DAY = 48_000;
  private static final int UPDATES = 1500;
  private static final int INSERTS = 3500;
  private static final int LATE_ROWS = 3;
  static final StructType SCHEMA =
      StructType.fromDDL(
          "id LONG, day STRING, customer LONG, amount LONG, note STRING, version LONG");

  private final int days;
  private final int hotDays;

  Workload(int days, int hotDays) {
    this.days = days;
    this.hotDays = hotDays;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The rows before the first batch, with one Spark partition for each file of the table. */
  Dataset<Row> loaded(SparkSession spark) {
    return rows(spark.range(0, (long) days * ROWS_PER_DAY, 1, days * FILES_PER_DAY).toDF(), 0);
  }

  /** Writes one Parquet file for each batch, in the order of their modification times. */
  void writeBatches(SparkSession spark, Path folder) throws IOException {
    Random random = new Random(4);
    int rows = days * ROWS_PER_DAY;
    int cold = (days - hotDays) * ROWS_PER_DAY;
    Path scratch = folder.resolveSibling(label() + "-scratch");
    Files.createDirectories(folder);
    for (int batch = 0; batch < BATCHES; batch++) {
      long first = rows + (long) batch * INSERTS;
      List<Long> ids = new ArrayList<>(LongStream.range(first, first + INSERTS).boxed().toList());
      random.longs(cold, rows).distinct().limit(UPDATES).forEach(ids::add);
      if (batch % 2 == 1 && cold > 0) {
        random.longs(0, cold).distinct().limit(LATE_ROWS).forEach(ids::add);
      }
      rows(spark.createDataset(ids, Encoders.LONG()).toDF("id"), batch + 1)
          .coalesce(1)
          .write()
          .mode(SaveMode.Overwrite)
          .parquet(scratch.toString());
      Path file = folder.resolve("batch-%02d.parquet".formatted(batch));
      try (DirectoryStream<Path> written = Files.newDirectoryStream(scratch, "part-*")) {
        Files.move(written.iterator().next(), file);
      }
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(600 - 10L * batch)));
    }
    FileUtils.deleteDirectory(scratch.toFile());
  }

  /** How many rows the table lacks or has too many, against the latest version of each key. */
  long wrongRows(SparkSession spark, Path batches, Dataset<Row> table) {
    Dataset<Row> expected =
        loaded(spark)
            .coalesce(2)
            .unionByName(spark.read().parquet(batches.toString()))
            .selectExpr("*", "max(version) OVER (PARTITION BY id) AS latest")
            .where("version = latest")
            .selectExpr(SCHEMA.fieldNames());
    return expected
        .withColumn("n", functions.lit(1))
        .union(table.selectExpr(SCHEMA.fieldNames()).withColumn("n", functions.lit(-1)))
        .groupBy("id", "day", "customer", "amount", "note", "version")
        .agg(functions.sum("n").as("n"))
        .selectExpr("coalesce(sum(abs(n)), 0)")
        .first()
        .getLong(0);
  }

  private Dataset<Row> rows(Dataset<Row> ids, long version) {
    return ids.selectExpr(
        "id",
        "string(date_add(date'2026-01-01', int(least(id div %d, %d))))"
                .formatted(ROWS_PER_DAY, days - 1)
            + " AS day",
        "pmod(xxhash64(id), 100000) AS customer",
        "pmod(xxhash64(id, %d), 10000) AS amount".formatted(version),
        "md5(string(id + %d)) AS note".formatted(version),
        version + "L AS version");
  }
}
