package io.giveway.spark.internal.commands;

import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hudi.HoodieCLIUtils;
import org.apache.hudi.SparkAdapterSupport$;
import org.apache.hudi.common.config.DFSPropertiesConfiguration;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HoodieCatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.hudi.HoodieSqlCommonUtils;
import org.apache.spark.sql.hudi.command.AlterHoodieTableAddColumnsCommand;
import org.apache.spark.sql.hudi.command.AlterHoodieTableChangeColumnCommand;
import org.apache.spark.sql.hudi.command.AlterHoodieTableDropPartitionCommand;
import org.apache.spark.sql.hudi.command.AlterTableCommand;
import org.apache.spark.sql.hudi.command.CallProcedureHoodieCommand;
import org.apache.spark.sql.hudi.command.CompactionHoodiePathCommand;
import org.apache.spark.sql.hudi.command.CompactionHoodieTableCommand;
import org.apache.spark.sql.hudi.command.CreateHoodieTableAsSelectCommand;
import org.apache.spark.sql.hudi.command.CreateIndexCommand;
import org.apache.spark.sql.hudi.command.DeleteHoodieTableCommand;
import org.apache.spark.sql.hudi.command.DropIndexCommand;
import org.apache.spark.sql.hudi.command.InsertIntoHoodieTableCommand;
import org.apache.spark.sql.hudi.command.MergeIntoHoodieTableCommand;
import org.apache.spark.sql.hudi.command.TruncateHoodieTableCommand;
import org.apache.spark.sql.hudi.command.UpdateHoodieTableCommand;

/**
 * The table that one of Hudi's commands changes.
 *
 * @param table the table's catalog entry; empty if the command names a path
 */
record CommandTarget(String path, Optional<CatalogTable> table, Effect effect) {
  enum Effect {
    /** Writes rows, after which clustering may be due. */
    WRITES,
    /** May delete the table's folder. */
    WIPES,
    /** Undoes commits, whose rows a running plan would bring back. */
    UNDOES,
    /** Commits something other than rows, and needs the lock. */
    MAINTAINS,
    /** Changes the table, and takes no lock whatever its options say. */
    IGNORES_LOCK,
    /** Takes no lock either, and changes something that a pending plan relies on. */
    INVALIDATES_PLANS
  }

  /** Returns empty unless the logical plan is a Hudi command that changes a table. */
  static Optional<CommandTarget> of(SparkSession spark, LogicalPlan plan) {
    if (plan instanceof InsertIntoHoodieTableCommand insert) {
      return resolve(insert.logicalRelation())
          .map(table -> of(spark, table, effectOf(spark, insert, table)));
    } else if (plan instanceof UpdateHoodieTableCommand update) {
      return resolve(update.ut().table()).map(table -> of(spark, table, Effect.WRITES));
    } else if (plan instanceof DeleteHoodieTableCommand delete) {
      return Optional.of(of(spark, delete.catalogTable().table(), Effect.WRITES));
    } else if (plan instanceof MergeIntoHoodieTableCommand merge) {
      return resolve(merge.mergeInto().targetTable()).map(table -> of(spark, table, Effect.WRITES));
    } else if (plan instanceof CreateHoodieTableAsSelectCommand create) {
      return Optional.of(of(spark, create.table(), Effect.WRITES));
    } else if (plan instanceof TruncateHoodieTableCommand truncate) {
      return ofName(
          spark,
          truncate.tableIdentifier(),
          truncate.partitionSpec().isEmpty() ? Effect.WIPES : Effect.MAINTAINS);
    } else if (plan instanceof AlterHoodieTableDropPartitionCommand drop) {
      return ofName(spark, drop.tableIdentifier(), Effect.MAINTAINS);
    } else if (plan instanceof AlterHoodieTableAddColumnsCommand alter) {
      return ofName(spark, alter.tableId(), Effect.MAINTAINS);
    } else if (plan instanceof AlterHoodieTableChangeColumnCommand alter) {
      return ofName(spark, alter.tableIdentifier(), Effect.MAINTAINS);
    } else if (plan instanceof AlterTableCommand alter) {
      return Optional.of(of(spark, alter.table(), Effect.MAINTAINS));
    } else if (plan instanceof CreateIndexCommand create) {
      return Optional.of(of(spark, create.table(), Effect.MAINTAINS));
    } else if (plan instanceof DropIndexCommand drop) {
      return Optional.of(of(spark, drop.table(), Effect.MAINTAINS));
    } else if (plan instanceof CompactionHoodieTableCommand compact) {
      return Optional.of(of(spark, compact.table(), Effect.MAINTAINS));
    } else if (plan instanceof CompactionHoodiePathCommand compact) {
      return Optional.of(new CommandTarget(compact.path(), Optional.empty(), Effect.MAINTAINS));
    } else if (plan instanceof CallProcedureHoodieCommand call) {
      ProcedureCall procedure = new ProcedureCall(call);
      return procedure.effect().flatMap(effect -> ofCall(spark, procedure, effect));
    }
    return Optional.empty();
  }

  private static Optional<CommandTarget> ofCall(
      SparkSession spark, ProcedureCall call, Effect effect) {
    return call.argument("table")
        .map(name -> of(spark, HoodieCLIUtils.getHoodieCatalogTable(spark, name).table(), effect))
        .or(
            () ->
                call.argument("path")
                    .map(path -> new CommandTarget(path, Optional.empty(), effect)));
  }

  /** Only a bulk insert that overwrites the whole table deletes the table's folder. */
  private static Effect effectOf(
      SparkSession spark, InsertIntoHoodieTableCommand insert, CatalogTable table) {
    // To deduce the mode, Hudi parses each partition folder's name, which ANSI casts can reject.
    Supplier<SaveMode> mode =
        () ->
            InsertIntoHoodieTableCommand.deduceOverwriteConfig(
                    spark,
                    new HoodieCatalogTable(spark, table),
                    insert.partitionSpec(),
                    ScalaCollections.immutable(Map.of()))
                ._1();
    if (!insert.overwrite() || Catalyst.withLenientCasts(mode) != SaveMode.Overwrite) {
      return Effect.WRITES;
    }
    Settings settings =
        Settings.of(DFSPropertiesConfiguration.getGlobalProps())
            .with(Sessions.options(spark, Optional.of(table)));
    return StatementCheck.insertsInBulk(settings) ? Effect.WIPES : Effect.WRITES;
  }

  private static Optional<CatalogTable> resolve(LogicalPlan target) {
    return ScalaCollections.optional(
        SparkAdapterSupport$.MODULE$.sparkAdapter().resolveHoodieTable(target));
  }

  private static Optional<CommandTarget> ofName(
      SparkSession spark, TableIdentifier name, Effect effect) {
    return Optional.of(of(spark, HoodieCatalogTable.apply(spark, name).table(), effect));
  }

  private static CommandTarget of(SparkSession spark, CatalogTable table, Effect effect) {
    return new CommandTarget(
        HoodieSqlCommonUtils.getTableLocation(table, spark), Optional.of(table), effect);
  }
}
