package io.giveway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.timeline.Plan;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * A real, tiny Hudi table, and the rows that it must hold. Keys below 100 are in partition {@code
 * a}, those below 200 in {@code b}, and so on.
 */
public final class TestTable {
  public static final String SCHEMA = "id LONG, part STRING, val STRING, ts LONG";
  public static final String STRATEGY_OPTION = Options.STRATEGY.key();
  public static final String OPERATION = "hoodie.datasource.write.operation";
  public static final String TYPE = "hoodie.datasource.write.table.type";

  /** Options that keep tests quick, and files small: about two rows to a file. */
  public static final Map<String, String> SMALL =
      Map.of(
          "hoodie.metadata.enable",
          "false",
          "hoodie.embed.timeline.server",
          "false",
          "hoodie.time.generator.max_expected_clock_skew_ms",
          "1",
          "hoodie.index.bloom.num_entries",
          "1000",
          "hoodie.parquet.small.file.limit",
          "0",
          "hoodie.copyonwrite.insert.auto.split",
          "false",
          "hoodie.copyonwrite.insert.split.size",
          "2");

  private final SparkSession spark = TestSpark.session();
  private final String path;
  private final Map<String, String> options = new ConcurrentHashMap<>(SMALL);
  private final Map<Long, Row> expected = new ConcurrentHashMap<>();
  private final AtomicLong clock = new AtomicLong();

  public TestTable(Path folder) {
    this(folder.resolve("table").toString());
  }

  public TestTable(String path) {
    this.path = path;
    with("hoodie.table.name", "t");
    with("hoodie.datasource.write.recordkey.field", "id");
    with("hoodie.datasource.write.partitionpath.field", "part");
    with("hoodie.table.ordering.fields", "ts");
    with(STRATEGY_OPTION, ClassNames.STRATEGY);
  }

  public TestTable with(String key, String value) {
    options.put(key, value);
    return this;
  }

  public TestTable without(String key) {
    options.remove(key);
    return this;
  }

  /** It keeps the files of one commit, and three commits on its timeline at most. */
  public TestTable archivingEarly() {
    return with("hoodie.keep.min.commits", "2")
        .with("hoodie.keep.max.commits", "3")
        .with("hoodie.clean.commits.retained", "1")
        .with("hoodie.commits.archival.batch", "1");
  }

  /** Keys 0 to 5 and 100 to 105, in three files for each partition. */
  public TestTable loaded() {
    List<Row> rows = rows(0, 1, 100, 101, 2, 3, 102, 103, 4, 5, 104, 105);
    spark
        .createDataFrame(
            new JavaSparkContext(spark.sparkContext()).parallelize(rows, 3),
            StructType.fromDDL(SCHEMA))
        .write()
        .format("hudi")
        .options(options)
        .option(OPERATION, "bulk_insert")
        .mode(SaveMode.Append)
        .save(path);
    expect(rows);
    return this;
  }

  public String path() {
    return path;
  }

  public Map<String, String> options() {
    return new HashMap<>(options);
  }

  /** The next version of each key. */
  public List<Row> rows(long... ids) {
    long ts = clock.incrementAndGet();
    return Arrays.stream(ids)
        .mapToObj(
            id -> RowFactory.create(id, String.valueOf((char) ('a' + id / 100)), "v" + ts, ts))
        .toList();
  }

  public Dataset<Row> frame(List<Row> rows) {
    return spark.createDataFrame(rows, StructType.fromDDL(SCHEMA)).coalesce(1);
  }

  public String upsert(long... ids) {
    return write(Map.of(), ids);
  }

  /** Writes and expects the rows. Returns the instant of the latest write. */
  public String write(Map<String, String> more, long... ids) {
    List<Row> rows = rows(ids);
    save(SaveMode.Append, more, rows);
    expect(rows);
    return commits().stream()
        .filter(instant -> !guarded().timeline().isCommittedPlan(instant))
        .reduce((a, b) -> b)
        .orElseThrow()
        .requestedTime();
  }

  /** Writes the rows, and leaves it to the caller what to expect. */
  public List<Row> save(SaveMode mode, Map<String, String> more, List<Row> rows) {
    frame(rows).write().format("hudi").options(options).options(more).mode(mode).save(path);
    return rows;
  }

  public void expect(List<Row> rows) {
    rows.forEach(row -> expected.put(row.getLong(0), row));
  }

  public void expectGone(LongPredicate ids) {
    expected.keySet().removeIf(ids::test);
  }

  public List<Row> expected() {
    return List.copyOf(expected.values());
  }

  /** The table as a job sees it that has these options on top of the writer's. */
  public GuardedTable guarded(Map<String, String> more) {
    Map<String, String> all = options();
    all.putAll(more);
    return GuardedTable.open(
        Sessions.context(spark, path), TableSetup.ofJob(path, Sessions.hadoop(spark), all));
  }

  public GuardedTable guarded() {
    return GuardedTable.open(
        Sessions.context(spark, path), TableSetup.ofReader(path, Sessions.hadoop(spark), options));
  }

  /** Schedules one plan for the partition. */
  public String schedule(String partition) {
    List<String> plans =
        Rounds.schedule(
            guarded(Map.of(HoodieClusteringConfig.PARTITION_SELECTED.key(), partition)));
    assertThat(plans).hasSize(1);
    return plans.get(0);
  }

  public PlanOutcome run(String plan) {
    return new PlanRunner(guarded()).run(plan);
  }

  /** Stock Hudi's client, which knows nothing of markers or the gate. */
  public SparkRDDWriteClient<Object> stockClient() {
    Map<String, String> stock = options();
    stock.remove(STRATEGY_OPTION);
    return new SparkRDDWriteClient<>(
        Sessions.context(spark, path),
        HoodieWriteConfig.newBuilder()
            .withPath(path)
            .withProps(stock)
            .withSchema(guarded().config().getSchema())
            .build());
  }

  public List<HoodieInstant> commits() {
    return guarded().timeline().completed();
  }

  public List<String> pendingPlans() {
    return guarded().timeline().plans().stream().map(Plan::id).toList();
  }

  public List<String> markers() {
    return Leftovers.files(path + "/.hoodie/.tmp", Sessions.hadoop(spark));
  }

  public List<String> files() {
    return Leftovers.files(path, Sessions.hadoop(spark));
  }

  public int fileGroups(String partition) {
    GuardedTable table = guarded();
    return table.slices(table.timeline(), List.of(partition)).size();
  }

  /** Makes a file look as if it was last written a day ago: how a dead heartbeat looks. */
  public void age(String file) {
    assertThat(
            new File(path, file)
                .setLastModified(Instant.now().minus(Duration.ofDays(1)).toEpochMilli()))
        .as(file)
        .isTrue();
  }

  public Dataset<Row> read() {
    return spark.read().format("hudi").load(path).select("id", "part", "val", "ts");
  }

  public void assertRows() {
    assertThat(read().collectAsList()).containsExactlyInAnyOrderElementsOf(expected());
  }

  /** Every row is right, and nothing is left behind. */
  public void assertSound() {
    assertRows();
    assertThat(Leftovers.in(path, Sessions.hadoop(spark))).isEmpty();
  }
}
