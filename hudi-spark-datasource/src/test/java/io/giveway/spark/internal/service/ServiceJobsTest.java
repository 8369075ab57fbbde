package io.giveway.spark.internal.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.guard.Housekeeping;
import io.giveway.clustering.internal.planning.ConflictRisk;
import io.giveway.clustering.internal.planning.Planner;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.adapter.HudiActions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.shim.JobPriority;
import io.giveway.testing.Assumes;
import io.giveway.testing.Feed;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestSpark;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The Spark jobs that a stream's table services start, when a table has many partitions and files.
 */
class ServiceJobsTest extends TableTestBase {
  /** Spark's listeners are never removed, so one serves all tests. */
  private static final List<Properties> JOBS = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void listen() {
    TestSpark.session()
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onJobStart(SparkListenerJobStart job) {
                JOBS.add(job.properties());
              }
            });
  }

  @Test
  @Assumes(
      by = "HudiActions",
      that =
          "Hudi's planners get their partitions from getPartitions, and run in a local engine context.")
  void roundAndCompactionArePlannedWithoutAJob() throws TimeoutException {
    table
        .with(TestTable.TYPE, MOR)
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.compact.inline", "false")
        .with("hoodie.compact.inline.max.delta.commits", "1")
        .loaded()
        .upsert(0, 100);
    GuardedTable guarded = table.guarded(Map.of());
    assertNoJobPast(
        1,
        () -> {
          assertThat(new Planner(guarded).draft(guarded.timeline(), ConflictRisk.NONE)).isPresent();
          HudiActions.scheduleCompaction(guarded.hudi(guarded.timeline()));
        });
    assertThat(guarded.timeline().inCompaction()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {COW, MOR})
  @Assumes(
      by = "CleanedTable TableServices",
      that = "A clean gets its table from createTable, and its metadata writer from that table.")
  void cleanTakesItsFilesOutOfTheMetadataTableWithoutAJob(String type) throws TimeoutException {
    table
        .with(TestTable.TYPE, type)
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.clean.automatic", "false")
        .loaded()
        .run(table.schedule("a"));
    table.upsert(100);
    Map<String, String> cleaning =
        Map.of(
            "hoodie.clean.automatic", "true", "hoodie.clean.policy", "KEEP_LATEST_FILE_VERSIONS");
    GuardedTable guarded = table.guarded(cleaning);
    TableSetup setup = TableSetup.ofJob(table.path(), Sessions.hadoop(spark), table.options());
    assertNoJobPast(2, () -> new Housekeeping(guarded.context(), setup).run(guarded.config()));
    List<String> left =
        table.files().stream()
            .filter(file -> file.matches("./.*parquet"))
            .map(file -> file.substring(2))
            .toList();
    assertThat(table.files()).filteredOn(file -> file.matches("a/.*parquet")).hasSize(1);
    for (String names :
        List.of("explode(map_keys(filesystemMetadata))", "ColumnStatsMetadata.fileName")) {
      assertThat(
              spark
                  .sql(
                      "SELECT * FROM (SELECT %s AS name FROM hudi_metadata('%s')) WHERE name LIKE '%%.parquet'"
                          .formatted(names, table.path()))
                  .as(Encoders.STRING())
                  .collectAsList())
          .hasSameElementsAs(left);
    }
    table.assertSound();
  }

  @Test
  @Assumes(
      by = "UrgentTransactions ServiceClient ClientFields",
      that =
          "A client takes the lock through its field txnManager, which can be replaced after construction.")
  void jobsOfServicesComeLastExceptUnderTheLock() throws StreamingQueryException, TimeoutException {
    table
        .with(TestTable.TYPE, MOR)
        .with("hoodie.metadata.enable", "true")
        .with("hoodie.compact.inline", "false")
        .with("hoodie.compact.inline.max.delta.commits", "1")
        .loaded()
        .with(Options.ASYNC.key(), "true")
        .with(Options.ASYNC_COMMITS.key(), "1")
        .with(TableOptions.DRIVER_BYTES.key(), "1");
    Map<ProtocolStep, Boolean> last = new ConcurrentHashMap<>();
    for (ProtocolStep step :
        List.of(ProtocolStep.PLAN_DRAFTED, ProtocolStep.PLAN_REWRITTEN, ProtocolStep.PLAN_PASSED)) {
      steps.at(
          step,
          plan -> last.put(step, spark.sparkContext().getLocalProperty(JobPriority.LAST) != null));
    }
    jobs();

    new Feed(folder, table).add(0).drain();

    assertThat(last)
        .isEqualTo(
            Map.of(
                ProtocolStep.PLAN_DRAFTED,
                true,
                ProtocolStep.PLAN_REWRITTEN,
                true,
                ProtocolStep.PLAN_PASSED,
                false));
    assertThat(jobs().stream().map(job -> job.getProperty(JobPriority.LAST)))
        .contains(JobPriority.CLUSTERING_POOL, JobPriority.COMPACTION_POOL);
    table.assertSound();
  }

  /** Runs the work while the driver takes on only that many files at once. */
  private void assertNoJobPast(int files, Runnable work) throws TimeoutException {
    System.setProperty(Threshold.DRIVER_FILES.property(), String.valueOf(files));
    try {
      jobs();
      work.run();
      assertThat(jobs()).isEmpty();
    } finally {
      System.clearProperty(Threshold.DRIVER_FILES.property());
    }
  }

  /** Those since the last call. */
  private List<Properties> jobs() throws TimeoutException {
    spark.sparkContext().listenerBus().waitUntilEmpty();
    List<Properties> since = List.copyOf(JOBS);
    JOBS.clear();
    return since;
  }
}
