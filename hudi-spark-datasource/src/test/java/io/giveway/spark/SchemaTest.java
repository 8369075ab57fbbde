package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.Step;
import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.plan.PlanRunner;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.clustering.internal.table.Outcome;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;

/** Clustering keeps every column, however the schema changes around it. */
class SchemaTest extends TableTestBase {
  @Test
  void planDoesNotUndoAColumnThatAnOlderWriteAdded() {
    table.loaded();
    Steps.Pause started = steps.pauseAt(Step.WRITE_STARTED);
    CompletableFuture<Long> write = Steps.background(() -> addColumn(100));
    started.arrival();
    String plan = table.schedule("a");
    steps.at(Step.PLAN_WAITING, instant -> started.resume());

    assertKind(table.run(plan), Outcome.Kind.COMMITTED);

    assertHasColumn(Steps.result(write));
  }

  @Test
  void jobUsesColumnsThatWereAddedAfterItStarted() {
    GuardedTable job =
        table.loaded().guarded(Map.of("hoodie.datasource.write.row.writer.enable", "false"));
    long id = addColumn(0);

    assertKind(new PlanRunner(job).run(table.schedule("a")), Outcome.Kind.COMMITTED);

    assertHasColumn(id);
  }

  @Test
  void renamedColumnKeepsItsValues() {
    table.loaded();
    SparkSession session = spark.newSession();
    TestTable.SMALL.forEach(session.conf()::set);
    session.conf().set("hoodie.schema.on.read.enable", "true");
    session.conf().set("hoodie.datasource.write.schema.allow.auto.evolution.column.drop", "true");
    session.conf().set(TestTable.SWITCH, ClassNames.STRATEGY);
    session.sql("CREATE TABLE renamed USING hudi LOCATION '" + table.path() + "'");
    session.sql("ALTER TABLE renamed RENAME COLUMN val TO text");

    assertKind(table.run(table.schedule("a")), Outcome.Kind.COMMITTED);

    assertThat(session.sql("SELECT id, part, text, ts FROM renamed").collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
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

  private void assertHasColumn(long id) {
    assertThat(
            spark
                .read()
                .format("hudi")
                .load(table.path())
                .where("extra = 'kept'")
                .select("id")
                .collectAsList())
        .containsExactly(RowFactory.create(id));
    table.assertSound();
  }
}
