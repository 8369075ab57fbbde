package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.testing.Jvm;
import io.giveway.testing.Leftovers;
import io.giveway.testing.TestHdfs;
import io.giveway.testing.TestS3;
import io.giveway.testing.TestSpark;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Giveway as users run it: the packaged jars under a real {@code spark-submit}, with {@code --jars}
 * alone, two executors in JVMs of their own, and the metadata table on. Small tables get lowered
 * thresholds, and each case proves by their counts that it has reached the code for large ones.
 */
@Tag("slow")
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class AcceptanceIT {
  private static final String SORT = "hoodie.clustering.plan.strategy.sort.columns";
  private static final String LAYOUT = "hoodie.layout.optimize.strategy";
  private static final String MOR = "MERGE_ON_READ";

  /** Hudi's batch writer would start its timeline server, which cannot be kept to loopback. */
  private static final Map<String, String> NO_SERVER =
      Map.of("hoodie.embed.timeline.server", "false");

  private static final Map<String, String> LOAD =
      merged(NO_SERVER, Map.of(TestTable.OPERATION, "bulk_insert"));

  /** What Spark, Hadoop and Hudi warn of in any application, with or without Giveway. */
  private static final Pattern STOCK_WARNINGS =
      Pattern.compile(
          String.join(
              "|",
              "NativeCodeLoader",
              "MetricsConfig: Cannot locate configuration",
              "DFSPropertiesConfiguration",
              "Application invoked the Syncable API",
              // The AWS SDK reports an upload's progress on a thread of its own, sometimes late.
              "Closing output stream statistics while data is still marked as pending",
              // An executor may hang up after the stopping driver has closed that endpoint.
              "Dispatcher: Message RemoteProcessDisconnected",
              "ResolveWriteToStream"));

  private static Standalone cluster;
  private static User user;

  @TempDir private Path folder;
  private final Map<String, String> options = new HashMap<>();
  private String table;
  private Events events;
  private int logged;

  @BeforeAll
  static void start(@TempDir Path shared) throws IOException {
    cluster = new Standalone(shared);
    List<String> flags = new ArrayList<>(TestS3.sparkOptions("--conf="));
    flags.add("--conf=spark.hadoop.dfs.replication=1");
    user = new User(cluster, shared, flags);
    TestS3.useIn(Sessions.hadoop(TestSpark.session()));
  }

  @AfterAll
  static void stop() throws IOException {
    try (Standalone started = cluster;
        User running = user) {
      if (running != null) {
        Files.writeString(
            Line.TARGET.resolve("acceptance.log"), running.log() + started.executorLogs());
      }
    }
  }

  @BeforeEach
  void describeTable() {
    table = folder.resolve("table").toString();
    events = new Events(folder, 2, 40);
    logged = user.log().length();
    options.putAll(
        Map.of(
            "hoodie.table.name",
            "events",
            "hoodie.datasource.write.recordkey.field",
            "id",
            "hoodie.datasource.write.partitionpath.field",
            "part",
            "hoodie.table.ordering.fields",
            "ts",
            "hoodie.parquet.small.file.limit",
            "0",
            SORT,
            "x,y"));
  }

  @Test
  void sinkGivesWayAndWritesAndCleansInTasksOnHdfs() {
    table = TestHdfs.newFolder();
    load(ClassNames.STRATEGY);
    Map<Threshold, Integer> onExecutors =
        Map.of(
            Threshold.LOADED_FILE_BYTES,
            1,
            Threshold.KEPT_PAGES_BYTES,
            1,
            Threshold.WHOLE_CHUNK_BYTES,
            1,
            Threshold.CACHED_KEYS_BYTES,
            1);
    Map<Threshold, Integer> onDriver =
        Map.of(
            Threshold.TASK_BYTES,
            1,
            Threshold.DRIVER_FILES,
            1,
            Threshold.CLEANED_FILES,
            1,
            Threshold.CACHED_INSTANT_BYTES,
            1,
            Threshold.KNOWN_ENTRIES,
            1);
    user.lower(merged(onDriver, onExecutors));

    Map<String, String> metrics =
        stream(events.batches(3, 100, 20), Map.of("hoodie.clean.commits.retained", "1"));

    assertThat(metrics).containsEntry("smallBatches", "3").containsEntry("filesNotSpliced", "0");
    assertThat(metrics.get("thresholdsPassed")).contains(Threshold.TASK_BYTES.key());
    assertThat(user.passed())
        .containsAll(named("driver.", onDriver))
        .containsAll(named("executors.", onExecutors));
    assertClustered();
  }

  @Test
  void sinkCatchesUpOnMergeOnReadOnS3AndWarnsOfNothing() throws IOException {
    table = TestS3.newFolder();
    options.put(TestTable.TYPE, MOR);
    load(ClassNames.CATCH_UP);
    int loaded = user.log().length();
    List<String> earlier = warnings(cluster.executorLogs());

    Map<String, String> more =
        Map.of("semantics", "EXACTLY_ONCE", "hoodie.compact.inline.max.delta.commits", "5");
    Predicate<HoodieInstant> compaction =
        instant -> instant.getAction().equals(HoodieTimeline.COMMIT_ACTION);

    stream(events.batches(4, 100, 20), more);
    if (guarded().timeline().completed().stream().noneMatch(compaction)) {
      // Catch-up has merged all log files just before the compaction was due.
      user.stream(events.batches(1, 100, 20), table, merged(options, more));
    }

    assertThat(guarded().timeline().completed()).as("a compaction").anyMatch(compaction);
    assertThat(warnings(user.log().substring(loaded))).isEmpty();
    assertThat(warnings(cluster.executorLogs())).containsExactlyInAnyOrderElementsOf(earlier);
    assertClustered();
  }

  @Test
  void sinkTakesTurnsWithLargeBatchesInZOrder() {
    options.putAll(
        Map.of(TestTable.TYPE, MOR, LAYOUT, "ZORDER", TableOptions.DRIVER_BYTES.key(), "1"));
    load(ClassNames.TAKE_TURNS);

    Map<String, String> metrics =
        stream(events.batches(2, 100, 20), Map.of(Options.STARVED_COMMITS.key(), "1"));

    assertThat(metrics)
        .containsEntry("smallBatches", "0")
        .containsEntry("plansSortedByColumn", "0");
    assertClustered();
  }

  @Test
  void batchWriteCatchesUpInlineInZOrderAfterASchemaChangeOnS3() throws IOException {
    table = TestS3.newFolder();
    options.put(LAYOUT, "ZORDER");
    options.putAll(NO_SERVER);
    load(ClassNames.CATCH_UP);

    user.write(
        events.widerBatch(),
        table,
        merged(options, Map.of(Options.INLINE.key(), "true", Options.INLINE_COMMITS.key(), "1")));

    assertThat(TestSpark.session().read().format("hudi").load(table).where("added = 7").count())
        .isOne();
    assertClustered();
  }

  @Test
  void sqlMergesAndClustersByColumnInTasksOrElseWithHudi() {
    options.putAll(
        Map.of(
            Options.PROTECTED_PARTITIONS.key(),
            "p1",
            TableOptions.DRIVER_BYTES.key(),
            "1",
            "hoodie.parquet.block.size",
            "40000"));
    load(ClassNames.PROTECT);
    user.sql("CREATE TABLE events USING hudi LOCATION '%s'".formatted(table), Map.of());
    user.lower(Map.of(Threshold.ROW_BUFFER_BYTES, 1, Threshold.KEPT_COLUMNS_BYTES, 1));
    Map<String, String> settings =
        merged(
            NO_SERVER,
            Settings.of(options).under("hoodie.giveway.", "hoodie.clustering.", "hoodie.parquet."));
    String cluster = "CALL run_clustering(table => 'events', selected_partitions => '%s')";

    user.sql(
        "MERGE INTO events t USING parquet.`%s` s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
            .formatted(events.batches(1, 10, 20)),
        settings);
    assertThat(user.sql(cluster.formatted("p0"), settings)).contains("COMPLETED");
    assertThat(user.passed()).contains("executors.rowBufferBytes", "executors.keptColumnsBytes");

    user.lower(Map.of(Threshold.SORT_HEAP_BYTES, 1));
    assertThat(user.sql(cluster.formatted("p1"), settings)).contains("COMPLETED");
    assertThat(user.passed()).contains("executors.sortHeapBytes");
    assertClustered();
  }

  @Test
  void streamerCatchesUpByColumnInTasksOnS3() throws IOException {
    table = TestS3.newFolder();
    load(ClassNames.CATCH_UP);
    options.putAll(
        Map.of(
            "hoodie.streamer.source.dfs.root",
            events.batches(1, 10, 20),
            TableOptions.DRIVER_BYTES.key(),
            "1",
            Options.INLINE.key(),
            "true",
            Options.INLINE_COMMITS.key(),
            "1"));

    try (Jvm streamer =
        submit(
            HoodieStreamer.class,
            "--target-base-path",
            table,
            "--target-table",
            "events",
            "--table-type",
            "COPY_ON_WRITE",
            "--source-class",
            "org.apache.hudi.utilities.sources.ParquetDFSSource")) {
      streamer.expectExit(0);
      assertThat(warnings(streamer.err())).isEmpty();
    }
    assertClustered();
  }

  /** Nothing is lowered, and each JVM has Spark's default heap. */
  @Test
  void streamAndJobClusterFilesOf100MegabytesOnS3() throws IOException {
    table = TestS3.newFolder();
    events = new Events(folder, 1, 1000);
    options.putAll(
        Map.of(
            TestTable.STRATEGY_OPTION,
            ClassNames.CATCH_UP,
            "hoodie.clustering.plan.strategy.target.file.max.bytes",
            String.valueOf(120 << 20)));
    user.write(events.load(200_000, 2), table, merged(options, LOAD));
    assertThat(slices()).hasSize(2).allMatch(slice -> slice.getTotalFileSize() >= 100_000_000);
    user.lower(Map.of());

    stream(events.batches(2, 100, 0), Map.of());

    assertThat(user.passed())
        .contains("driver.taskBytes", "executors.loadedFileBytes", "executors.keptPagesBytes");
    assertClustered();

    options.putAll(
        Map.of(
            TestTable.STRATEGY_OPTION,
            ClassNames.STRATEGY,
            SORT,
            "y",
            "hoodie.clustering.plan.strategy.target.file.max.bytes",
            String.valueOf(1 << 30)));
    try (Jvm job = submit(HoodieClusteringJob.class, "-sp", table, "-m", "scheduleAndExecute")) {
      assertThat(job.expectExit(0)).contains(" committed: ");
      assertThat(warnings(job.err())).isEmpty();
    }
    assertThat(slices()).hasSize(1);
    assertClustered();
  }

  /** Two files in each partition. */
  private void load(String strategy) {
    options.put(TestTable.STRATEGY_OPTION, strategy);
    user.write(events.load(4000, 2), table, merged(options, LOAD));
  }

  /** With async clustering after each batch, which touches every file. */
  private Map<String, String> stream(String batches, Map<String, String> more) {
    Map<String, String> all = merged(options, more);
    all.putAll(Map.of(Options.ASYNC.key(), "true", Options.ASYNC_COMMITS.key(), "1"));
    Map<String, String> metrics = user.stream(batches, table, all);
    assertThat(metrics)
        .containsEntry("plansFailed", "0")
        .containsEntry("catchUpFallbacks", "0")
        .containsEntry("compactionsFailed", "0")
        .doesNotContainEntry("plansCommitted", "0");
    return metrics;
  }

  private Jvm submit(Class<?> job, String... args) {
    List<String> all = new ArrayList<>(List.of(args));
    options.forEach((key, value) -> all.add("--hoodie-conf=" + key + "=" + value));
    return cluster.submit(job, TestS3.sparkOptions("--conf="), all);
  }

  /**
   * Every row is right, the first files are all replaced, and nothing has failed or is left behind.
   */
  private void assertClustered() {
    events.assertIn(table);
    Timeline now = guarded().timeline();
    assertThat(now.replaced()).containsAll(Timeline.touched(now.metadata(now.completed().get(0))));
    assertThat(Leftovers.in(table, Sessions.hadoop(TestSpark.session()))).isEmpty();
    assertThat(
            guarded().history().plans().stream()
                .flatMap(plan -> guarded().history().find(plan).stream()))
        .noneMatch(end -> end.kind() == PlanOutcome.Kind.FAILED);
    assertThat(warnings(user.log().substring(logged)))
        .noneMatch(line -> line.contains(" io.giveway."));
    assertThat(warnings(cluster.executorLogs()))
        .noneMatch(line -> line.contains(".ClusteringUtils: "));
  }

  private Collection<FileSlice> slices() {
    Timeline now = guarded().timeline();
    return guarded().slices(now, guarded().partitions(now)).values();
  }

  private GuardedTable guarded() {
    return Sessions.table(TestSpark.session(), table);
  }

  private static List<String> warnings(String log) {
    return log.lines()
        .filter(
            line -> line.matches("\\S+ (WARN|ERROR) .*") && !STOCK_WARNINGS.matcher(line).find())
        .toList();
  }

  private static List<String> named(String where, Map<Threshold, Integer> thresholds) {
    return thresholds.keySet().stream().map(threshold -> where + threshold.key()).toList();
  }

  private static <K, V> Map<K, V> merged(Map<K, V> first, Map<K, V> second) {
    Map<K, V> all = new HashMap<>(first);
    all.putAll(second);
    return all;
  }
}
