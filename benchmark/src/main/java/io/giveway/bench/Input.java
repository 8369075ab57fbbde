package io.giveway.bench;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * A workload's seeded rows, which are the same for every contender.
 *
 * @param percent the share of the workload's rows to use, in the table and in each batch
 */
record Input(Workload workload, int batches, int percent) implements Serializable {
  static final StructType SCHEMA =
      StructType.fromDDL(
          "id LONG, day STRING, customer LONG, amount LONG, note STRING, version LONG");

  /** Written last. Spark's file source skips names that start with an underscore. */
  private static final String DIGEST = "_digest";

  private static final int UPDATES = 1500;
  private static final int INSERTS = 3500;
  private static final int LATE_ROWS = 3;
  private static final int RUN_LENGTH = 975;

  /** Returns the input, with the workload's default number of batches if {@code batches} is 0. */
  static Input of(Workload workload, int batches, int percent) {
    boolean own = batches == 0 || workload.batches == 0;
    return new Input(workload, own ? workload.batches : batches, percent);
  }

  boolean hasFullSize() {
    return equals(of(workload, 0, 100));
  }

  String label() {
    return workload.label() + (hasFullSize() ? "" : "-%dx%d".formatted(batches, percent));
  }

  Path folder(Path dir) {
    Workload same = workload == Workload.RECENT_S3 ? Workload.RECENT : workload;
    return dir.resolve("input").resolve(new Input(same, batches, percent).label());
  }

  boolean isWritten(Path dir) {
    return Files.exists(folder(dir).resolve(DIGEST));
  }

  /** Returns the initial rows, with one Spark partition for each file of the table. */
  Dataset<Row> loaded(SparkSession spark) {
    return loaded(spark, workload.days);
  }

  /** Returns the initial rows of the first {@code days} days only. */
  Dataset<Row> loaded(SparkSession spark, int days) {
    long count = (long) days * scaled(workload.rowsPerDay);
    return rows(firstKeys(spark, count, days * workload.filesPerDay));
  }

  /** Writes one Parquet file for each batch, in the order of their modification times. */
  void write(SparkSession spark, Path dir) throws IOException {
    Path folder = folder(dir);
    FileUtils.deleteDirectory(folder.toFile());
    if (batches > 0) {
      rows(batchKeys(spark, batches)).write().parquet("file:" + folder);
    }
    Files.createDirectories(folder);
    try (Stream<Path> all = Files.list(folder)) {
      Instant modified = Instant.now().minusSeconds(batches + 60L);
      for (Path file : all.filter(one -> one.toString().endsWith(".parquet")).sorted().toList()) {
        modified = modified.plusSeconds(1);
        Files.setLastModifiedTime(file, FileTime.from(modified));
      }
    }
    Files.writeString(folder.resolve(DIGEST), digest(expected(spark)));
  }

  /** Whether the table has the latest version of each key and no more, by one read of it. */
  boolean matches(Dataset<Row> table, Path dir) throws IOException {
    return digest(table).equals(Files.readString(folder(dir).resolve(DIGEST)));
  }

  /** Counts the table's missing and extra rows. This shuffles every row. */
  long wrongRows(Dataset<Row> table) {
    return expected(table.sparkSession())
        .withColumn("n", functions.lit(1))
        .union(table.selectExpr(SCHEMA.fieldNames()).withColumn("n", functions.lit(-1)))
        .groupBy("id", "day", "customer", "amount", "note", "version")
        .agg(functions.sum("n").as("n"))
        .selectExpr("coalesce(sum(abs(n)), 0)")
        .first()
        .getLong(0);
  }

  /** Returns the distinct keys of one batch. */
  LongStream keys(int batch) {
    Random random = new Random(workload == Workload.STEADY ? 4 : 4 + 1_000_003L * batch);
    long loaded = loadedRows();
    long hot = 2L * scaled(workload.rowsPerDay);
    long next = loaded + IntStream.range(0, batch).mapToLong(this::inserts).sum();
    int count = scaled(UPDATES) * times(batch);
    LongStream updates =
        switch (workload) {
          case RECENT, RECENT_S3, LARGE ->
              LongStream.concat(
                  pick(random, loaded - hot, loaded, count),
                  pick(random, 0, loaded - hot, batch % 2 == 1 ? LATE_ROWS : 0));
          case UNIFORM, TENFOLD, SMALL, CLUSTERING -> pick(random, 0, loaded, count);
          case WIDE -> pick(random, loaded - hot, loaded, count);
          case LONG -> pick(random, next - hot, next, count);
          case STEADY -> pick(random, 0, loaded, scaled(UPDATES + INSERTS));
          case BIG -> batch % 2 == 0 ? runs(random) : pick(random, 0, loaded, loaded / 100);
        };
    return LongStream.concat(LongStream.range(next, next + inserts(batch)), updates);
  }

  /** Picks one run of adjacent rows from every range that is a hundred times the run's length. */
  private LongStream runs(Random random) {
    int length = scaled(RUN_LENGTH);
    return LongStream.range(0, loadedRows() / (100L * length))
        .map(stretch -> stretch * 100 * length + random.nextInt(99 * length))
        .flatMap(first -> LongStream.range(first, first + length));
  }

  private static LongStream pick(Random random, long from, long to, long count) {
    return random.longs(from, to).distinct().limit(count);
  }

  private long inserts(int batch) {
    boolean none = workload == Workload.BIG || workload == Workload.STEADY;
    return none ? 0 : (long) scaled(INSERTS) * times(batch);
  }

  private int times(int batch) {
    return workload == Workload.TENFOLD && batch % 2 == 1 ? 10 : 1;
  }

  private long loadedRows() {
    return (long) workload.days * scaled(workload.rowsPerDay);
  }

  private int scaled(int rows) {
    return rows * percent / 100;
  }

  private Dataset<Row> expected(SparkSession spark) {
    return rows(
        firstKeys(spark, loadedRows(), 2)
            .union(batchKeys(spark, 2))
            .groupBy("id")
            .agg(functions.max("version").as("version")));
  }

  private static Dataset<Row> firstKeys(SparkSession spark, long count, int partitions) {
    return spark.range(0, count, 1, partitions).selectExpr("id", "0L AS version");
  }

  private Dataset<Row> batchKeys(SparkSession spark, int partitions) {
    FlatMapFunction<Long, Row> keys =
        batch -> keys(batch.intValue()).mapToObj(id -> RowFactory.create(id, batch + 1)).iterator();
    return spark
        .range(0, batches, 1, partitions)
        .flatMap(keys, Encoders.row(StructType.fromDDL("id LONG, version LONG")));
  }

  private Dataset<Row> rows(Dataset<Row> keys) {
    String wide =
        "concat(sha2(concat(id, 'a', version), 512), sha2(concat(id, 'b', version), 512))";
    return keys.selectExpr(
        "id",
        "string(date_add(date'2026-01-01', int(least(id div %d, %d)))) AS day"
            .formatted(scaled(workload.rowsPerDay), workload.days - 1),
        "pmod(xxhash64(id), 100000) AS customer",
        "pmod(xxhash64(id, version), 10000) AS amount",
        (workload.hasWideRows() ? wide : "md5(string(id + version))") + " AS note",
        "version");
  }

  /** Returns the number of rows, and the sum of a 64-bit hash of each. */
  private static String digest(Dataset<Row> rows) {
    return rows.selectExpr("xxhash64(id, string(day), customer, amount, note, version) AS hash")
        .selectExpr("count(*)", "sum(shiftright(hash, 32))", "sum(hash & 4294967295)")
        .first()
        .mkString(" ");
  }
}
