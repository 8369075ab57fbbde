package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Assumes;
import io.giveway.testing.Feed;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Clustering keeps every column, however the schema changes around it. */
class SchemaTest extends TableTestBase {
  @Test
  void planDoesNotUndoAColumnThatAnOlderWriteAdded() {
    table.loaded();
    Steps.Pause started = steps.pauseAt(ProtocolStep.WRITE_STARTED);
    CompletableFuture<Long> write = Steps.background(() -> addColumn(100));
    started.arrival();
    String plan = table.schedule("a");
    steps.at(ProtocolStep.PLAN_WAITING, instant -> started.resume());

    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);

    assertHasColumn(Steps.result(write));
  }

  @Test
  void planKeepsAColumnThatTheLastRequestedWriteLacks() {
    table.loaded();
    steps.meanwhile(ProtocolStep.WRITE_STARTED, () -> table.upsert(100));
    long id = addColumn(0);

    assertKind(table.run(table.schedule("a")), PlanOutcome.Kind.GAVE_WAY);
    addColumn(101);

    assertHasColumn(id, 101);
    assertKind(table.run(table.schedule("a")), PlanOutcome.Kind.COMMITTED);
  }

  @Test
  void jobUsesColumnsThatWereAddedAfterItStarted() {
    GuardedTable job =
        table.loaded().guarded(Map.of("hoodie.datasource.write.row.writer.enable", "false"));
    long id = addColumn(0);

    assertKind(new PlanRunner(job).run(table.schedule("a")), PlanOutcome.Kind.COMMITTED);

    assertHasColumn(id);
  }

  @ParameterizedTest
  @ValueSource(strings = {"before the plan", "before it runs", "while it runs"})
  @Assumes(
      by = "StoredSettings",
      that =
          "Readers find a file's columns by the schema with column ids at the instant in the file's name.")
  void renamedColumnKeepsItsValues(String when) {
    table.with("hoodie.metadata.enable", "true").loaded();
    SparkSession session = evolvingSession();
    Supplier<Object> rename = () -> session.sql("ALTER TABLE evolving RENAME COLUMN val TO text");
    if (when.equals("before the plan")) {
      rename.get();
    }
    String plan = table.schedule("a");
    if (when.equals("before it runs")) {
      rename.get();
    } else if (when.equals("while it runs")) {
      steps.meanwhile(ProtocolStep.PLAN_REWRITTEN, rename);
    }

    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);

    assertThat(session.sql("SELECT id, part, text, ts FROM evolving").collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
  }

  /** Hudi's row writer reads by the newest schema. A sort by columns reads by the files' own. */
  @ParameterizedTest
  @CsvSource({"0, GAVE_WAY", "64000000, COMMITTED"})
  void planGivesWayToARenameThatItsReaderMayHaveSeen(String columnSortBytes, PlanOutcome.Kind end) {
    table.with(Options.COLUMN_SORT_BYTES.key(), columnSortBytes).loaded();
    SparkSession session = evolvingSession();
    String plan = table.schedule("a");
    steps.meanwhile(
        ProtocolStep.PLAN_CLAIMED,
        () -> session.sql("ALTER TABLE evolving RENAME COLUMN val TO text"));

    assertKind(table.run(plan), end);

    assertThat(session.sql("SELECT id, part, text, ts FROM evolving").collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
  }

  @Test
  void compactionAfterAPlanKeepsARenamedColumn() {
    table.with(TestTable.TYPE, MOR).with("hoodie.metadata.enable", "true").loaded().upsert(100);
    SparkSession session = evolvingSession();
    session.conf().set("hoodie.compact.inline.max.delta.commits", "1");
    session.sql("ALTER TABLE evolving RENAME COLUMN val TO text");
    assertKind(table.run(table.schedule("a")), PlanOutcome.Kind.COMMITTED);

    assertThat(session.sql("CALL run_compaction(op => 'run', table => 'evolving')").count())
        .isOne();

    assertThat(session.sql("SELECT id, part, text, ts FROM evolving").collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
  }

  @Test
  void planGivesWayToAnOlderRenameThatCommitsAfterItsRewrite() {
    table.loaded();
    SparkSession session = evolvingSession();
    Steps.Pause renaming = steps.pauseAtCreate(".*inflight.*");
    CompletableFuture<Dataset<Row>> rename =
        Steps.background(() -> session.sql("ALTER TABLE evolving RENAME COLUMN val TO text"));
    renaming.arrival();
    String plan = table.schedule("a");
    steps.at(ProtocolStep.PLAN_WAITING, instant -> renaming.resume());

    assertKind(table.run(plan), PlanOutcome.Kind.GAVE_WAY);

    Steps.result(rename);
    assertThat(session.sql("SELECT id, part, text, ts FROM evolving").collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
  }

  /** A session with schema on read, whose catalog knows the table as {@code evolving}. */
  private SparkSession evolvingSession() {
    SparkSession session = spark.newSession();
    TestTable.SMALL.keySet().forEach(key -> session.conf().set(key, table.options().get(key)));
    session.conf().set("hoodie.schema.on.read.enable", "true");
    session.conf().set("hoodie.datasource.write.schema.allow.auto.evolution.column.drop", "true");
    session.conf().set(TestTable.STRATEGY_OPTION, ClassNames.STRATEGY);
    session.sql("DROP TABLE IF EXISTS evolving");
    session.sql("CREATE TABLE evolving USING hudi LOCATION '" + table.path() + "'");
    return session;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void columnIsWidenedInALogFileUnderARecordIndex(boolean streaming) throws Exception {
    table.with(TestTable.TYPE, MOR).with("hoodie.metadata.enable", "true");
    table
        .with("hoodie.metadata.record.index.enable", "true")
        .with("hoodie.metadata.record.index.min.filegroup.count", "1");
    table.with("hoodie.table.ordering.fields", "val");
    table
        .frame(table.rows(0))
        .withColumn("ts", functions.expr("int(ts)"))
        .write()
        .format("hudi")
        .options(table.options())
        .mode(SaveMode.Append)
        .save(table.path());

    if (streaming) {
      new Feed(folder, table).add(0).drain();
    } else {
      table.upsert(0);
    }

    table.assertSound();
  }

  private long addColumn(long id) {
    List<Row> rows = table.rows(id);
    table
        .frame(rows)
        .withColumn("extra", functions.expr("nullif('kept', val)"))
        .write()
        .format("hudi")
        .options(table.options())
        .mode(SaveMode.Append)
        .save(table.path());
    table.expect(rows);
    return id;
  }

  private void assertHasColumn(long... ids) {
    assertThat(
            spark
                .read()
                .format("hudi")
                .load(table.path())
                .where("extra = 'kept'")
                .select("id")
                .collectAsList())
        .containsExactlyInAnyOrderElementsOf(
            LongStream.of(ids).mapToObj(RowFactory::create).toList());
    table.assertSound();
  }
}
