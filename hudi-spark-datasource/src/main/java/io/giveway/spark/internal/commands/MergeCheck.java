package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.support.KeyColumns;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.jspecify.annotations.Nullable;

/** Rejects a {@code MERGE} for which Hudi would change rows or columns that it does not name. */
record MergeCheck(MergeIntoTable merge, Settings settings, MergeColumns columns) {
  MergeCheck(MergeIntoTable merge, Settings settings) {
    this(merge, settings, new MergeColumns(merge, settings));
  }

  void run() {
    if (merge.notMatchedBySourceActions().nonEmpty()) { // guard: merge-by-source
      throw new GivewayException(
          "Hudi ignores the clauses WHEN NOT MATCHED BY SOURCE. Nothing was written. Join the table in the source, so that those rows match too.");
    }
    if (confusesSourceAndTarget()) { // guard: merge-self
      throw new GivewayException(
          "The source of this MERGE has columns of the target itself, and Hudi cannot tell the two apart. Nothing was written. Give each column an alias in the source, as in SELECT id AS id.");
    }
    if (!columns.keys().isEmpty()) {
      checkLookUp();
      checkCondition();
      columns.updates().forEach(this::checkUpdate);
    }
    for (MergeAction action : ScalaCollections.list(merge.notMatchedActions())) {
      if (action instanceof InsertAction insert) {
        Map<String, Assignment> assigned = MergeColumns.assigned(insert.assignments());
        for (String column : columns.keysAndPartitions()) {
          requireLookedUpValue(column, assigned.get(column));
        }
      }
    }
  }

  /** Hudi resolves column names before Spark has made two scans of the same table distinct. */
  private boolean confusesSourceAndTarget() {
    AttributeSet target = merge.targetTable().outputSet();
    return !merge.sourceTable().outputSet().intersect(target).isEmpty()
        || Catalyst.conjuncts(merge.mergeCondition()).stream()
            .anyMatch(
                part ->
                    part instanceof EqualTo equality
                        && equality.left() instanceof Attribute
                        && equality.left().semanticEquals(equality.right()))
        || columns.updates().stream()
            .flatMap(update -> ScalaCollections.list(update.assignments()).stream())
            .anyMatch(set -> !set.key().references().subsetOf(target));
  }

  private void checkLookUp() {
    Map<String, Attribute> matched = columns.matched();
    for (String column : columns.keysAndPartitions()) {
      Attribute sourceColumn = matched.get(column);
      if (sourceColumn != null
          && MergeColumns.findColumn(merge.sourceTable(), column).isPresent()
          && !sourceColumn.name().equalsIgnoreCase(column)) {
        throw new GivewayException(
            "MERGE matches %1$s with the source's %2$s, but the source has a column %1$s too, and Hudi would look rows up by that column instead. Nothing was written. Rename the source's column %1$s."
                .formatted(column, sourceColumn.name()));
      }
    }
    for (String column : columns.partitions()) {
      if (columns.lookedUpBy(column).isEmpty()
          && !KeyColumns.hasGlobalIndex(settings)) { // guard: merge-partition
        throw new GivewayException(
            "The source of this MERGE has no column %1$s, by which the table is partitioned, so Hudi would find none of its rows. Nothing was written. Add %1$s to the source, or set hoodie.index.type=GLOBAL_SIMPLE and hoodie.simple.index.update.partition.path=false."
                .formatted(column));
      }
    }
  }

  /** Checks which columns are compared. Hudi itself rejects anything but equalities. */
  private void checkCondition() {
    Set<String> compared = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    ScalaCollections.list(merge.mergeCondition().references().toSeq()).stream()
        .filter(merge.targetTable().outputSet()::contains)
        .forEach(column -> compared.add(column.name()));
    Set<String> used = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    used.addAll(columns.keysAndPartitions());
    if (!compared.containsAll(columns.keys())
        || !used.containsAll(compared)) { // guard: merge-condition
      throw new GivewayException(
          "This MERGE matches rows on %s, but Hudi would match them only on the key %s and the partition. Nothing was written. Match on the key, and join the table in the source for any other condition."
              .formatted(compared, columns.keys()));
    }
  }

  private void checkUpdate(UpdateAction update) {
    Map<String, Assignment> assigned = MergeColumns.assigned(update.assignments());
    for (String column : columns.keysAndPartitions()) {
      Assignment assignment = assigned.get(column);
      if (assignment != null && !assignment.value().semanticEquals(assignment.key())) {
        requireLookedUpValue(column, assignment);
      }
    }
  }

  private void requireLookedUpValue(String column, @Nullable Assignment assignment) {
    Optional<Attribute> source = columns.lookedUpBy(column);
    boolean agrees =
        assignment == null
            ? source.isEmpty()
            : source.filter(withoutCasts(assignment.value())::semanticEquals).isPresent();
    if (!agrees) { // guard: merge-assignment
      throw new GivewayException(
          "This MERGE does not set %1$s to the source's column %2$s, from which Hudi takes a row's key or partition. Later writes and filters would miss the row. Nothing was written. Compute the value in the source as %2$s, and assign that column."
              .formatted(column, source.map(Attribute::name).orElse(column)));
    }
  }

  private static Expression withoutCasts(Expression value) {
    return value instanceof Cast cast ? withoutCasts(cast.child()) : value;
  }
}
