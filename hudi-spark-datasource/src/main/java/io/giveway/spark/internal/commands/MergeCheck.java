package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.support.KeyColumns;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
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

/** Refuses a {@code MERGE} for which Hudi would change other rows or columns than it names. */
final class MergeCheck {
  private final MergeIntoTable merge;
  private final Settings settings;
  private final MergeColumns columns;
  private final List<String> locating;

  MergeCheck(MergeIntoTable merge, Settings settings) {
    this.merge = merge;
    this.settings = settings;
    this.columns = new MergeColumns(merge, settings);
    this.locating = Stream.concat(columns.keys().stream(), columns.partitions().stream()).toList();
  }

  void run() {
    if (merge.notMatchedBySourceActions().nonEmpty()) { // guard: merge-by-source
      throw new GivewayException(
          "Hudi ignores the clauses WHEN NOT MATCHED BY SOURCE. Nothing was written. Join the table in the source, so that those rows match too.");
    }
    if (confusesSourceAndTarget()) { // guard: merge-self
      throw new GivewayException(
          "The source of this MERGE has columns of the target itself, and Hudi cannot tell the two apart. Nothing was written. Give each a name in the source, as in SELECT id AS id.");
    }
    if (!columns.keys().isEmpty()) {
      checkLookUp();
      checkCondition();
      columns.updates().forEach(this::checkUpdate);
    }
    for (MergeAction action : ScalaCollections.list(merge.notMatchedActions())) {
      if (action instanceof InsertAction insert) {
        Map<String, Assignment> assigned = MergeColumns.assigned(insert.assignments());
        locating.forEach(column -> requireLookedUpValue(column, assigned.get(column)));
      }
    }
  }

  /** Hudi resolves the names before Spark has made the two scans of one table distinct. */
  private boolean confusesSourceAndTarget() {
    AttributeSet target = merge.targetTable().outputSet();
    return !merge.sourceTable().outputSet().intersect(target).isEmpty()
        || Catalyst.conjuncts(merge.mergeCondition()).stream()
            .anyMatch(
                part ->
                    part instanceof EqualTo same
                        && same.left() instanceof Attribute
                        && same.left().semanticEquals(same.right()))
        || columns.updates().stream()
            .flatMap(update -> ScalaCollections.list(update.assignments()).stream())
            .anyMatch(set -> !set.key().references().subsetOf(target));
  }

  private void checkLookUp() {
    Map<String, Attribute> matched = columns.matched();
    for (String column : locating) {
      Attribute partner = matched.get(column);
      if (partner != null
          && MergeColumns.named(merge.sourceTable(), column).isPresent()
          && !partner.name().equalsIgnoreCase(column)) {
        throw new GivewayException(
            "MERGE matches %1$s with the source's %2$s, but the source has a column %1$s too, and Hudi would look rows up by that one. Nothing was written. Rename it in the source."
                .formatted(column, partner.name()));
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

  /** Hudi itself refuses a condition that is more than equalities. */
  private void checkCondition() {
    Set<String> compared = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    ScalaCollections.list(merge.mergeCondition().references().toSeq()).stream()
        .filter(merge.targetTable().outputSet()::contains)
        .forEach(column -> compared.add(column.name()));
    Set<String> used = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    used.addAll(locating);
    if (!compared.containsAll(columns.keys())
        || !used.containsAll(compared)) { // guard: merge-condition
      throw new GivewayException(
          "This MERGE matches rows on %s, but Hudi would match them on the key %s, and on nothing else but the partition. Nothing was written. Match on the key, and join the table in the source for any other condition."
              .formatted(compared, columns.keys()));
    }
  }

  private void checkUpdate(UpdateAction update) {
    Map<String, Assignment> assigned = MergeColumns.assigned(update.assignments());
    for (String column : locating) {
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
