package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.testing.Assumes;
import io.giveway.testing.DuckDb;
import io.giveway.testing.Feed;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.common.bloom.BloomFilter;
import org.apache.hudi.common.model.DefaultHoodieRecordPayload;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.OverwriteNonDefaultsWithLatestAvroPayload;
import org.apache.hudi.common.model.PartialUpdateAvroPayload;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The same writes on two copies of a table: Giveway's on one, and stock Hudi's on the other. */
class SplicingMergeTest extends TableTestBase {
  private static final String MERGE_MODE = "hoodie.write.record.merge.mode";
  private static final String PAYLOAD = "hoodie.datasource.write.payload.class";
  private static final List<Map<String, String>> MERGES =
      List.of(
          Map.of(MERGE_MODE, "EVENT_TIME_ORDERING"),
          Map.of(PAYLOAD, PartialUpdateAvroPayload.class.getName()),
          Map.of(MERGE_MODE, "COMMIT_TIME_ORDERING"),
          Map.of(PAYLOAD, OverwriteNonDefaultsWithLatestAvroPayload.class.getName()),
          Map.of(PAYLOAD, DefaultHoodieRecordPayload.class.getName()));

  /** In each, {@code h} is a hash of the key and the write. */
  private static final List<String> FIELDS =
      List.of(
          "if(h % 3 = 0, null, named_struct('city', if(h % 5 = 0, null, md5(string(h % 50))), 'zip', id))",
          "if(h % 11 = 0, double('NaN'), h / 3d)",
          "cast(h / 7 AS decimal(30, 2))",
          "cast(id / 7 AS decimal(9, 2))",
          "timestamp_micros(h)",
          "if(h % 4 = 0, null, date_add(date'2020-01-01', int(h % 9)))",
          "if(h % 6 = 0, null, sequence(0, int(h % 4)))",
          "if(h % 3 = 1, null, map(string(h % 5), array(sha2(string(h), 256))))",
          "array(named_struct('a', h % 2 = 0, 'b', binary(string(id))))",
          "if(h % 2 = 0, null, concat('city ', h % 7))",
          "cast(null AS string)");

  private static final String OLD_LISTS = "parquet.avro.write-old-list-structure";
  private static final int LOADED = 9000;

  private TestTable stock;

  /**
   * Stock Hudi gets Giveway's layout of lists. A file in the other is written anew, and not
   * spliced.
   */
  @BeforeEach
  void useOneLayoutOfLists() {
    Sessions.hadoop(spark).set(OLD_LISTS, "false");
  }

  @AfterEach
  void resetLayoutOfLists() {
    Sessions.hadoop(spark).unset(OLD_LISTS);
  }

  static IntStream seeds() {
    return IntStream.range(
        Integer.getInteger("splice.from", 0), Integer.getInteger("splice.tables", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Assumes(
      by =
          "MergeHandle ConcatHandle MergeSplice HitRows SplicingCompactionHandle ColumnWriters MergeStatus",
      that =
          "Hudi builds the handles, the IO factory and the write status that options name. A merge reads the whole batch before the base file, and writes each row before it reads the next. A compaction emits the base file's rows in order, and gives an unchanged row no operation.")
  void writesWhatHudiWrites(int seed) throws IOException, SQLException {
    Random random = new Random(seed * 7919L);
    boolean logs = seed % 3 == 2;
    MERGES.get(seed % MERGES.size()).forEach(table::with);
    table
        .with(TestTable.TYPE, logs ? MOR : COW)
        .with("hoodie.compact.inline", String.valueOf(logs))
        .with("hoodie.compact.inline.max.delta.commits", "1")
        .with("hoodie.index.type", random.nextBoolean() ? "BLOOM" : "SIMPLE")
        .with("hoodie.parquet.page.size", random.nextBoolean() ? "2000" : "1048576")
        .with("hoodie.parquet.block.size", random.nextBoolean() ? "100000" : "100000000")
        .with("hoodie.parquet.dictionary.enabled", String.valueOf(random.nextInt(4) > 0))
        .with(
            "hoodie.parquet.compression.codec",
            List.of("zstd", "gzip", "snappy").get(random.nextInt(3)));
    if (logs) { // Other indexes merge a batch with new keys into a small file, and write no log.
      table.with("hoodie.index.type", "BUCKET").with("hoodie.bucket.index.num.buckets", "1");
    }
    // Hudi's row writer and its Avro writer lay lists out differently, and splice only their own.
    boolean lists = seed % 2 == 1;
    List<String> fields =
        FIELDS.stream()
            .filter(field -> random.nextInt(3) > 0)
            .filter(field -> lists || !field.matches(".*(array|sequence).*"))
            .toList();
    load(seed % 2 == 0 ? "bulk_insert" : "insert", rows(0, "id < " + LOADED, fields));
    int from = random.nextInt(LOADED);
    both(
        "upsert",
        rows(
            1,
            "id BETWEEN %d AND %d OR id BETWEEN 9000 AND 9020".formatted(from, from + 300),
            fields));
    both("upsert", rows(2, "h % 40 = 0", fields));
    // An insert may repeat a key, which the next upsert then finds twice.
    both(logs || seed % 2 == 0 ? "delete" : "insert", rows(3, "id % 500 = 0", fields));
    both("upsert", rows(4, "id % 250 = 0", fields));
    assertThat(steps.count(ProtocolStep.FILE_SPLICED))
        .isGreaterThanOrEqualTo(lists && logs ? 1 : 4);
    assertSameTables();
  }

  /** The old rows are small, so nothing tells beforehand that the new ones will not fit. */
  @Test
  void spliceEndsEarlyWhenTheNewRowsOutgrowItsMemory() throws IOException, SQLException {
    load(
        "insert",
        rows(0, "id < " + LOADED, List.of())
            .withColumn("text", functions.lit(null).cast("string")));
    thresholds.lower(Threshold.ROW_BUFFER_BYTES, 2 << 20);

    for (int write = 1; write <= 4; write++) {
      String text = write == 1 ? "repeat(md5(string(id)), 300)" : "string(id)";
      both(
          "upsert",
          rows(write, write == 1 ? "id % 10 = 3" : "id % 1000 = " + write, List.of())
              .withColumn("text", functions.expr("nullif(" + text + ", '')")));
    }

    assertSameTables();
    StoragePath first = new StoragePath(table.path(), baseFiles(table).get(1).getPath());
    assertThat(ParquetUtils.readMetadata(table.guarded().storage(), first).getBlocks())
        .as("row groups, each of which was in memory at once")
        .allMatch(group -> group.getTotalByteSize() < 3 << 20);
  }

  @Test
  @Tag("smoke")
  void leavesAChangedSchemaToHudiAndSaysSo() throws Exception {
    table.with("hoodie.metadata.enable", "true").loaded();
    Feed feed = new Feed(folder, table).add(0, 100);
    assertThat(Feed.metrics(feed.drain()))
        .containsEntry("filesSpliced", "2")
        .doesNotContainKey("notSplicedBecause");
    table.with("hoodie.write.set.null.for.missing.columns", "true");
    write(table, "upsert", table.frame(table.rows(5)).withColumn("added", functions.lit(1)));
    assertThat(Feed.metrics(feed.add(1, 4, 5).drain()))
        .containsEntry("filesSpliced", "1")
        .containsEntry("filesNotSpliced", "1")
        .containsEntry(
            "notSplicedBecause", "a changed schema, or lists in the layout of another writer");
    table.assertSound();
  }

  @Test
  void leavesSchemaOnReadToHudi() {
    table.with("hoodie.schema.on.read.enable", "true").upsert(0, 1);
    SparkSession sql = spark.newSession();
    table.options().forEach((key, value) -> sql.conf().set(key, value));
    sql.sql("CREATE TABLE renamed USING hudi LOCATION '" + table.path() + "'");
    try {
      sql.sql("ALTER TABLE renamed ADD COLUMNS (note STRING)");
      sql.sql("UPDATE renamed SET note = 'kept'");
      sql.sql("UPDATE renamed SET val = 'new' WHERE id = 0");
      assertThat(sql.sql("SELECT count(note) FROM renamed").first().getLong(0)).isEqualTo(2);
      assertThat(steps.count(ProtocolStep.FILE_SPLICED)).isZero();
    } finally {
      sql.sql("DROP TABLE renamed");
    }
  }

  private Dataset<Row> rows(int write, String filter, List<String> fields) {
    Stream<String> own =
        Stream.of(
            "id",
            "'a' AS part",
            write == 0 ? "2L AS ts" : "h % 5 AS ts",
            (write == 0 || write == 3 ? "false" : "h % 7 = 0") + " AS _hoodie_is_deleted");
    return spark
        .range(0, LOADED + 400, 1, 1)
        .selectExpr("id", "pmod(xxhash64(id, %d), 1000000007) AS h".formatted(write))
        .where(filter)
        .selectExpr(
            Stream.concat(
                    own, fields.stream().map(field -> field + " AS f" + FIELDS.indexOf(field)))
                .toArray(String[]::new));
  }

  private void load(String operation, Dataset<Row> rows) throws IOException {
    table
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.copyonwrite.insert.split.size", "100000")
        .with("hoodie.parquet.small.file.limit", "100000000");
    stock = new TestTable(folder.resolve("stock"));
    table.options().forEach(stock::with);
    write(stock.without(TestTable.STRATEGY_OPTION), operation, rows);
    FileUtils.copyDirectory(new File(stock.path()), new File(table.path()));
  }

  private void both(String operation, Dataset<Row> rows) {
    write(table, operation, rows);
    write(stock, operation, rows);
  }

  private static void write(TestTable to, String operation, Dataset<Row> rows) {
    rows.write()
        .format("hudi")
        .options(to.options())
        .option(TestTable.OPERATION, operation)
        .mode(SaveMode.Append)
        .save(to.path());
  }

  /** Every version of the file, row for row, and what the commits and the footers say of it. */
  private void assertSameTables() throws SQLException {
    List<HoodieWriteStat> ours = baseFiles(table);
    List<HoodieWriteStat> theirs = baseFiles(stock);
    assertThat(ours)
        .hasSize(5)
        .usingRecursiveFieldByFieldElementComparatorOnFields(
            "numWrites", "numDeletes", "numUpdateWrites", "numInserts")
        .isEqualTo(theirs);
    for (int i = 1; i < ours.size(); i++) {
      for (String filter : List.of("true", "ts > 2 AND id < 4000")) {
        assertThat(byDuckDb(table, ours.get(i), filter))
            .isEqualTo(byDuckDb(stock, theirs.get(i), filter));
      }
      assertKeysAreInTheFooter(ours.get(i));
    }
    for (String filter : List.of("true", "ts = 4")) {
      assertThat(bySpark(table, filter)).isEqualTo(bySpark(stock, filter));
    }
  }

  private void assertKeysAreInTheFooter(HoodieWriteStat stat) throws SQLException {
    HoodieStorage storage = table.guarded().timeline().metaClient().getStorage();
    StoragePath file = new StoragePath(table.path(), stat.getPath());
    BloomFilter filter = new ParquetUtils().readBloomFilterFromMetadata(storage, file);
    String[] range = new ParquetUtils().readMinMaxRecordKeys(storage, file);
    assertThat(DuckDb.query(Path.of(file.toString()), "SELECT _hoodie_record_key FROM FILE"))
        .hasSize((int) stat.getNumWrites())
        .allMatch(
            key ->
                filter == null
                    ? !"BLOOM".equals(table.options().get("hoodie.index.type"))
                    : filter.mightContain(key)
                        && key.compareTo(range[0]) >= 0
                        && key.compareTo(range[1]) <= 0);
  }

  private static List<HoodieWriteStat> baseFiles(TestTable of) {
    Timeline now = of.guarded().timeline();
    return now.completed().stream()
        .flatMap(commit -> now.metadata(commit).getWriteStats().stream())
        .filter(stat -> stat.getPath().endsWith(".parquet"))
        .toList();
  }

  private static List<String> byDuckDb(TestTable of, HoodieWriteStat stat, String filter)
      throws SQLException {
    Path file = Path.of(of.path(), stat.getPath());
    return comparable(
        of,
        DuckDb.rows(file, filter).stream()
            .map(row -> row.replace(file.getFileName().toString(), "its file")));
  }

  private List<String> bySpark(TestTable of, String filter) {
    return comparable(
        of,
        spark
            .read()
            .format("hudi")
            .load(of.path())
            .where(filter)
            .drop("_hoodie_file_name")
            .toJSON()
            .collectAsList()
            .stream());
  }

  /** With each instant replaced by its number. */
  private static List<String> comparable(TestTable of, Stream<String> rows) {
    String[] instants =
        of.commits().stream().map(HoodieInstant::requestedTime).toArray(String[]::new);
    String[] numbers =
        IntStream.range(0, instants.length).mapToObj(i -> "commit" + i).toArray(String[]::new);
    boolean logs = MOR.equals(of.options().get(TestTable.TYPE));
    return rows.map(row -> StringUtils.replaceEach(row, instants, numbers))
        // Hudi numbers the rows of all log files of a JVM with one counter.
        .map(row -> logs ? row.replaceFirst("(commit[1-9]_\\d+)_\\d+", "$1") : row)
        .toList();
  }
}
