package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.guard.GuardedWrite;
import io.giveway.clustering.internal.guard.WriteAttempt;
import io.giveway.clustering.internal.protocol.Reaper;
import io.giveway.clustering.internal.strategy.RoundRunner;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.FreshScans;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.shim.SparkLine;
import io.giveway.table.internal.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.hudi.command.AlterTableCommand;
import org.apache.spark.sql.hudi.command.CallProcedureHoodieCommand;
import org.apache.spark.sql.hudi.command.CreateIndexCommand;
import org.apache.spark.sql.hudi.command.DeleteHoodieTableCommand;
import org.apache.spark.sql.hudi.command.MergeIntoHoodieTableCommand;
import org.apache.spark.sql.hudi.command.UpdateHoodieTableCommand;
import org.apache.spark.sql.hudi.command.procedures.CreateSavepointProcedure;
import org.apache.spark.sql.hudi.command.procedures.ProcedureBuilder;
import org.apache.spark.sql.hudi.command.procedures.RollbackToInstantTimeProcedure;
import org.apache.spark.sql.hudi.command.procedures.RunClusteringProcedure;
import org.apache.spark.sql.hudi.command.procedures.RunTTLProcedure;
import scala.collection.immutable.Seq;

/**
 * Runs a Hudi command under the protocol. Each attempt plans and runs the whole command, including
 * its scan, in a copy of the session, because Hudi reads a command's options from the session.
 */
public final class GuardedCommand extends LeafCommand {
  private final LogicalPlan command;
  private final CommandTarget target;
  private final TableSetup setup;

  private GuardedCommand(LogicalPlan command, CommandTarget target, TableSetup setup) {
    this.command = command;
    this.target = target;
    this.setup = setup;
  }

  /** Wraps a Hudi command that uses Giveway. Returns empty for other or already guarded plans. */
  public static Optional<LogicalPlan> replace(SparkSession spark, LogicalPlan plan) {
    if (spark.sessionState().conf().contains(WriteAttempt.OPTION)) {
      return Optional.empty();
    }
    return CommandTarget.of(spark, plan)
        .flatMap(
            target -> {
              Map<String, String> options = Sessions.options(spark, target.table());
              if (plan instanceof CallProcedureHoodieCommand call) {
                options.putAll(new ProcedureCall(call).options());
              }
              Configuration hadoop = Sessions.hadoop(spark);
              return (isRunClustering(plan)
                      ? TableSetup.ofClustering(target.path(), hadoop, options)
                      : TableSetup.ofWrite(target.path(), hadoop, options, Map.of()))
                  .map(setup -> new GuardedCommand(plan, target, setup));
            });
  }

  private static boolean isRunClustering(LogicalPlan plan) {
    return plan instanceof CallProcedureHoodieCommand call
        && call.procedure() instanceof RunClusteringProcedure;
  }

  @Override
  public Seq<Attribute> output() {
    return command.output().toList();
  }

  @Override
  public String argString(int maxFields) {
    return command.nodeName() + ", " + setup.path();
  }

  @Override
  public Seq<Row> run(SparkSession spark) {
    if (command instanceof CallProcedureHoodieCommand call
        && call.procedure() instanceof RunTTLProcedure) {
      throw new GivewayException(
          "CALL run_ttl commits twice, which fails on a table with a lock. Drop old partitions with ALTER TABLE ... DROP PARTITION.");
    }
    HoodieEngineContext context = Sessions.context(spark, setup.path());
    List<Row> rows =
        isRunClustering(command)
            ? new RunClustering(
                    spark, new ProcedureCall((CallProcedureHoodieCommand) command), setup)
                .run()
            : guarded(spark, context).orElse(List.of());
    if (command instanceof CallProcedureHoodieCommand call
        && call.procedure() instanceof CreateSavepointProcedure
        && rows.stream().anyMatch(result -> result.getBoolean(0))) {
      completeSavepoint(GuardedTable.open(context, setup), new ProcedureCall(call));
    }
    if (target.effect() == CommandTarget.Effect.WRITES) {
      RoundRunner.afterBatchWrite(context, setup);
    }
    target
        .table()
        .ifPresent(table -> spark.catalog().refreshTable(table.identifier().quotedString()));
    return ScalaCollections.seq(rows);
  }

  private Optional<List<Row>> guarded(SparkSession spark, HoodieEngineContext context) {
    GuardedWrite write =
        new GuardedWrite(context, new StatementCheck(spark, setup).run(command, target));
    Function<WriteAttempt, List<Row>> body = attempt -> attempt(spark, attempt);
    if (command instanceof CreateIndexCommand) {
      // Leftovers that the reaper removes would mislead Hudi's indexer.
      new Reaper(GuardedTable.open(context, setup)).reap();
    }
    return switch (target.effect()) {
      case WRITES, MAINTAINS -> write.run(body);
      case WIPES -> write.runWiping(body);
      case UNDOES -> undo(GuardedTable.open(context, setup), body);
      case IGNORES_LOCK, INVALIDATES_PLANS ->
          write.run(
              attempt -> underLock(GuardedTable.open(context, setup), () -> body.apply(attempt)));
    };
  }

  /** Removes all plans, then runs a restore or rollback. No plan is scheduled until it ends. */
  private Optional<List<Row>> undo(GuardedTable table, Function<WriteAttempt, List<Row>> body) {
    CallProcedureHoodieCommand call = (CallProcedureHoodieCommand) command;
    String instant = new ProcedureCall(call).argument("instant_time").orElse("");
    Timeline now = table.timeline();
    Function<Map<String, String>, GuardedWrite> write =
        options -> new GuardedWrite(table.context(), setup.overriding(options));
    if (!(call.procedure() instanceof RollbackToInstantTimeProcedure)) {
      Optional<String> savepoint = savepoint(now, instant).map(HoodieInstant::requestedTime);
      if (savepoint.isEmpty()) {
        throw new GivewayException(
            "The table was not restored, because it has no savepoint%s. Call create_savepoint first."
                .formatted(instant.isEmpty() ? "" : " at " + instant));
      }
      new RestorePoint(table, now, savepoint.get()).checkRestore();
      return write.apply(new MetadataUndoLimit(now).forRestore(savepoint.get())).runWiping(body);
    }
    if (!now.isCompleted(instant)) {
      return write.apply(Map.of()).run(body); // No plan holds rows that were never committed.
    }
    RollbackOrder order = new RollbackOrder(instant);
    order.requireLatest(now); // Checked first, so that a refusal removes no plan.
    new RestorePoint(table, now, instant).checkRollback();
    return write
        .apply(new MetadataUndoLimit(now).forRollback(instant))
        .runWiping(
            attempt -> {
              order.requireStillLatest(table.timeline());
              return body.apply(attempt);
            });
  }

  /** Returns the savepoint at the commit, or the latest one if no commit is named. */
  private static Optional<HoodieInstant> savepoint(Timeline now, String commit) {
    return now.savepoints()
        .filter(savepoint -> commit.isEmpty() || savepoint.requestedTime().equals(commit))
        .lastInstant()
        .toJavaOptional();
  }

  private void completeSavepoint(GuardedTable table, ProcedureCall call) {
    Timeline now = table.timeline();
    HoodieInstant created = savepoint(now, call.argument("commit_time").orElse("")).orElseThrow();
    try {
      new RestorePoint(table, now, created.requestedTime()).completeSavepoint(created);
    } finally {
      new Reaper(table).reap(); // Creates the savepoint's hold, or deletes it after a refusal.
    }
  }

  private List<Row> underLock(GuardedTable table, Supplier<List<Row>> body) {
    return table.locked(
        now -> {
          if (target.effect() == CommandTarget.Effect.INVALIDATES_PLANS && !now.plans().isEmpty()) {
            throw new GivewayException(
                "This procedure cannot run while clustering plan %1$s of %2$s is pending. Let the plan end, or remove it with HoodieClusteringJob --mode purge_pending_instant --instant-time %1$s."
                    .formatted(now.plans().get(0).id(), setup.path()));
          }
          return body.get();
        });
  }

  private List<Row> attempt(SparkSession spark, WriteAttempt attempt) {
    SparkSession copy = SparkLine.copy(spark);
    attempt.options().forEach(copy.conf()::set);
    if (command instanceof AlterTableCommand) {
      // ALTER TABLE gives Hudi no starting point, so any schema change would look like a conflict.
      copy.conf().set(HoodieWriteConfig.ENABLE_SCHEMA_CONFLICT_RESOLUTION.key(), "false");
    }
    if (scansTarget()) {
      attempt.scans(GuardedTable.open(Sessions.context(spark, setup.path()), setup).timeline());
    }
    StatementCheck check = new StatementCheck(copy, setup);
    return copy.withActive(
        () -> SparkLine.frame(copy, check.withKeyCheck(refreshed(copy, attempt))).collectAsList());
  }

  private boolean scansTarget() {
    return command instanceof MergeIntoHoodieTableCommand merge
        ? new MergeClauses(merge.mergeInto(), setup.settings()).scansTarget()
        : command instanceof UpdateHoodieTableCommand
            || command instanceof DeleteHoodieTableCommand;
  }

  /** Returns the command with fresh scans of the table, and no state from its original session. */
  private LogicalPlan refreshed(SparkSession spark, WriteAttempt attempt) {
    if (command instanceof CallProcedureHoodieCommand call) {
      return call.copy(((ProcedureBuilder) call.procedure()).build(), call.args());
    }
    if (command instanceof MergeIntoHoodieTableCommand merge) {
      MergeIntoTable fresh = (MergeIntoTable) FreshScans.of(spark, setup.path(), merge.mergeInto());
      return merge.copy(new MergeClauses(fresh, setup.settings()).rewritten(spark));
    }
    LogicalPlan fresh = FreshScans.of(spark, setup.path(), command);
    return fresh instanceof DeleteHoodieTableCommand delete
        ? delete.copy(
            delete.catalogTable(),
            delete.query(),
            ScalaCollections.plus(delete.config(), attempt.options()))
        : fresh;
  }
}
