package io.giveway.utilities.internal.shim;

import io.giveway.table.internal.shim.ScalaCollections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.types.StructType;

/**
 * What a query does with the columns of its input.
 *
 * @param passed maps each input column that passes through unchanged to its output name
 * @param used the input columns that the result depends on
 */
public record Lineage(Map<String, String> passed, Set<String> used) {
  /** Returns the lineage of a query that changes nothing. */
  public static Lineage identity(StructType columns) {
    return new Lineage(
        Stream.of(columns.fieldNames()).collect(Collectors.toMap(name -> name, name -> name)),
        Set.of(columns.fieldNames()));
  }

  public static Lineage of(Dataset<Row> input, Dataset<Row> output) {
    Map<ExprId, String> inputs = new HashMap<>();
    ScalaCollections.list(input.queryExecution().analyzed().output())
        .forEach(column -> inputs.put(column.exprId(), column.name()));
    LogicalPlan plan = output.queryExecution().optimizedPlan();
    List<LogicalPlan> nodes = nodes(plan).toList();
    boolean readsInput =
        nodes.stream()
            .filter(node -> node.children().isEmpty())
            .flatMap(leaf -> ScalaCollections.list(leaf.output()).stream())
            .anyMatch(column -> inputs.containsKey(column.exprId()));
    if (!readsInput || nodes.stream().anyMatch(Union.class::isInstance)) {
      return new Lineage(Map.of(), Set.copyOf(inputs.values()));
    }
    Map<ExprId, ExprId> aliases = new HashMap<>();
    Set<String> used = new HashSet<>();
    for (LogicalPlan node : nodes) {
      if (!node.children().isEmpty()) {
        ScalaCollections.list(node.references().toSeq()).stream()
            .map(column -> inputs.get(column.exprId()))
            .filter(Objects::nonNull)
            .forEach(used::add);
        for (Expression expression : ScalaCollections.list(node.expressions())) {
          if (expression instanceof Alias alias && alias.child() instanceof Attribute column) {
            aliases.put(alias.exprId(), column.exprId());
          }
        }
      }
    }
    Map<String, String> passed = new HashMap<>();
    List<Attribute> results = ScalaCollections.list(plan.output());
    for (int i = 0; i < results.size(); i++) {
      ExprId id = results.get(i).exprId();
      for (int steps = 0; steps < aliases.size() && !inputs.containsKey(id); steps++) {
        id = aliases.getOrDefault(id, id);
      }
      if (inputs.containsKey(id)) {
        passed.putIfAbsent(inputs.get(id), output.columns()[i]);
      }
    }
    used.addAll(passed.keySet());
    return new Lineage(passed, used);
  }

  private static Stream<LogicalPlan> nodes(LogicalPlan plan) {
    return Stream.concat(
        Stream.of(plan), ScalaCollections.list(plan.children()).stream().flatMap(Lineage::nodes));
  }
}
