package io.giveway.utilities.internal.streamer;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.shim.Plugins;
import io.giveway.spark.internal.support.ColumnTypes;
import io.giveway.table.internal.config.OptionGroup;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.Transformer;
import io.giveway.utilities.internal.cli.ConfigFiles;
import io.giveway.utilities.internal.cli.StockClasses;
import io.giveway.utilities.internal.config.StreamerOptions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** The chain of transformers that {@code --transformer-class} lists. */
final class Transformers {
  static final OptionGroup PROPERTIES = new OptionGroup();

  /** Declared as a prefix, because each key may end in the ID of a step. */
  static final String SQL = PROPERTIES.family(StreamerOptions.STOCK_PREFIX + "transformer.sql");

  private static final String SQL_FILE = SQL + ".file";

  private static final Map<String, String> SHORT_NAMES =
      Map.of(
          "SqlQueryBasedTransformer",
          "sql",
          "SqlFileBasedTransformer",
          "sql-file",
          "FlatteningTransformer",
          "flatten",
          "AWSDmsTransformer",
          "dms");

  private final List<UnaryOperator<Dataset<Row>>> steps = new ArrayList<>();
  private boolean custom;
  private boolean dms;

  /** A name may be {@code id:class}. For that step, {@code key.id} overrides {@code key}. */
  Transformers(List<String> names, Map<String, String> given, Configuration hadoop) {
    for (String entry : names) {
      String suffix = "." + StringUtils.substringBefore(entry, ":").strip();
      Map<String, String> shared = StreamerProperties.normalise(given);
      Map<String, String> options = new HashMap<>(shared);
      for (String key : shared.keySet()) {
        if (entry.contains(":") && key.endsWith(suffix)) {
          options.put(StringUtils.removeEnd(key, suffix), shared.get(key));
        }
      }
      Transformer step =
          build(entry.substring(entry.indexOf(':') + 1).strip(), Settings.of(options), hadoop);
      steps.add(rows -> step.apply(rows, Collections.unmodifiableMap(options)));
    }
  }

  boolean hasCustom() {
    return custom;
  }

  boolean hasDms() {
    return dms;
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

  private Transformer build(String name, Settings settings, Configuration hadoop) {
    return switch (StockClasses.shortName(name, "transform", SHORT_NAMES)) {
      case "sql" -> sql(SQL, List.of(StreamerOptions.require(settings, SQL, "a query on <SRC>")));
      case "sql-file" -> {
        Path file = new Path(StreamerOptions.require(settings, SQL_FILE, "a file of SQL"));
        yield sql(SQL_FILE, statements(ConfigFiles.text(file, hadoop, SQL_FILE)));
      }
      case "dms" -> {
        dms = true;
        yield (rows, options) -> DmsChanges.fillOp(rows);
      }
      case "flatten" ->
          (rows, options) -> rows.select(flatten(rows.schema(), "", "").toArray(Column[]::new));
      default -> {
        StockClasses.requireCustom(
            "--transformer-class", name, SHORT_NAMES.values(), Transformer.class);
        custom = true;
        yield Plugins.build("--transformer-class", name, Transformer.class, List.of());
      }
    };
  }

  /** Splits at semicolons like stock Hudi, but only at those that end a line. */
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

  /**
   * Lists the leaf fields. {@code path} prefixes their paths, and {@code alias} their new names.
   */
  private static Stream<Column> flatten(StructType type, String path, String alias) {
    return Stream.of(type.fields())
        .flatMap(
            field -> {
              String quoted = path + ColumnTypes.quoted(field.name());
              return field.dataType() instanceof StructType inner
                  ? flatten(inner, quoted + ".", alias + field.name() + "_")
                  : Stream.of(functions.col(quoted).as(alias + field.name()));
            });
  }
}
