package io.giveway.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.GivewayException;
import io.giveway.differential.Configuration.Mode;
import io.giveway.differential.Operation.Way;
import io.giveway.testing.Leftovers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hudi.client.transaction.lock.InProcessLockProvider;
import org.apache.spark.sql.SparkSession;

/** Applies a history to one table, and questions the table after each step. */
final class Replay implements AutoCloseable {
  private final History history;
  private final Configuration configuration;
  private final Table table;
  private final Interleaver interleaver;
  private final TableServices services;
  private final Questions questions;
  private String savepoint = "";
  private volatile int position;

  Replay(History history, Table.Side side, Path folder) {
    this.history = history;
    this.configuration = history.configuration();
    this.table = new Table(side, configuration, folder);
    this.interleaver = new Interleaver(table.path(), table.spark());
    this.services = new TableServices(table, interleaver);
    this.questions = new Questions(table, history, services::isLogCompaction);
  }

  /** Returns what has been exercised. */
  Map<String, Long> run() {
    for (History.Step step : history.steps()) {
      position = step.after().step();
      SparkSession.setActiveSession(table.spark());
      take(step);
      questions.stepEnded(step);
      if (table.isGiveway() && configuration.mode() == Mode.FREE_RUNNING) {
        table.stopStream(); // Its cleaner would take files from under the question.
      }
      if (!(step.operation() instanceof Operation.Serve serve) || changesFiles(serve.service())) {
        questions.snapshot();
      }
      if (step.thorough()) {
        questions.others();
      }
    }
    position = history.steps().size();
    return finish();
  }

  /** After a step has failed: whether the rows are still those of the step before. */
  boolean isUnchanged() {
    return position > 0 && questions.holds(history.steps().get(position - 1).after());
  }

  List<Difference> differences() {
    return questions.differences();
  }

  int position() {
    return position;
  }

  @Override
  public void close() {
    interleaver.close();
    services.close();
    table.close();
  }

  private Map<String, Long> finish() {
    SparkSession.setActiveSession(table.spark());
    quiesce();
    if (table.isGiveway()
        && configuration.clusters()
        && configuration.strategy() == Configuration.Strategy.CATCH_UP) {
      services.run(
          Service.RUN_PLANS, List.of()); // Takes up the sorted files that a round has kept.
    }
    if (table.isGiveway()) {
      questions.snapshot();
    }
    questions.others();
    if (configuration.mergeOnRead()) {
      SparkSession.setActiveSession(table.spark());
      services.compactEverything();
    }
    questions.readOptimized();
    assertThat(table.metaClient().getTableConfig().getTableVersion().versionCode())
        .as("table version")
        .isEqualTo(configuration.version());
    assertThat(table.metaClient().getTableConfig().isMetadataTableAvailable())
        .as("the metadata table is on")
        .isTrue();
    Map<String, Long> exercised = new TreeMap<>();
    if (table.isGiveway()) {
      assertThat(Leftovers.in(table.path(), table.spark().sparkContext().hadoopConfiguration()))
          .as("leftovers")
          .isEmpty();
      assertThat(configuration.path().ran(table::metric))
          .as("path %s ran", configuration.path())
          .isTrue();
      assertThat(table.metric("plansFailed")).as("plans that failed").isZero();
      exercised.put("plans", services.plansCommitted() + table.metric("plansCommitted"));
      Stream.of("filesSpliced", "warmBatches")
          .forEach(metric -> exercised.put(metric, table.metric(metric)));
      exercised.putAll(interleaver.met());
      questions.asked().forEach(question -> exercised.put(question, 1L));
    }
    return exercised;
  }

  private void take(History.Step step) {
    Operation operation = step.operation();
    if (operation instanceof Operation.Alter alter) {
      alter("ALTER TABLE $t " + alter.change().sql());
    }
    table.use(step.after().columns());
    if (operation instanceof Operation.Write write) {
      write(step, write);
    } else if (operation instanceof Operation.Batches run) {
      stream(step, run.batches());
    } else if (operation instanceof Operation.DropPartition drop) {
      services.finishCompactions(); // Hudi refuses a drop beside one.
      interleaver.at("WRITE_EVICTING", 1, services::resumePlan);
      interrupted(
          step,
          () ->
              table.sql("ALTER TABLE $t DROP PARTITION (part = '%s')".formatted(drop.partition())));
    } else if (operation instanceof Operation.Serve serve) {
      if (table.isGiveway() || serve.service().isForStockToo()) {
        services.run(serve.service(), List.of());
      }
    } else if (operation instanceof Operation.RollBack undo) {
      rollBack(undo);
    } else if (operation instanceof Operation.Savepoint) {
      services.finishAll();
      savepoint = latestCommit();
      assertThat(call("create_savepoint", "commit_time", savepoint)).as("savepoint").isTrue();
    } else if (operation instanceof Operation.Restore) {
      restore();
    } else if (operation instanceof Operation.CreateIndex) {
      createIndex();
    } else if (operation instanceof Operation.DropIndex && keepsIndex()) {
      changeIndex("DROP INDEX by_w ON $t");
    }
  }

  /**
   * Giveway refuses a rename that a pending compaction would not follow. The user does as it says.
   */
  private void alter(String statement) {
    try {
      table.sql(statement);
    } catch (GivewayException refused) {
      assertThat(refused).hasMessageContaining("concurrently with compaction");
      services.finishCompactions();
      table.sql(statement);
    }
  }

  private void write(History.Step step, Operation.Write write) {
    if (write.way() == Way.STREAM) {
      stream(step, List.of(write.rows()));
    } else if (write.way() == Way.STOCK_SINK && table.isGiveway()) {
      quiesce();
      table.feed(write.rows());
      table.drainThroughStockSink();
    } else {
      interrupted(step, () -> table.write(write.way(), write.rows()));
    }
  }

  /** Hudi's own sink ends the JVM when it fails, so the stock table gets batch writes. */
  private void stream(History.Step step, List<List<Item>> batches) {
    if (table.isGiveway()) {
      arm(step);
      batches.forEach(table::feed);
      table.drain();
      interleaver.settle();
    } else {
      interrupted(step, () -> batches.forEach(batch -> table.write(Way.UPSERT, batch)));
    }
  }

  /** A user runs a write again if it has lost to a compaction, or its heartbeat has run out. */
  private void interrupted(History.Step step, Runnable write) {
    arm(step);
    try {
      write.run();
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      if (!table.isGiveway()
          || step.interruptions().stream().noneMatch(one -> one.service().mayFailWrites())) {
        throw e;
      }
      interleaver.settle();
      if (!questions.holds(step.after())) {
        SparkSession.setActiveSession(table.spark());
        services.finishCompactions();
        write.run();
      }
    }
    interleaver.settle();
  }

  private void arm(History.Step step) {
    for (History.Interruption one : step.interruptions()) {
      if (table.isGiveway()) {
        interleaver.at(one.event(), one.nth(), () -> services.run(one.service(), one.rows()));
      } else if (one.service().isForStockToo()) {
        interleaver.afterWrite(() -> services.run(one.service(), one.rows()));
      }
    }
  }

  private void rollBack(Operation.RollBack undo) {
    quiesce();
    table.write(Way.INSERT, undo.rows());
    String instant = latestCommit();
    if (configuration.version() < 8) {
      // Hudi's procedure looks for the timeline where version 8 has it.
      services.rollBack(instant);
      return;
    }
    boolean clustered = undo.clustered() && table.isGiveway();
    if (clustered) {
      services.run(Service.RUN_PLANS, List.of());
    }
    try {
      assertThat(call("rollback_to_instant", "instant_time", instant)).as("rollback").isTrue();
    } catch (GivewayException refused) {
      assertThat(clustered).as("a plan has followed the commit, as in: %s", refused).isTrue();
      table.write(Way.DELETE, undo.rows());
    }
  }

  private void createIndex() {
    if (configuration.index() == Configuration.Index.RECORD_INDEX) {
      changeIndex("CREATE INDEX by_w ON $t (w)");
    } else {
      changeIndex("CREATE INDEX by_w ON $t USING column_stats(w) OPTIONS (expr = 'lower')");
    }
    if (!keepsIndex()) {
      changeIndex("DROP INDEX by_w ON $t");
    }
  }

  /** With statistics, an index needs Hudi's timeline server, which cannot be kept to loopback. */
  private boolean keepsIndex() {
    return configuration.index() == Configuration.Index.RECORD_INDEX
        && !configuration.has(Configuration.Feature.COLUMN_STATISTICS);
  }

  private void changeIndex(String statement) {
    if (configuration.has(Configuration.Feature.SCHEMA_ON_READ)) {
      return; // Spark cannot analyse the statement for such a table.
    }
    services.finishAll();
    if (table.isGiveway()) {
      table.sql(statement);
    } else {
      table.sql(statement, "hoodie.write.lock.provider", InProcessLockProvider.class.getName());
    }
  }

  private void restore() {
    quiesce();
    assertThat(call("rollback_to_savepoint", "instant_time", savepoint)).as("restore").isTrue();
    assertThat(call("delete_savepoint", "instant_time", savepoint))
        .as("savepoint's removal")
        .isTrue();
    table.newCheckpoint();
  }

  private boolean call(String procedure, String argument, String instant) {
    return table
        .sql("CALL %s(table => '$t', %s => '%s')".formatted(procedure, argument, instant))
        .get(0)
        .getBoolean(0);
  }

  private String latestCommit() {
    return table
        .metaClient()
        .getCommitsTimeline()
        .filterCompletedInstants()
        .lastInstant()
        .get()
        .requestedTime();
  }

  private void quiesce() {
    table.stopStream();
    services.finishAll();
  }

  private boolean changesFiles(Service service) {
    return !service.name().startsWith("SCHEDULE") && (table.isGiveway() || service.isForStockToo());
  }
}
