package io.giveway.utilities.internal.stream;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.internal.session.Plugins;
import io.giveway.utilities.Transformer;
import io.giveway.utilities.internal.cli.SmallFiles;
import io.giveway.utilities.internal.source.Inputs;
import io.giveway.utilities.internal.source.StockKeys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** The chain of {@code --transformer-class}. */
final class Transformers {
  private static final Map<String, String> SHORT =
      Map.of(
          "SqlQueryBasedTransformer",
          "sql",
          "SqlFileBasedTransformer",
          "sql-file",
          "FlatteningTransformer",
          "flatten");

  private final List<UnaryOperator<Dataset<Row>>> steps = new ArrayList<>();

  /** A name may be {@code id:class}. For that step, an option that ends in {@code .id} wins. */
  Transformers(List<String> names, Map<String, String> given, Configuration hadoop) {
    for (String entry : names) {
      String suffix = "." + StringUtils.substringBefore(entry, ":").strip();
      Map<String, String> options = new HashMap<>(StockKeys.normalise(given));
      Map.copyOf(options)
          .forEach(
              (key, value) -> {
                if (entry.contains(":") && key.endsWith(suffix)) {
                  options.put(StringUtils.removeEnd(key, suffix), value);
                }
              });
      Transformer step =
          build(entry.substring(entry.indexOf(':') + 1).strip(), Settings.of(options), hadoop);
      steps.add(rows -> step.apply(rows, Collections.unmodifiableMap(options)));
    }
  }

  boolean isEmpty() {
    return steps.isEmpty();
  }

  Dataset<Row> apply(Dataset<Row> source) {
    Dataset<Row> rows = source;
    for (UnaryOperator<Dataset<Row>> step : steps) {
      rows = step.apply(rows);
    }
    return rows;
  }

  private static Transformer build(String name, Settings settings, Configuration hadoop) {
    String kind =
        SHORT.getOrDefault(StringUtils.removeStart(name, Inputs.STOCK + "transform."), name);
    if (!SHORT.containsValue(kind) && (kind.startsWith(Inputs.STOCK) || !kind.contains("."))) {
      throw new GivewayException(
          "--transformer-class %s is not supported. Use sql, sql-file, flatten, or a class that implements %s."
              .formatted(name, Transformer.class.getName()));
    }
    return switch (kind) {
      case "sql" ->
          sql(
              StockKeys.SQL,
              List.of(StockKeys.require(settings, StockKeys.SQL, "a query on <SRC>")));
      case "sql-file" ->
          sql(
              StockKeys.SQL_FILE,
              statements(
                  SmallFiles.text(
                      new org.apache.hadoop.fs.Path(
                          StockKeys.require(settings, StockKeys.SQL_FILE, "a file of SQL")),
                      hadoop,
                      StockKeys.SQL_FILE)));
      case "flatten" ->
          (rows, options) -> rows.select(flatten(rows.schema(), List.of()).toArray(Column[]::new));
      default -> Plugins.build("--transformer-class", kind, Transformer.class, List.of());
    };
  }

  /** As in stock, a statement ends at a semicolon; here, only at one that ends its line. */
  private static List<String> statements(String script) {
    return Stream.of(script.split("(?m);\\h*$", -1))
        .filter(statement -> !statement.replaceAll("(?m)^\\h*--.*", "").isBlank())
        .toList();
  }

  private static Transformer sql(String option, List<String> statements) {
    return (rows, options) -> {
      SparkSession spark = rows.sparkSession();
      String view = "giveway_source_" + UUID.randomUUID().toString().replace("-", "");
      rows.createOrReplaceTempView(view);
      try {
        Dataset<Row> result = rows;
        for (String statement : statements) {
          result = spark.sql(statement.replace("<SRC>", view));
        }
        return result;
      } catch (Exception e) { // Spark's AnalysisException is checked, and not declared.
        throw new GivewayException(
            "The SQL of %s has failed: %s <SRC> has the columns %s."
                .formatted(
                    option,
                    String.valueOf(e.getMessage()).strip().lines().findFirst().orElse(""),
                    String.join(", ", rows.columns())));
      } finally {
        spark.catalog().dropTempView(view);
      }
    };
  }

  private static Stream<Column> flatten(StructType type, List<String> above) {
    return Stream.of(type.fields())
        .flatMap(
            field -> {
              List<String> path = Stream.concat(above.stream(), Stream.of(field.name())).toList();
              return field.dataType() instanceof StructType inner
                  ? flatten(inner, path)
                  : Stream.of(
                      functions
                          .col(
                              path.stream()
                                  .map(QuotingUtils::quoteIdentifier)
                                  .collect(Collectors.joining(".")))
                          .as(String.join("_", path)));
            });
  }
}
