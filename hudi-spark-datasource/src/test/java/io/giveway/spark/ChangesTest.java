package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.table.internal.changes.CommitLog;
import io.giveway.testing.Assumes;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The changes that {@code giveway-changes} reads, against the differences between stock Hudi's
 * snapshots.
 */
class ChangesTest extends TableTestBase {
  private static final String BEGIN = "hoodie.datasource.read.begin.instanttime";
  private static final String END = "hoodie.datasource.read.end.instanttime";

  @ParameterizedTest
  @CsvSource({
    "COPY_ON_WRITE, 9, SIMPLE, true",
    "MERGE_ON_READ, 9, SIMPLE, false",
    "MERGE_ON_READ, 6, SIMPLE, false",
    "MERGE_ON_READ, 9, BUCKET, false"
  })
  @Assumes(
      by = "GivenBaseRows",
      that =
          "The file group reader gets the rows of base files and of Parquet log blocks from its reader context.")
  void changesBetweenAnyTwoPositionsAreTheDifferenceOfTheirRows(
      String type, String version, String index, String metadata) {
    Map.of(
            TestTable.TYPE,
            type,
            "hoodie.write.table.version",
            version,
            "hoodie.index.type",
            index,
            "hoodie.metadata.enable",
            metadata,
            "hoodie.bucket.index.num.buckets",
            "2",
            "hoodie.compact.inline",
            "" + type.equals(MOR),
            "hoodie.compact.inline.max.delta.commits",
            "3",
            "hoodie.clean.automatic",
            "false",
            "hoodie.logfile.data.block.format",
            version.equals("6") ? "parquet" : "avro")
        .forEach(table::with);
    Random random = new Random(Long.getLong("seed", 23));
    NavigableMap<String, List<Row>> states = new TreeMap<>(Map.of("0", List.of()));
    table.upsert(0, 1, 2, 3, 4, 100, 101);
    for (int step = 0; step < Integer.getInteger("steps", 7); step++) {
      states.put(latest(), table.read().collectAsList());
      long[] ids = random.longs(3, 0, 12).map(id -> id % 6 + 100 * (id / 6)).distinct().toArray();
      switch (step % 7) {
        case 1 ->
            table.save(SaveMode.Append, Map.of(TestTable.OPERATION, "delete"), table.rows(ids));
        case 2 ->
            table.save(
                SaveMode.Append,
                Map.of(),
                List.of(RowFactory.create(ids[0], ids[0] < 100 ? "a" : "b", "late", 0L)));
        case 3 ->
            table.write(
                index.equals("BUCKET")
                    ? Map.of()
                    : Map.of(
                        "hoodie.clustering.inline",
                        "true",
                        "hoodie.clustering.inline.max.commits",
                        "1"),
                ids);
        case 5 -> table.write(Map.of(TestTable.OPERATION, "insert_overwrite"), ids[0]);
        default -> table.upsert(ids);
      }
    }
    states.put(latest(), table.read().collectAsList());
    for (String from : states.keySet()) {
      for (String until :
          Stream.of(states.higherKey(from), states.lastKey())
              .filter(Objects::nonNull)
              .distinct()
              .toList()) {
        assertThat(lines(changes(Map.of(BEGIN, from, END, until))))
            .as("from %s to %s", from, until)
            .containsExactlyInAnyOrderElementsOf(difference(states.get(from), states.get(until)));
      }
    }
  }

  @Test
  void clusteringIsPassedOverWithoutItsFiles() throws IOException {
    table.with("hoodie.datasource.write.drop.partition.columns", "true").upsert(0, 1, 2, 3, 4, 100);
    String loaded = latest();
    table.run(table.schedule("a"));
    table.upsert(100);
    FileUtils.deleteDirectory(new File(table.path(), "a"));
    assertThat(lines(changes(Map.of(BEGIN, loaded))))
        .containsExactlyInAnyOrder("update_preimage [100,b,v1,1]", "update_postimage [100,b,v2,2]");
  }

  @Test
  void tableIsFoundByARelativePath() {
    table.upsert(100);
    String relative = Path.of("").toAbsolutePath().relativize(Path.of(table.path())).toString();
    assertThat(lines(spark.read().format("giveway-changes").load(relative)))
        .containsExactly("insert [100,b,v1,1]");
  }

  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  @Assumes(
      by = "LostHistoryException",
      that = "The cleaner deletes a file group's oldest slices first.")
  void queryFailsWhereTheCleanerHasTakenItsFilesAlsoBehindASavepoint(String type) {
    Map.of(
            TestTable.TYPE,
            type,
            "hoodie.clean.policy",
            "KEEP_LATEST_FILE_VERSIONS",
            "hoodie.clean.fileversions.retained",
            "1",
            "hoodie.compact.inline",
            "" + type.equals(MOR),
            "hoodie.compact.inline.max.delta.commits",
            "1")
        .forEach(table::with);
    String saved = table.upsert(0);
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.savepoint(saved, "test", "");
    }
    table.upsert(0, 100);
    String second = latest();
    table.upsert(100);
    String third = latest();
    table.upsert(0);
    table.upsert(200);
    assertThatThrownBy(() -> lines(changes(Map.of(BEGIN, second, END, third))))
        .hasStackTraceContaining("the cleaner has deleted");
    assertThatThrownBy(() -> lines(changes(Map.of(BEGIN, third))))
        .hasStackTraceContaining("the cleaner has deleted");
  }

  @Test
  void queryFailsOnceArchivalAndTheCleanerHaveTakenAGroupsPast() {
    table.archivingEarly();
    table.upsert(0, 1);
    String begin = latest();
    IntStream.range(0, 5).forEach(i -> table.upsert(0));
    assertThatThrownBy(() -> lines(changes(Map.of(BEGIN, begin))))
        .hasStackTraceContaining("the cleaner has deleted");
  }

  @Test
  void streamGoesOnFromItsCheckpointAndNamesARollback() throws Exception {
    table.upsert(0, 1);
    assertThat(drain()).containsExactlyInAnyOrder("insert [0,a,v1,1]", "insert [1,a,v1,1]");
    table.save(SaveMode.Append, Map.of(TestTable.OPERATION, "delete"), table.rows(0));
    assertThat(drain()).containsExactly("delete [0,a,v1,1]");
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.rollback(table.commits().get(1).requestedTime());
    }
    table.upsert(2);
    assertThatThrownBy(this::drain).hasStackTraceContaining("that commit is gone");
  }

  private List<String> drain() throws Exception {
    List<String> lines = new CopyOnWriteArrayList<>();
    spark
        .readStream()
        .format("giveway-changes")
        .load(table.path())
        .writeStream()
        .foreachBatch((VoidFunction2<Dataset<Row>, Long>) (batch, id) -> lines.addAll(lines(batch)))
        .option("checkpointLocation", folder.resolve("checkpoint").toString())
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();
    return lines;
  }

  private String latest() {
    return new CommitLog(table.guarded().timeline(), "").latest();
  }

  private Dataset<Row> changes(Map<String, String> options) {
    return spark.read().format("giveway-changes").options(options).load(table.path());
  }

  private static List<String> lines(Dataset<Row> changes) {
    return changes.selectExpr("_change_type", "struct(id, part, val, ts)").collectAsList().stream()
        .map(row -> row.mkString(" "))
        .toList();
  }

  private static List<String> difference(List<Row> before, List<Row> after) {
    List<String> lines = new ArrayList<>();
    before.stream()
        .filter(row -> !after.contains(row))
        .forEach(row -> lines.add((has(after, row) ? "update_preimage " : "delete ") + row));
    after.stream()
        .filter(row -> !before.contains(row))
        .forEach(row -> lines.add((has(before, row) ? "update_postimage " : "insert ") + row));
    return lines;
  }

  private static boolean has(List<Row> rows, Row key) {
    return rows.stream().anyMatch(row -> row.get(0).equals(key.get(0)));
  }
}
