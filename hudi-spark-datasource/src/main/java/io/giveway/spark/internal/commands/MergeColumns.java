package io.giveway.spark.internal.commands;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.spark.internal.support.KeyColumns;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;

/**
 * The columns by which Hudi finds the rows of a {@code MERGE}. For a table with keys, Hudi runs no
 * join. It looks up each source row by the source columns that are named like the key and partition
 * columns, and consults the merge condition only for a name that the source lacks.
 */
record MergeColumns(MergeIntoTable merge, Settings settings) {
  List<String> keys() {
    return columns(HoodieTableConfig.RECORDKEY_FIELDS.key());
  }

  List<String> partitions() {
    return columns(HoodieTableConfig.PARTITION_FIELDS.key());
  }

  List<String> keysAndPartitions() {
    return Stream.concat(keys().stream(), partitions().stream()).toList();
  }

  /** Returns the columns that together identify a row of the table. */
  List<String> identifying() {
    return KeyColumns.hasGlobalIndex(settings) ? keys() : keysAndPartitions();
  }

  List<String> ordering() {
    List<String> fields = columns(HoodieTableConfig.ORDERING_FIELDS.key());
    return fields.isEmpty() ? columns("hoodie.table.precombine.field") : fields;
  }

  boolean isMergeOnRead() {
    return settings.is(HoodieTableConfig.TYPE.key(), "MERGE_ON_READ");
  }

  List<UpdateAction> updates() {
    return ScalaCollections.list(merge.matchedActions()).stream()
        .filter(UpdateAction.class::isInstance)
        .map(UpdateAction.class::cast)
        .toList();
  }

  /** Returns the source column from which Hudi takes the value of a key or partition column. */
  Optional<Attribute> lookedUpBy(String column) {
    return findColumn(merge.sourceTable(), column)
        .or(() -> Optional.ofNullable(matched().get(column)));
  }

  /** Maps each target column in an equality of the merge condition to its source column. */
  Map<String, Attribute> matched() {
    Map<String, Attribute> matched = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    AttributeSet target = merge.targetTable().outputSet();
    for (Expression part : Catalyst.conjuncts(merge.mergeCondition())) {
      Map<Boolean, List<Attribute>> sides =
          ScalaCollections.list(part.references().toSeq()).stream()
              .collect(Collectors.partitioningBy(target::contains));
      List<Attribute> targets = sides.getOrDefault(true, List.of());
      List<Attribute> sources = sides.getOrDefault(false, List.of());
      if (part instanceof EqualTo && targets.size() == 1 && sources.size() == 1) {
        matched.put(targets.get(0).name(), sources.get(0));
      }
    }
    return matched;
  }

  static Optional<Attribute> findColumn(LogicalPlan rows, String column) {
    return ScalaCollections.list(rows.output()).stream()
        .filter(attribute -> attribute.name().equalsIgnoreCase(column))
        .findFirst();
  }

  static Expression condition(MergeAction action) {
    return ScalaCollections.optional(action.condition()).orElse(Literal.TrueLiteral());
  }

  /** Returns a clause's assignments by column name. */
  static Map<String, Assignment> assigned(scala.collection.Seq<Assignment> assignments) {
    Map<String, Assignment> assigned = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Assignment assignment : ScalaCollections.list(assignments)) {
      if (!(assignment.key() instanceof Attribute column)) {
        throw new GivewayException(
            "MERGE cannot set %s, which is a nested field. Nothing was written. Set the whole column."
                .formatted(assignment.key().sql()));
      }
      assigned.put(column.name(), assignment);
    }
    return assigned;
  }

  /** Returns the property's top-level columns, without a custom key generator's type suffix. */
  private List<String> columns(String property) {
    return Settings.split(settings.text(property).orElse("")).stream()
        .map(field -> field.split("[.:]", 2)[0])
        .toList();
  }
}
