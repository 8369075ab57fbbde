package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hudi's SQL commands against plans that are pending, or that commit under them. */
class SqlTest extends TableTestBase {
  private static final String MERGE =
      "MERGE INTO t USING (SELECT 0L AS id, 'a' AS part, 'new' AS val, 9L AS ts) s ON t.id = s.id AND t.part = s.part WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
  private static final Row NEW = RowFactory.create(0L, "a", "new", 9L);

  private SparkSession session;

  @BeforeEach
  void makeSession() {
    session = spark.newSession();
    TestTable.SMALL.forEach(session.conf()::set);
    session.conf().set("hoodie.spark.sql.insert.into.operation", "upsert");
  }

  @AfterEach
  void dropTable() {
    session.sql("DROP TABLE IF EXISTS t");
  }

  @ParameterizedTest
  @CsvSource({
    "update, COPY_ON_WRITE",
    "update, MERGE_ON_READ",
    "delete, COPY_ON_WRITE",
    "delete, MERGE_ON_READ"
  })
  void planCommitsBetweenScanAndWrite(String command, String type) {
    String plan = register(type).schedule("a");
    CompletableFuture<PlanOutcome> outcome = runPlanBeforeTheInstant(plan);

    change(command);

    assertKind(Steps.result(outcome), PlanOutcome.Kind.COMMITTED);
    assertSound();
    assertThat(steps.count(ProtocolStep.WRITE_BEGINS))
        .as("the load, and two runs of the command")
        .isEqualTo(3);
  }

  @Test
  @Tag("smoke")
  void planCommitsBetweenScanAndWriteOfAMergeWithoutKeys() {
    table.without("hoodie.datasource.write.recordkey.field");
    CompletableFuture<PlanOutcome> outcome = runPlanBeforeTheInstant(register(MOR).schedule("a"));

    change("merge");

    assertKind(Steps.result(outcome), PlanOutcome.Kind.COMMITTED);
    assertSound();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "COPY_ON_WRITE | UPDATE t SET ts = 9 WHERE id = 0",
        "MERGE_ON_READ | MERGE INTO t USING (SELECT 0L id, 'a' part, 9L ts) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET ts = s.ts"
      })
  void writeCommitsBetweenScanAndWrite(String type, String statement) {
    register(type);
    Dataset<Row> rival = spark.sql("SELECT 0L id, 'a' part, 'new' val, 8L ts");
    steps.meanwhile(
        ProtocolStep.WRITE_READY,
        () -> {
          upsert(rival);
          return rival;
        });

    session.sql(statement);

    table.expect(List.of(NEW));
    assertSound();
  }

  @Test
  void dataFrameWithStaleLocationsIsReadAgain() {
    table.without("hoodie.datasource.write.recordkey.field").with(TestTable.TYPE, MOR).loaded();
    Dataset<Row> stale = changedScan();
    assertKind(table.run(table.schedule("a")), PlanOutcome.Kind.COMMITTED);

    upsert(stale);

    table.expect(List.of(NEW));
    table.assertSound();
  }

  @Test
  void staleLocationsAreCaughtAfterThePlanIsArchived() {
    table.without("hoodie.datasource.write.recordkey.field").with(TestTable.TYPE, MOR).loaded();
    Dataset<Row> scan = changedScan();
    Dataset<Row> frozen = spark.createDataFrame(scan.collectAsList(), scan.schema());
    String plan = table.schedule("a");
    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
    table
        .with("hoodie.clean.commits.retained", "1")
        .with("hoodie.keep.min.commits", "2")
        .with("hoodie.keep.max.commits", "3");
    table.with("hoodie.compact.inline", "false");
    LongStream.range(200, 205)
        .forEach(id -> table.write(Map.of(TestTable.OPERATION, "insert"), id));
    assertThat(table.guarded().timeline().find(plan)).isEmpty();

    assertThatThrownBy(() -> upsert(frozen)).hasMessageContaining("Read the input again");
    table.assertSound();
  }

  private Dataset<Row> changedScan() {
    return spark
        .read()
        .format("hudi")
        .load(table.path())
        .where("id = 0")
        .withColumn("val", functions.lit("new"))
        .withColumn("ts", functions.lit(9L));
  }

  private void upsert(Dataset<Row> rows) {
    rows.write()
        .format("hudi")
        .options(table.options())
        .option(TestTable.OPERATION, "upsert")
        .mode(SaveMode.Append)
        .save(table.path());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"insert", "update", "delete", "merge", "overwrite", "drop", "truncate partition"})
  void pendingPlanGivesWay(String command) {
    String plan = register(COW).schedule("a");

    change(command);

    assertKind(table.run(plan), PlanOutcome.Kind.GAVE_WAY);
    assertSound();
  }

  @Test
  void truncateWaitsForARunningPlanToRemoveItself() {
    String plan = register(COW).schedule("a");
    Steps.Pause rewritten = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    CompletableFuture<PlanOutcome> outcome = Steps.background(() -> table.run(plan));
    rewritten.arrival();
    steps.at(ProtocolStep.WRITE_EVICTING, write -> rewritten.resume());

    session.sql("TRUNCATE TABLE t");

    assertKind(Steps.result(outcome), PlanOutcome.Kind.GAVE_WAY);
    table.expectGone(id -> true);
    change("insert");
    assertSound();
  }

  @Test
  void setSwitchesOnAndLeavesTheSessionAsItWas() {
    table.loaded();
    session.sql("CREATE TABLE t USING hudi LOCATION '" + table.path() + "'");
    String plan = table.schedule("a");
    session.sql("SET " + TestTable.STRATEGY_OPTION + "=" + ClassNames.STRATEGY);
    Map<String, String> before = ScalaCollections.map(session.conf().getAll());

    change("update");

    assertThat(ScalaCollections.map(session.conf().getAll())).isEqualTo(before);
    assertKind(table.run(plan), PlanOutcome.Kind.GAVE_WAY);
    assertSound();
  }

  @Test
  @Tag("smoke")
  void runClusteringReportsEachPlan() {
    register(COW);
    List<Row> scheduled =
        session
            .sql("CALL run_clustering(table => 't', op => 'schedule', order => 'id')")
            .collectAsList();
    change("update");

    List<Row> ran =
        session
            .sql(
                "CALL run_clustering(table => 't', op => 'execute', show_involved_partition => true)")
            .collectAsList();
    List<Row> again =
        session
            .sql("CALL run_clustering(table => 't', predicate => \"part = 'a'\")")
            .collectAsList();

    assertThat(scheduled)
        .extracting(row -> row.getString(2))
        .containsExactly("REQUESTED", "REQUESTED");
    assertThat(ran)
        .extracting(row -> row.getString(3) + " " + row.getString(2))
        .containsExactly("b COMPLETED", "a GAVE_WAY");
    assertThat(again).extracting(row -> row.getString(2)).containsExactly("COMPLETED");
    assertThatThrownBy(() -> session.sql("CALL run_clustering(table => 't', order => 'nope')"))
        .hasMessageContainingAll("nope", "id, part");
    assertThatThrownBy(
            () -> session.sql("CALL run_clustering(table => 't', order_strategy => 'nope')"))
        .hasMessageContainingAll("nope", "linear, z-order or hilbert");
    assertSound();
  }

  @Test
  void createAsSelectAlterAndOtherProceduresWorkUnderTheLock() {
    session.sql(
        "CREATE TABLE t USING hudi PARTITIONED BY (part) LOCATION '%s' TBLPROPERTIES (type='mor', primaryKey='id', orderingFields='ts', '%s'='%s') AS SELECT 0L AS id, 'old' AS val, 1L AS ts, 'a' AS part"
            .formatted(table.path(), TestTable.STRATEGY_OPTION, ClassNames.STRATEGY));
    change("update");
    long before = steps.count(ProtocolStep.WRITE_BEGINS);

    session.sql("CALL run_compaction(op => 'run', table => 't')");
    session.sql("CALL run_clean(table => 't')");
    session.sql("ALTER TABLE t ADD COLUMNS (extra INT)");

    assertThat(steps.count(ProtocolStep.WRITE_BEGINS) - before).isEqualTo(3);
    assertThat(session.table("t").columns()).contains("extra");
    assertSound();
  }

  private TestTable register(String type) {
    table.with(TestTable.TYPE, type).loaded();
    session.sql(
        "CREATE TABLE t USING hudi LOCATION '%s' TBLPROPERTIES ('%s'='%s')"
            .formatted(table.path(), TestTable.STRATEGY_OPTION, ClassNames.STRATEGY));
    session.table("t").count();
    return table;
  }

  private CompletableFuture<PlanOutcome> runPlanBeforeTheInstant(String plan) {
    return steps.meanwhile(ProtocolStep.WRITE_READY, () -> table.run(plan));
  }

  private void change(String command) {
    session.sql(
        switch (command) {
          case "insert" -> "INSERT INTO t (id, part, val, ts) VALUES (0, 'a', 'new', 9)";
          case "overwrite" -> "INSERT OVERWRITE t PARTITION (part = 'a') SELECT 0, 'new', 9";
          case "update" -> "UPDATE t SET val = 'new', ts = 9 WHERE id = 0";
          case "merge" -> MERGE;
          case "delete" -> "DELETE FROM t WHERE id = 0";
          case "drop" -> "ALTER TABLE t DROP PARTITION (part = 'a')";
          default -> "TRUNCATE TABLE t PARTITION (part = 'a')";
        });
    table.expectGone(id -> id == 0 || (id < 100 && command.matches("overwrite|drop|truncate.*")));
    if (command.matches("insert|overwrite|update|merge")) {
      table.expect(List.of(NEW));
    }
  }

  private void assertSound() {
    table.assertSound();
    assertThat(session.sql("SELECT id, part, val, ts FROM t").collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
  }
}
