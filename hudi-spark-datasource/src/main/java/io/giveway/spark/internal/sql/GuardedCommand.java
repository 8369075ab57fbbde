package io.giveway.spark.internal.sql;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Scala;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plan.Rounds;
import io.giveway.clustering.internal.write.GuardedWrite;
import io.giveway.clustering.internal.write.WriteAttempt;
import io.giveway.spark.internal.session.FreshScans;
import io.giveway.spark.internal.session.Sessions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.hudi.command.AlterTableCommand;
import org.apache.spark.sql.hudi.command.CallProcedureHoodieCommand;
import org.apache.spark.sql.hudi.command.DeleteHoodieTableCommand;
import org.apache.spark.sql.hudi.command.MergeIntoHoodieTableCommand;
import org.apache.spark.sql.hudi.command.procedures.ProcedureBuilder;
import org.apache.spark.sql.hudi.command.procedures.RunClusteringProcedure;
import org.apache.spark.sql.hudi.command.procedures.RunTTLProcedure;
import scala.collection.Seq;

/**
 * One of Hudi's commands under the protocol. Each attempt plans and runs the whole command, its
 * scan included, in a copy of the session: that is where Hudi looks for a command's options.
 */
public final class GuardedCommand extends LeafCommand {
  private final LogicalPlan command;
  private final Target target;
  private final TableSetup setup;

  private GuardedCommand(LogicalPlan command, Target target, TableSetup setup) {
    this.command = command;
    this.target = target;
    this.setup = setup;
  }

  /** Empty unless the plan is a command of Hudi's that uses Giveway and is not yet guarded. */
  public static Optional<LogicalPlan> replace(SparkSession spark, LogicalPlan plan) {
    if (spark.sessionState().conf().contains(WriteAttempt.OPTION)) {
      return Optional.empty();
    }
    return Target.of(spark, plan)
        .flatMap(
            target -> {
              Map<String, String> options = Sessions.options(spark, target.table());
              if (plan instanceof CallProcedureHoodieCommand call) {
                options.putAll(new Arguments(call).options());
              }
              return TableSetup.ofWrite(target.path(), Sessions.hadoop(spark), options, Map.of())
                  .map(setup -> new GuardedCommand(plan, target, setup));
            });
  }

  @Override
  public Seq<Attribute> output() {
    return command.output();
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
    HoodieEngineContext context = Sessions.context(spark);
    GuardedWrite write = new GuardedWrite(context, setup);
    Function<WriteAttempt, List<Row>> body = attempt -> attempt(spark, attempt);
    List<Row> rows;
    if (command instanceof CallProcedureHoodieCommand call
        && call.procedure() instanceof RunClusteringProcedure) {
      rows = new RunClustering(spark, call, setup).run();
    } else {
      rows =
          (target.effect() == Target.Effect.WIPES ? write.runWiping(body) : write.run(body))
              .orElse(List.of());
    }
    if (target.effect() == Target.Effect.WRITES) {
      Rounds.afterBatchWrite(context, setup);
    }
    target
        .table()
        .ifPresent(table -> spark.catalog().refreshTable(table.identifier().quotedString()));
    return Scala.seq(rows);
  }

  private List<Row> attempt(SparkSession spark, WriteAttempt attempt) {
    SparkSession copy = spark.cloneSession();
    attempt.options().forEach(copy.conf()::set);
    if (command instanceof AlterTableCommand) {
      // It gives Hudi no starting point, so any change of the schema would look like a rival's.
      copy.conf().set(HoodieWriteConfig.ENABLE_SCHEMA_CONFLICT_RESOLUTION.key(), "false");
    }
    return copy.withActive(() -> Dataset.ofRows(copy, renewed(copy, attempt)).collectAsList());
  }

  /** The command on the table as it is now, and without what it has kept from its first session. */
  private LogicalPlan renewed(SparkSession spark, WriteAttempt attempt) {
    if (command instanceof CallProcedureHoodieCommand call) {
      return call.copy(((ProcedureBuilder) call.procedure()).build(), call.args());
    }
    if (command instanceof MergeIntoHoodieTableCommand merge) {
      return merge.copy((MergeIntoTable) FreshScans.of(spark, setup.path(), merge.mergeInto()));
    }
    LogicalPlan fresh = FreshScans.of(spark, setup.path(), command);
    return fresh instanceof DeleteHoodieTableCommand delete
        ? delete.copy(
            delete.catalogTable(), delete.query(), Scala.plus(delete.config(), attempt.options()))
        : fresh;
  }
}
