package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.RowSets;
import io.giveway.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Seeded input as Parquet files, and the rows that a table must have once it has taken them in. */
final class Events {
  private static final String SCHEMA =
      "id LONG, part STRING, x LONG, y LONG, payload BINARY, ts LONG";

  private final SparkSession spark = TestSpark.session();
  private final Path folder;
  private final int partitions;
  private final int payloadBytes;
  private final List<String> written = new ArrayList<>();
  private long keys;
  private int version;

  Events(Path folder, int partitions, int payloadBytes) {
    this.folder = folder;
    this.partitions = partitions;
    this.payloadBytes = payloadBytes;
  }

  /** New keys, in that many files. Returns their folder. */
  String load(long rows, int files) {
    keys += rows;
    return save(rows(spark.range(keys - rows, keys, 1, files)), "load" + version);
  }

  /** A folder with a file for each batch. Each updates a share of all keys, and adds that many. */
  String batches(int count, int updatedOneIn, int added) {
    String name = "batches" + version;
    for (int batch = 0; batch < count; batch++) {
      Dataset<Long> ids =
          spark
              .range(0, keys + added, 1, 1)
              .where(
                  "id >= %d OR pmod(xxhash64(id, %d), %d) = 0"
                      .formatted(keys, version, updatedOneIn));
      keys += added;
      save(rows(ids), name);
    }
    return folder.resolve(name).toUri().toString();
  }

  /** One batch that updates a share of all keys, and has a column more. */
  String widerBatch() {
    return save(
        rows(spark.range(0, keys, 7, 1)).withColumn("added", functions.expr("nullif(id, -1)")),
        "wider");
  }

  /** Compares the rows as multisets, through stock Hudi's reader. */
  void assertIn(String table) {
    Dataset<Row> expected =
        hashed(
                spark
                    .read()
                    .schema(SCHEMA)
                    .parquet(written.stream().distinct().toArray(String[]::new)))
            .groupBy("id")
            .agg(functions.expr("max_by(hash, ts) AS hash"));
    Dataset<Row> found = hashed(spark.read().format("hudi").load(table)).select("id", "hash");

    assertThat(RowSets.difference(expected, found))
        .as("a row that is missing or too many")
        .isEmpty();
  }

  private static Dataset<Row> hashed(Dataset<Row> rows) {
    return rows.selectExpr("id", "ts", "xxhash64(part, x, y, payload, ts) AS hash");
  }

  private Dataset<Row> rows(Dataset<Long> ids) {
    long ts = version++;
    int parts = partitions;
    int bytes = payloadBytes;
    MapFunction<Long, Row> row =
        id -> {
          SplittableRandom random = new SplittableRandom(id * 1000 + ts);
          byte[] payload = new byte[bytes];
          random.nextBytes(payload);
          return RowFactory.create(
              id, "p" + id % parts, random.nextLong(1000), random.nextLong(1000), payload, ts);
        };
    return ids.map(row, Encoders.row(StructType.fromDDL(SCHEMA)));
  }

  private String save(Dataset<Row> rows, String name) {
    String path = folder.resolve(name).toUri().toString();
    rows.write().mode(SaveMode.Append).parquet(path);
    written.add(path);
    return path;
  }
}
