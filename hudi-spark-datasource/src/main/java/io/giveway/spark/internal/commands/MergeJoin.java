package io.giveway.spark.internal.commands;

import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.support.KeyColumns;
import io.giveway.spark.internal.support.LatestRows;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.shim.SparkLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.DeleteAction;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.hudi.HoodieSqlCommonUtils;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.collection.Seq;

/**
 * Makes Spark evaluate the clauses of a {@code MERGE} in a join with the table, so that Hudi only
 * writes or deletes whole rows.
 *
 * <p>On merge-on-read, Hudi would evaluate the clauses without the stored row. It would treat a key
 * that a log file has deleted as a match, read arbitrary memory for the target's columns, and write
 * the values of a partial update into the wrong columns.
 */
final class MergeJoin {
  /** Hudi's delete flag column, which a global index also honors. Null if no clause applies. */
  private static final String DELETED = HoodieRecord.HOODIE_IS_DELETED_FIELD;

  private final MergeIntoTable merge;
  private final MergeColumns columns;
  private final Alias found = Catalyst.alias(Literal.TrueLiteral(), "_giveway_found");

  MergeJoin(MergeIntoTable merge, Settings settings) {
    this.merge = merge;
    this.columns = new MergeColumns(merge, settings);
  }

  /** Returns whether the statement writes the same whole row for a source row, matched or not. */
  boolean isUpsert() {
    return merge.matchedActions().size() == 1
        && merge.notMatchedActions().size() == 1
        && merge.matchedActions().apply(0) instanceof UpdateAction update
        && merge.notMatchedActions().apply(0) instanceof InsertAction insert
        && update.condition().isEmpty()
        && insert.condition().isEmpty()
        && dataColumns().stream()
            .allMatch(column -> value(update, column).semanticEquals(value(insert, column)));
  }

  MergeIntoTable rewritten(SparkSession spark) {
    List<NamedExpression> row = new ArrayList<>();
    List<Assignment> assignments = new ArrayList<>();
    List<Expression> sameKey = new ArrayList<>();
    Alias deleted =
        Catalyst.alias(choose(this::deletes, Literal.create(null, DataTypes.BooleanType)), DELETED);
    for (Attribute column : dataColumns()) {
      Alias value =
          column.name().equals(DELETED)
              ? deleted
              : Catalyst.alias(
                  choose(action -> value(action, column), unwrittenValue(column)), column.name());
      row.add(value);
      assignments.add(new Assignment(column, value.toAttribute()));
      if (columns.keys().stream().anyMatch(column.name()::equalsIgnoreCase)) {
        sameKey.add(new EqualTo(column, value.toAttribute()));
      }
    }
    if (sameKey.isEmpty()) {
      Attribute key = target(HoodieRecord.RECORD_KEY_METADATA_FIELD);
      Alias joined = Catalyst.alias(key, "_giveway_key");
      row.add(joined);
      sameKey.add(new EqualTo(key, joined.toAttribute()));
    }
    if (!row.contains(deleted)) {
      row.add(deleted);
    }
    Option<Expression> writes = Option.apply(new Not(deleted.toAttribute()));
    return SparkLine.merge(
        merge,
        effectiveRows(SparkLine.frame(spark, new Project(ScalaCollections.seq(row), join()))),
        sameKey.stream().reduce(And::new).orElseThrow(),
        List.of(
            new UpdateAction(writes, ScalaCollections.seq(assignments)),
            new DeleteAction(Option.apply(deleted.toAttribute()))),
        List.of(new InsertAction(writes, ScalaCollections.seq(assignments))));
  }

  /** Keeps the latest row of each key, and only then drops the rows that no clause applies to. */
  private LogicalPlan effectiveRows(Dataset<Row> rows) {
    Dataset<Row> latest =
        columns.keys().isEmpty() || columns.ordering().isEmpty()
            ? rows
            : LatestRows.of(rows, columns.identifying(), columns.ordering());
    return SparkLine.plan(latest.where(DELETED + " IS NOT NULL"));
  }

  /** Unless the index is global, a row matches only in its own partition, as on copy-on-write. */
  private LogicalPlan join() {
    Expression condition = merge.mergeCondition();
    if (!columns.keys().isEmpty() && !KeyColumns.hasGlobalIndex(columns.settings())) {
      for (String name : columns.partitions()) {
        condition =
            new And(condition, new EqualNullSafe(target(name), unwrittenValue(target(name))));
      }
    }
    List<NamedExpression> marked =
        new ArrayList<>(ScalaCollections.list(merge.targetTable().output()));
    marked.add(found);
    return new Join(
        merge.sourceTable(),
        new Project(ScalaCollections.seq(marked), merge.targetTable()),
        LeftOuter$.MODULE$,
        Option.apply(condition),
        JoinHint.NONE());
  }

  /** Returns an expression for the value of the first clause that applies to a joined row. */
  private Expression choose(Function<MergeAction, Expression> valueOf, Expression otherwise) {
    return new If(
        new IsNull(found.toAttribute()),
        first(ScalaCollections.list(merge.notMatchedActions()), valueOf, otherwise),
        first(ScalaCollections.list(merge.matchedActions()), valueOf, otherwise));
  }

  private static Expression first(
      List<MergeAction> actions, Function<MergeAction, Expression> valueOf, Expression otherwise) {
    Expression value = otherwise;
    for (int i = actions.size() - 1; i >= 0; i--) {
      value = new If(MergeColumns.condition(actions.get(i)), valueOf.apply(actions.get(i)), value);
    }
    return value;
  }

  private Expression deletes(MergeAction action) {
    if (action instanceof DeleteAction) {
      return Literal.TrueLiteral();
    }
    return MergeColumns.findColumn(merge.targetTable(), DELETED)
        .<Expression>map(flag -> new EqualNullSafe(value(action, flag), Literal.TrueLiteral()))
        .orElse(Literal.FalseLiteral());
  }

  private Expression value(MergeAction action, Attribute column) {
    if (action instanceof UpdateAction update) {
      return assigned(update.assignments(), column).orElse(column);
    } else if (action instanceof InsertAction insert) {
      return assigned(insert.assignments(), column).orElse(nullOf(column));
    }
    return unwrittenValue(column);
  }

  private static Optional<Expression> assigned(Seq<Assignment> clause, Attribute column) {
    return Optional.ofNullable(MergeColumns.assigned(clause).get(column.name()))
        .map(set -> cast(set.value(), column));
  }

  /** A row that is not written needs only its key, partition and ordering columns. */
  private Expression unwrittenValue(Attribute column) {
    if (Stream.of(columns.keys(), columns.partitions(), columns.ordering())
        .flatMap(List::stream)
        .noneMatch(column.name()::equalsIgnoreCase)) {
      return nullOf(column);
    }
    return cast(columns.lookedUpBy(column.name()).orElse(column), column);
  }

  private List<Attribute> dataColumns() {
    return ScalaCollections.list(merge.targetTable().output()).stream()
        .filter(column -> !HoodieSqlCommonUtils.isMetaField(column.name()))
        .toList();
  }

  private Attribute target(String name) {
    return MergeColumns.findColumn(merge.targetTable(), name).orElseThrow();
  }

  private static Expression nullOf(Attribute column) {
    return Literal.create(null, column.dataType());
  }

  private static Expression cast(Expression value, Attribute column) {
    return HoodieSqlCommonUtils.castIfNeeded(value, column.dataType());
  }
}
