package io.giveway.spark.internal.commands;

import io.giveway.spark.internal.support.KeyColumns;
import io.giveway.spark.internal.support.LatestRows;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.shim.SparkLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.config.HoodieCompactionConfig;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.RaiseError;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.DeleteAction;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.hudi.command.MergeIntoHoodieTableCommand;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** Rewrites a {@code MERGE} into an equivalent statement that Hudi executes correctly. */
record MergeClauses(MergeIntoTable merge, Settings settings, MergeColumns columns) {
  private static final Expression TRUE = Literal.TrueLiteral();

  MergeClauses(MergeIntoTable merge, Settings settings) {
    this(merge, settings, new MergeColumns(merge, settings));
  }

  /** Hudi fails to merge a row into a small base file once a global index has merged the row. */
  Map<String, String> options() {
    return needsJoin() && KeyColumns.hasGlobalIndex(settings)
        ? Map.of(HoodieCompactionConfig.PARQUET_SMALL_FILE_LIMIT.key(), "0")
        : Map.of();
  }

  /** Returns whether the target is scanned. For a table without keys, Hudi itself joins it. */
  boolean scansTarget() {
    return columns.keys().isEmpty() || (needsJoin() && !new MergeJoin(merge, settings).isUpsert());
  }

  MergeIntoTable rewritten(SparkSession spark) {
    List<MergeAction> matched = exclusive(ScalaCollections.list(merge.matchedActions()));
    Expression condition = merge.mergeCondition();
    if (columns.keys().isEmpty()) { // guard: merge-moves
      condition = failingOnPartitionChange(matched);
    }
    if (columns.updates().isEmpty() && columns.ordering().isEmpty()) { // guard: merge-upserts
      // Without an update clause or an ordering field, Hudi inserts without looking rows up.
      matched.add(
          new UpdateAction(Option.apply(Literal.FalseLiteral()), ScalaCollections.seq(List.of())));
    }
    MergeIntoTable plain =
        SparkLine.merge(
            merge,
            source(spark),
            condition,
            matched,
            exclusive(ScalaCollections.list(merge.notMatchedActions())));
    MergeJoin join = new MergeJoin(plain, settings);
    if (needsJoin() && !join.isUpsert()) { // guard: merge-join
      return join.rewritten(spark);
    }
    return plain;
  }

  /** With a global index, Hudi applies the insert clause to a row that changes its partition. */
  private boolean needsJoin() {
    return columns.isMergeOnRead()
        || MergeIntoHoodieTableCommand.useGlobalIndex(ScalaCollections.immutable(settings.asMap()));
  }

  /** Makes the clauses mutually exclusive: Hudi tries deletes last and the rest in hash order. */
  private static List<MergeAction> exclusive(List<MergeAction> actions) {
    List<MergeAction> exclusive = new ArrayList<>(actions);
    for (int i = 0; i < actions.size(); i++) {
      for (int earlier = i - 1; earlier >= 0; earlier--) {
        Expression missed =
            new Not(new EqualNullSafe(MergeColumns.condition(actions.get(earlier)), TRUE));
        exclusive.set(
            i,
            withCondition(
                new And(missed, MergeColumns.condition(exclusive.get(i))), actions.get(i)));
      }
    }
    return exclusive;
  }

  private static MergeAction withCondition(Expression condition, MergeAction action) {
    if (action instanceof UpdateAction update) {
      return new UpdateAction(Option.apply(condition), update.assignments());
    } else if (action instanceof InsertAction insert) {
      return new InsertAction(Option.apply(condition), insert.assignments());
    }
    return new DeleteAction(Option.apply(condition));
  }

  /** Deduplicates the source by key, which Hudi does only if the table has an ordering field. */
  private LogicalPlan source(SparkSession spark) {
    if (columns.ordering().isEmpty() && !columns.keys().isEmpty()) { // guard: merge-repeats
      List<String> key =
          columns.identifying().stream()
              .map(columns::lookedUpBy)
              .flatMap(Optional::stream)
              .map(Attribute::name)
              .toList();
      return SparkLine.plan(
          LatestRows.of(SparkLine.frame(spark, merge.sourceTable()), key, List.of()));
    }
    return merge.sourceTable();
  }

  /**
   * Returns the merge condition, extended to fail if an update changes a partition column. In a
   * table without keys, Hudi would leave the updated row in its old partition folder.
   */
  private Expression failingOnPartitionChange(List<MergeAction> matched) {
    Expression condition = merge.mergeCondition();
    for (MergeAction action : matched) {
      for (String column : columns.partitions()) {
        Assignment set =
            action instanceof UpdateAction update
                ? MergeColumns.assigned(update.assignments()).get(column)
                : null;
        if (set != null) {
          Expression moves =
              new And(
                  new And(merge.mergeCondition(), MergeColumns.condition(action)),
                  new Not(new EqualNullSafe(set.key(), set.value())));
          String message =
              "This MERGE changes the partition column %s of a row, and Hudi cannot move a row of a table without a key. Nothing was committed. Delete the row, and insert it again."
                  .formatted(column);
          Expression fails =
              new IsNull(new RaiseError(Literal.create(message, DataTypes.StringType)));
          condition = new And(condition, new If(moves, fails, TRUE));
        }
      }
    }
    return condition;
  }
}
