package io.giveway.spark.internal.filesink;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.internal.config.FileOptions;
import io.giveway.spark.internal.rolling.FileFormat;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.table.internal.config.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Encodes each row as a line of text and a partition path, as Spark's own file sink does. */
final class LineEncoder {
  private final List<String> partitionColumns = new ArrayList<>();
  private final Column line;
  private final FileFormat format;

  LineEncoder(SparkSession spark, StructType schema, List<String> partitionBy, Settings settings) {
    List<StructField> data = new ArrayList<>(List.of(schema.fields()));
    for (String name : partitionBy) {
      StructField field =
          data.stream()
              .filter(column -> column.name().equalsIgnoreCase(name) && isSimple(column))
              .findFirst()
              .orElseThrow(
                  () ->
                      new GivewayException(
                          "partitionBy names %s, which is not a column of a simple type. Choose from: %s."
                              .formatted(name, String.join(", ", schema.fieldNames()))));
      data.remove(field);
      partitionColumns.add(field.name());
    }
    String kind = settings.get(FileOptions.FORMAT);
    check(kind, data, settings);
    Map<String, String> options = new HashMap<>(settings.asMap());
    // The options show in the query's plan, so those that may be secret stay out.
    options
        .keySet()
        .removeIf(
            key -> key.contains(".") || Set.of("header", "compression", "pretty").contains(key));
    Column[] values = data.stream().map(field -> column(field.name())).toArray(Column[]::new);
    this.line =
        switch (kind) {
          case "json" -> functions.to_json(functions.struct(values), options);
          case "csv" -> csv(values, options);
          default -> functions.coalesce(values[0], functions.lit(""));
        };
    Column[] names = data.stream().map(field -> functions.lit(field.name())).toArray(Column[]::new);
    String header =
        kind.equals("csv") && settings.is("header", "true")
            ? spark
                .createDataFrame(List.of(RowFactory.create()), new StructType())
                .select(functions.to_csv(functions.struct(names), options))
                .first()
                .getString(0)
            : "";
    this.format =
        new FileFormat(
            kind.equals("text") ? "txt" : kind,
            header,
            settings.get(FileOptions.COMPRESSION).equals("gzip"));
  }

  FileFormat format() {
    return format;
  }

  List<String> partitionColumns() {
    return partitionColumns;
  }

  Dataset<Row> of(Dataset<Row> rows) {
    Column[] folders =
        partitionColumns.stream().map(LineEncoder::partitionFolder).toArray(Column[]::new);
    return rows.select(
        folders.length == 0 ? functions.lit("") : functions.concat_ws("/", folders), line);
  }

  /** Writes a single null column as two quotes, since CSV readers skip a blank line. */
  private static Column csv(Column[] values, Map<String, String> options) {
    Column line = functions.to_csv(functions.struct(values), options);
    boolean blank = values.length == 1 && options.getOrDefault("nullvalue", "").isEmpty();
    return blank
        ? functions
            .when(values[0].isNull(), options.getOrDefault("quote", "\"").repeat(2))
            .otherwise(line)
        : line;
  }

  private static Column partitionFolder(String name) {
    UDF1<@Nullable String, String> escape = value -> Catalyst.partitionFolder(name, value);
    return functions.udf(escape, DataTypes.StringType).apply(column(name).cast("string"));
  }

  private static void check(String kind, List<StructField> data, Settings settings) {
    if (data.isEmpty()
        || (kind.equals("text")
            && !(data.size() == 1 && data.get(0).dataType() instanceof StringType))) {
      throw new GivewayException(
          "Format %s needs %s besides the columns of partitionBy. Change the columns that the query selects."
              .formatted(kind, kind.equals("text") ? "exactly one string column" : "a column"));
    }
    for (StructField field : data) {
      if (kind.equals("csv") && !isSimple(field)) {
        throw new GivewayException(
            "Column %s is of type %s, which CSV cannot hold. Cast it to a string, or use format json."
                .formatted(field.name(), field.dataType().simpleString()));
      }
    }
    Map.of("encoding", "UTF-8", "charset", "UTF-8", "linesep", "\n")
        .forEach(
            (key, fixed) -> {
              if (!settings.asMap().getOrDefault(key, fixed).equalsIgnoreCase(fixed)) {
                throw new GivewayException(
                    "Option %s cannot be changed: the files are UTF-8, with a line feed after each row. Remove it."
                        .formatted(key));
              }
            });
  }

  private static boolean isSimple(StructField field) {
    return field.dataType() instanceof AtomicType && !(field.dataType() instanceof BinaryType);
  }

  private static Column column(String name) {
    return functions.col("`" + name.replace("`", "``") + "`");
  }
}
