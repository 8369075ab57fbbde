package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.parquet.internal.columns.Release;
import io.giveway.table.internal.adapter.ClientFields;
import io.giveway.testing.Assumes;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.hudi.callback.HoodieClientInitCallback;
import org.apache.hudi.client.BaseHoodieClient;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.clustering.run.strategy.SparkSortAndSizeExecutionStrategy;
import org.apache.hudi.client.transaction.TransactionManager;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.table.BulkInsertPartitioner;
import org.apache.hudi.table.HoodieTable;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the adapter assumes of Hudi's order of calls and its layouts, asked of Hudi directly. */
class HudiContractTest extends TableTestBase {
  private static final List<String> EVENTS = new CopyOnWriteArrayList<>();

  /** Notes the calls of a commit. */
  @SuppressWarnings({"rawtypes", "unchecked"})
  private final class Recording extends SparkRDDWriteClient<Object> {
    private static final long serialVersionUID = 1L;

    Recording(SparkRDDWriteClient<Object> stock) {
      super(stock.getEngineContext(), stock.getConfig());
      ClientFields.setTransactions(
          this,
          new TransactionManager(txnManager.getLockManager(), false) {
            @Override
            public void beginStateChange(
                Option<HoodieInstant> instant, Option<HoodieInstant> last) {
              EVENTS.add("lock");
            }

            @Override
            public void endStateChange(Option<HoodieInstant> instant) {
              EVENTS.add("unlock");
            }
          });
    }

    @Override
    protected void preCommit(HoodieCommitMetadata metadata) {
      EVENTS.add("check");
    }

    @Override
    protected void writeTableMetadata(
        HoodieTable hudi, String instant, HoodieCommitMetadata metadata) {
      EVENTS.add("metadata table, " + state(instant));
    }

    @Override
    public void releaseResources(String instant) {
      EVENTS.add("release, " + state(instant));
    }

    @Override
    protected void mayBeCleanAndArchive(HoodieTable hudi) {
      EVENTS.add("clean");
    }

    private String state(String instant) {
      return (table.guarded().timeline().isCompleted(instant) ? "committed" : "pending")
          + (table.files().stream().anyMatch(file -> file.contains(".temp/" + instant))
              ? " with markers"
              : "");
    }
  }

  /** Stops a write as Hudi builds its client. */
  public static final class Stop implements HoodieClientInitCallback {
    @Override
    public void call(BaseHoodieClient client) {
      if (client instanceof SparkRDDWriteClient) {
        throw new IllegalStateException("stopped");
      }
    }
  }

  /** Notes the threads from which Hudi submits a plan's groups. */
  @SuppressWarnings({"rawtypes", "unchecked"})
  public static final class NotingThreads extends SparkSortAndSizeExecutionStrategy<Object> {
    private static final long serialVersionUID = 1L;

    public NotingThreads(HoodieTable table, HoodieEngineContext context, HoodieWriteConfig config) {
      super(table, context, config);
    }

    @Override
    protected BulkInsertPartitioner<Dataset<Row>> getRowPartitioner(
        Map<String, String> options, HoodieSchema schema) {
      EVENTS.add(Thread.currentThread().getName());
      return super.getRowPartitioner(options, schema);
    }
  }

  @BeforeEach
  void forgetEvents() {
    EVENTS.clear();
  }

  @Test
  @Assumes(
      by = "WarmClient BatchClient",
      that =
          "A commit checks for conflicts and writes the metadata table under the lock, before its own file. It releases its resources after the lock, while its write markers still exist, and cleans last.")
  void orderOfACommit() {
    table.loaded();
    try (SparkRDDWriteClient<Object> stock = table.stockClient();
        Recording client = new Recording(stock)) {
      String instant = client.startCommit();
      JavaRDD<WriteStatus> written =
          client.delete(
              new JavaSparkContext(spark.sparkContext())
                  .parallelize(List.of(new HoodieKey("0", "a")), 1),
              instant);
      List<HoodieWriteStat> stats = written.map(WriteStatus::getStat).collect();
      EVENTS.clear();
      client.commitStats(instant, stats, Option.empty(), "commit");
    }

    assertThat(EVENTS)
        .containsExactly(
            "lock",
            "check",
            "metadata table, pending with markers",
            "unlock",
            "release, committed with markers",
            "clean");
  }

  @Test
  @Assumes(
      by = "HudiDatasource",
      that =
          "The datasource writer shows its client to the callbacks before it has started an instant or written a file.")
  void clientIsShownBeforeAnythingIsWritten() {
    List<String> before = table.without(TestTable.STRATEGY_OPTION).loaded().files();

    assertThatThrownBy(
            () ->
                table.write(Map.of("hoodie.client.init.callback.classes", Stop.class.getName()), 0))
        .hasStackTraceContaining("stopped");

    assertThat(table.files()).isEqualTo(before);
  }

  @Test
  @Assumes(
      by = "KeyFilter KeyFooter",
      that =
          "A footer holds the least and the greatest key, and a Bloom filter in the byte layout of Hudi's dynamic filter.")
  void hudiReadsTheKeysInOurFooter() {
    table.with("hoodie.index.type", "BLOOM").without("hoodie.index.bloom.num_entries").upsert(7, 8);
    HoodieStorage storage = table.guarded().storage();
    StoragePath file =
        new StoragePath(
            table.path(),
            table.files().stream()
                .filter(name -> name.endsWith(".parquet"))
                .findFirst()
                .orElseThrow());
    ParquetUtils hudi = new ParquetUtils();

    assertThat(hudi.readFooter(storage, true, file, Release.FOOTER_KEY)).isNotEmpty();
    assertThat(hudi.readMinMaxRecordKeys(storage, file)).containsExactly("7", "8");
    assertThat(
            IntStream.range(0, 1000)
                .mapToObj(String::valueOf)
                .filter(hudi.readBloomFilterFromMetadata(storage, file)::mightContain))
        .containsExactly("7", "8");
  }

  @ParameterizedTest
  @CsvSource({"6, .hoodie/INSTANT.commit", "9, .hoodie/timeline/INSTANT_\\d+.commit"})
  @Assumes(
      by = "FencedStorage RecordedCommits TimelineStorage",
      that =
          "A commit's file is named by its instant, and from table version 8 also by its completion time.")
  void nameOfACommitsFile(String version, String pattern) {
    String instant =
        table
            .without(TestTable.STRATEGY_OPTION)
            .with("hoodie.write.table.version", version)
            .upsert(0);

    assertThat(table.files()).anyMatch(file -> file.matches(pattern.replace("INSTANT", instant)));
  }

  @Test
  @Assumes(
      by = "HudiClustering",
      that =
          "An execution strategy submits its groups from threads whose names begin with clustering-job-group.")
  void threadsOfAnExecutionStrategy() {
    table.with(
        HoodieClusteringConfig.EXECUTION_STRATEGY_CLASS_NAME.key(), NotingThreads.class.getName());

    assertKind(table.run(table.loaded().schedule("a")), PlanOutcome.Kind.COMMITTED);

    assertThat(EVENTS).isNotEmpty().allMatch(thread -> thread.startsWith("clustering-job-group"));
  }
}
