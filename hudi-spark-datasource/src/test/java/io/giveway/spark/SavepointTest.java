package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Undoing commits after the cleaner has run either brings every row back, or changes nothing. */
class SavepointTest extends TableTestBase {
  private static final Map<String, String> CLEANING = Map.of("hoodie.clean.commits.retained", "1");

  @BeforeEach
  void useTheMetadataTable() {
    table.with("hoodie.metadata.enable", "true");
  }

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, 9", "MERGE_ON_READ, 9", "MERGE_ON_READ, 6"})
  void savepointKeepsTheInputOfAPlanThatCommittedAfterIt(String type, String version) {
    table.with(TestTable.TYPE, type).with("hoodie.write.table.version", version);
    String commit = commitDuringAPlan();

    assertRestores(commit);
  }

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, 9, false", "COPY_ON_WRITE, 6, false", "MERGE_ON_READ, 9, true"})
  void replacedRowsStayGoneWhileASavepointKeepsTheirFiles(
      String type, String version, boolean planCommitsFirst) {
    table.with(TestTable.TYPE, type).with("hoodie.write.table.version", version);
    table.with("hoodie.metadata.enable", "false"); // It would delay archiving by ten commits.
    table
        .with("hoodie.compact.inline", "false")
        .with("hoodie.compact.inline.max.delta.commits", "1");
    String plan = table.loaded().schedule("a");
    String commit = table.upsert(100);
    if (planCommitsFirst) {
      assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
      call("create_savepoint", "commit_time", commit);
    } else {
      call("create_savepoint", "commit_time", commit);
      assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
    }

    cleanAndArchive();

    table.assertRows();
    call("delete_savepoint", "instant_time", commit);
    assertThat(savepoints()).isEmpty();
    cleanAndArchive();
    assertThat(table.guarded().timeline().find(plan)).isEmpty();
    table.assertSound();
  }

  @Test
  void writeAddsTheHoldToStockHudisSavepointAndNoRestoreGoesToIt() {
    String commit = commitDuringAPlan();
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.savepoint(commit, "", "");
    }

    table.upsert(100);

    assertThat(savepoints()).hasSize(2).endsWith(commit);
    assertThatThrownBy(() -> call("rollback_to_savepoint", "instant_time", savepoints().get(0)))
        .isInstanceOf(GivewayException.class)
        .hasMessageContaining("only holds back archiving");
    table.assertRows();
  }

  @Test
  void savepointKeepsTheFilesOfAWriteThatOvertookIt() {
    table.loaded();
    AtomicReference<String> overtaken = new AtomicReference<>();
    steps.at(
        ProtocolStep.WRITE_STARTED,
        instant -> {
          overtaken.set(instant);
          Steps.result(Steps.background(() -> table.upsert(0)));
        });
    table.upsert(100);

    assertRestores(overtaken.get());
  }

  @ParameterizedTest
  @ValueSource(strings = {"9", "6"})
  void savepointKeepsTheInputOfAPendingCompaction(String version) {
    table.with(TestTable.TYPE, MOR).with("hoodie.write.table.version", version);
    table.with("hoodie.compact.inline", "false").loaded().upsert(0);
    try (SparkRDDWriteClient<Object> compactor =
        table.with("hoodie.compact.inline.max.delta.commits", "1").stockClient()) {
      String compaction = compactor.scheduleCompaction(Option.empty()).get();
      String commit = table.upsert(100);
      call("create_savepoint", "commit_time", commit);
      compactor.compact(compaction, true);
      for (int i = 0; i < 2; i++) {
        table.save(SaveMode.Append, CLEANING, table.rows(0));
        compactor.compact(compactor.scheduleCompaction(Option.empty()).get(), true);
      }
      table.save(SaveMode.Append, CLEANING, table.rows(0));

      call("rollback_to_savepoint", "instant_time", commit);
    }

    table.assertRows();
    table.upsert(0);
    table.assertRows();
  }

  @Test
  void savepointIsRefusedIfThePlansInputIsAlreadyCleaned() {
    String commit = commitDuringAPlan();
    CLEANING.forEach(table::with);
    clean();

    assertThatThrownBy(() -> call("create_savepoint", "commit_time", commit))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(commit, "cleaner", "later commit");

    assertThat(savepoints()).isEmpty();
    assertRestores(table.upsert(100));
  }

  @Test
  void restoreIsRefusedIfStockHudisSavepointMissedAFile() {
    String commit = commitDuringAPlan();
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.savepoint(commit, "", "");
    }
    table.write(CLEANING, 0);

    assertThatThrownBy(() -> call("rollback_to_savepoint", "instant_time", commit))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(commit, "cleaner");

    table.assertSound();
  }

  @Test
  void rollbackIsRefusedIfTheFilesBeforeTheCommitAreCleaned() {
    table.loaded().with("hoodie.clean.policy", "KEEP_LATEST_FILE_VERSIONS");
    String plan = table.schedule("a");
    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
    clean();

    assertThatThrownBy(() -> call("rollback_to_instant", "instant_time", plan))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(plan, "cleaner");

    table.assertSound();
  }

  @Test
  void undoOfACommitWithASavepointChangesNothing() {
    String first = table.loaded().upsert(0);
    call("create_savepoint", "commit_time", first);
    String second = table.upsert(0, 100);
    call("create_savepoint", "commit_time", second);

    assertThatThrownBy(() -> call("rollback_to_instant", "instant_time", second))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(second, "delete_savepoint");
    table.upsert(1);
    assertThatThrownBy(() -> call("rollback_to_savepoint", "instant_time", first))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(second, "delete_savepoint");

    call("delete_savepoint", "instant_time", second);
    table.upsert(2);
    table.assertSound();
  }

  @Test
  void restoreWithoutASavepointRemovesNoPlan() {
    String commit = table.loaded().upsert(100);
    String plan = table.schedule("a");

    assertThatThrownBy(() -> call("rollback_to_savepoint", "instant_time", commit))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(commit, "create_savepoint");

    assertThat(table.pendingPlans()).containsExactly(plan);
  }

  /** Returns a commit that began after a plan did, and ended before it. */
  private String commitDuringAPlan() {
    String plan = table.loaded().schedule("a");
    String commit = table.upsert(100);
    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
    return commit;
  }

  private void assertRestores(String commit) {
    call("create_savepoint", "commit_time", commit);
    for (int i = 0; i < 3; i++) {
      table.save(SaveMode.Append, CLEANING, table.rows(0, 100));
    }

    call("rollback_to_savepoint", "instant_time", commit);

    table.assertRows();
    assertThat(savepoints()).containsExactly(commit);
  }

  /** Uses stock Hudi's cleaner and archiver, after enough commits that both have work. */
  private void cleanAndArchive() {
    try (SparkRDDWriteClient<Object> stock = table.archivingEarly().stockClient()) {
      for (int i = 0; i < 3; i++) {
        table.upsert(100);
        if (MOR.equals(table.options().get(TestTable.TYPE))) {
          stock.compact(stock.scheduleCompaction(Option.empty()).get(), true);
        }
      }
      stock.clean();
      stock.archive();
    }
  }

  private List<String> savepoints() {
    return table
        .guarded()
        .timeline()
        .metaClient()
        .getActiveTimeline()
        .getSavePointTimeline()
        .getInstantsAsStream()
        .map(HoodieInstant::requestedTime)
        .toList();
  }

  private void clean() {
    try (SparkRDDWriteClient<Object> cleaner = table.stockClient()) {
      assertThat(cleaner.clean().getTotalFilesDeleted()).isPositive();
    }
  }

  private void call(String procedure, String argument, String instant) {
    SparkSession session = spark.newSession();
    table.options().forEach(session.conf()::set);
    session.conf().set(TestTable.STRATEGY_OPTION, ClassNames.STRATEGY);
    session.sql("CREATE TABLE saved USING hudi LOCATION '%s'".formatted(table.path()));
    try {
      List<Row> result =
          session
              .sql("CALL %s(table => 'saved', %s => '%s')".formatted(procedure, argument, instant))
              .collectAsList();
      assertThat(result.get(0).getBoolean(0)).as(procedure).isTrue();
    } finally {
      session.sql("DROP TABLE saved");
    }
  }
}
