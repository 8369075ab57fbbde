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
 * The columns by which Hudi finds the rows of a {@code MERGE}. It joins nothing for a table with
 * keys. It looks each source row up by the source's columns that have the names of the key and the
 * partition, and uses the condition only for those it lacks.
 */
record MergeColumns(MergeIntoTable merge, Settings settings) {
  List<String> keys() {
    return columns(HoodieTableConfig.RECORDKEY_FIELDS.key());
  }

  List<String> partitions() {
    return columns(HoodieTableConfig.PARTITION_FIELDS.key());
  }

  /** Rows that agree in these columns are one row of the table. */
  List<String> identifying() {
    return KeyColumns.hasGlobalIndex(settings)
        ? keys()
        : Stream.concat(keys().stream(), partitions().stream()).toList();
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

  /** The source's column from which Hudi takes that part of a row's key or partition. */
  Optional<Attribute> lookedUpBy(String column) {
    return named(merge.sourceTable(), column).or(() -> Optional.ofNullable(matched().get(column)));
  }

  /** For each of the target's columns in an equality of the condition, the source's column. */
  Map<String, Attribute> matched() {
    Map<String, Attribute> matched = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    AttributeSet target = merge.targetTable().outputSet();
    for (Expression part : Catalyst.conjuncts(merge.mergeCondition())) {
      Map<Boolean, List<Attribute>> sides =
          ScalaCollections.list(part.references().toSeq()).stream()
              .collect(Collectors.partitioningBy(target::contains));
      List<Attribute> own = sides.getOrDefault(true, List.of());
      List<Attribute> other = sides.getOrDefault(false, List.of());
      if (part instanceof EqualTo && own.size() == 1 && other.size() == 1) {
        matched.put(own.get(0).name(), other.get(0));
      }
    }
    return matched;
  }

  static Optional<Attribute> named(LogicalPlan rows, String column) {
    return ScalaCollections.list(rows.output()).stream()
        .filter(attribute -> attribute.name().equalsIgnoreCase(column))
        .findFirst();
  }

  static Expression condition(MergeAction action) {
    return ScalaCollections.optional(action.condition()).orElse(Literal.TrueLiteral());
  }

  /** A clause's assignments, by the name of the column. */
  static Map<String, Assignment> assigned(scala.collection.Seq<Assignment> assignments) {
    Map<String, Assignment> assigned = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Assignment assignment : ScalaCollections.list(assignments)) {
      if (!(assignment.key() instanceof Attribute column)) {
        throw new GivewayException(
            "MERGE cannot set %s, which is a part of a column. Nothing was written. Set the whole column."
                .formatted(assignment.key().sql()));
      }
      assigned.put(column.name(), assignment);
    }
    return assigned;
  }

  /** Top-level columns, without the type that a custom key generator adds to a name. */
  private List<String> columns(String property) {
    return Settings.split(settings.text(property).orElse("")).stream()
        .map(field -> field.split("[.:]", 2)[0])
        .toList();
  }
}
