package io.giveway.spark.internal.commands;

import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.support.CompositeKey;
import io.giveway.spark.internal.support.KeyColumns;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.shim.SparkLine;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.hudi.command.CreateHoodieTableAsSelectCommand;
import org.apache.spark.sql.hudi.command.InsertIntoHoodieTableCommand;
import org.apache.spark.sql.hudi.command.MergeIntoHoodieTableCommand;
import org.apache.spark.sql.types.StructType;

/** Has a statement check the values of a {@link CompositeKey} in the rows that it brings. */
record StatementKeys(SparkSession spark, TableSetup setup) {
  LogicalPlan checked(LogicalPlan command) {
    TableSetup named =
        command instanceof CreateHoodieTableAsSelectCommand create
            ? StatementCheck.withColumnsOf(create, setup)
            : setup;
    CompositeKey key = new KeyColumns(named, new StructType()).key();
    if (!key.hasSeveralFields()) {
      return command;
    } else if (command instanceof MergeIntoHoodieTableCommand merge) {
      return merge.copy(checked(merge.mergeInto(), key));
    } else if (command instanceof InsertIntoHoodieTableCommand insert) {
      return insert.withNewChildInternal(checked(insert.query(), key, UnaryOperator.identity()));
    } else if (command instanceof CreateHoodieTableAsSelectCommand create) {
      return create.withNewChildInternal(checked(create.query(), key, UnaryOperator.identity()));
    }
    return command;
  }

  private MergeIntoTable checked(MergeIntoTable merge, CompositeKey key) {
    MergeColumns columns = new MergeColumns(merge, setup.settings());
    LogicalPlan source =
        checked(
            merge.sourceTable(),
            key,
            field -> columns.lookedUpBy(field).map(Attribute::name).orElse(field));
    return (MergeIntoTable)
        merge.withNewChildren(ScalaCollections.seq(List.of(merge.targetTable(), source)));
  }

  private LogicalPlan checked(LogicalPlan rows, CompositeKey key, UnaryOperator<String> column) {
    return SparkLine.plan(key.checked(SparkLine.frame(spark, rows), column));
  }
}
