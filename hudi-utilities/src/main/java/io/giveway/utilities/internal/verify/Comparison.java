package io.giveway.utilities.internal.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.clustering.GivewayException;
import io.giveway.utilities.internal.rows.ColumnNames;
import io.giveway.utilities.internal.shim.RowCache;
import io.giveway.utilities.internal.shim.SparkInternals;
import io.giveway.utilities.internal.shim.SparkValues;
import io.giveway.utilities.internal.shim.TypedRow;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.Seq;

/**
 * Compares the rows of a source and a table as multisets. It compares a row count and a digest for
 * each range of key hashes, and compares individual keys only in the ranges that differ.
 */
final class Comparison {
  private static final int RANGES = 4096;

  /** A row's key, the digest of each compared column, and whether the row is from the source. */
  private static final StructType DIGESTS =
      StructType.fromDDL("key STRING, columns ARRAY<LONG>, source BOOLEAN");

  /** A column's positions in the source and in the table (-1 if absent), and how to format it. */
  private record Pair(String name, int source, int table, CommonForm form) implements Serializable {
    String text(TypedRow row, boolean isSource) {
      int position = isSource ? source : table;
      return form.text(position < 0 ? null : row.get(position));
    }
  }

  private final Dataset<Row> source;
  private final Dataset<Row> table;
  private final List<Pair> pairs = new ArrayList<>();
  private final List<Pair> key = new ArrayList<>();
  private final List<String> skipped = new ArrayList<>();

  /** If there are no key fields, all compared columns together form the key. */
  Comparison(Dataset<Row> source, Dataset<Row> table, List<String> keyFields) {
    this.source = withFields(source, keyFields);
    this.table = withFields(table, keyFields);
    List<StructField> stored = List.of(this.table.schema().fields());
    StructField[] columns = this.source.schema().fields();
    for (int i = 0; i < columns.length; i++) {
      int at = ColumnNames.find(columns[i].name(), stored);
      String name = at < 0 ? columns[i].name() : stored.get(at).name();
      Optional<CommonForm> form =
          CommonForm.of(
              columns[i],
              at < 0 ? DataTypes.NullType : stored.get(at).dataType(),
              SparkInternals.zone(table.sparkSession()));
      if (form.isEmpty()) {
        skipped.add(name);
      } else if (!HoodieRecord.HOODIE_META_COLUMNS.contains(name)) {
        pairs.add(new Pair(name, i, at, form.get()));
      }
    }
    for (String field : keyFields) {
      key.add(
          pairs.stream()
              .filter(pair -> pair.name().equals(field))
              .findFirst()
              .orElseThrow(
                  () ->
                      new GivewayException(
                          "The source has no column that can be compared with the table's key %s. If the streamer has transformers, give them with --transformer-class."
                              .formatted(field))));
    }
  }

  /** Prints the differences, and returns whether the source and the table are equal. */
  boolean report(int maxKeys, Consumer<String> print) {
    try (RowCache both =
        new RowCache(
            table.sparkSession(), digests(source, true).union(digests(table, false)), DIGESTS)) {
      Dataset<Row> rows =
          both.frame()
              .selectExpr(
                  "*",
                  "shiftright(xxhash64(key), %d) AS range"
                      .formatted(Long.SIZE - Integer.numberOfTrailingZeros(RANGES)));
      List<Row> ranges =
          rows.groupBy("range")
              .agg(
                  functions.expr("count_if(source)"),
                  functions.expr("count_if(NOT source)"),
                  functions.expr(
                      "sum(CAST(xxhash64(key, columns) AS DECIMAL(28)) * IF(source, 1, -1)) = 0"))
              .collectAsList();
      List<Long> differing =
          ranges.stream()
              .filter(range -> range.getLong(1) != range.getLong(2) || !range.getBoolean(3))
              .map(range -> range.getLong(0))
              .toList();
      Dataset<Row> keys =
          rows.where(functions.col("range").isInCollection(differing))
              .groupBy("key")
              .agg(
                  functions.expr("sort_array(collect_list(IF(source, columns, NULL))) AS given"),
                  functions.expr("sort_array(collect_list(IF(source, NULL, columns))) AS stored"))
              .where("given != stored");
      long count = differing.isEmpty() ? 0 : keys.count();
      if (count > 0) {
        keys.orderBy(functions.length(functions.col("key")), functions.col("key"))
            .takeAsList(maxKeys)
            .forEach(found -> print.accept(found.getString(0) + ": " + difference(found)));
      }
      if (!skipped.isEmpty()) {
        print.accept(
            "not compared, since the table stores them in an incompatible type: "
                + String.join(", ", skipped));
      }
      print.accept(
          "%s: the source has %d rows and the table %d; %d keys differ"
              .formatted(
                  count == 0 ? "equal" : "different",
                  ranges.stream().mapToLong(range -> range.getLong(1)).sum(),
                  ranges.stream().mapToLong(range -> range.getLong(2)).sum(),
                  count));
      return count == 0;
    }
  }

  private String difference(Row found) {
    List<Seq<Long>> given = found.getList(1);
    List<Seq<Long>> stored = found.getList(2);
    if (given.isEmpty() || stored.isEmpty()) {
      return given.isEmpty() ? "not in the source" : "not in the table";
    } else if (given.size() > 1 || stored.size() > 1) {
      return "%d rows in the source and %d in the table".formatted(given.size(), stored.size());
    }
    return IntStream.range(0, pairs.size())
        .filter(i -> !given.get(0).apply(i).equals(stored.get(0).apply(i)))
        .mapToObj(i -> pairs.get(i).name())
        .collect(Collectors.joining(", ", "differs in ", ""));
  }

  private JavaRDD<TypedRow> digests(Dataset<Row> rows, boolean isSource) {
    List<Pair> columns = List.copyOf(pairs);
    List<Pair> named = List.copyOf(key.isEmpty() ? pairs : key);
    return TypedRow.read(rows)
        .map(
            row -> {
              String name =
                  named.stream()
                      .map(pair -> pair.name() + "=" + readable(pair, pair.text(row, isSource)))
                      .collect(Collectors.joining(", "));
              Object[] digests =
                  columns.stream()
                      .map(
                          pair ->
                              MurmurHash3.hash128x64(pair.text(row, isSource).getBytes(UTF_8))[0])
                      .toArray();
              return TypedRow.of(
                  new Object[] {SparkValues.of(name), SparkValues.array(digests), isSource},
                  DIGESTS);
            });
  }

  private static String readable(Pair column, String text) {
    return column.form().kind() == CommonForm.Kind.NUMBER && text.matches("-?[\\d.]+E\\+\\d\\d?")
        ? new BigDecimal(text).toPlainString()
        : text;
  }

  /** Adds a top-level column for each nested field, such as {@code user.id}. */
  private static Dataset<Row> withFields(Dataset<Row> rows, List<String> fields) {
    return rows.withColumns(
        fields.stream()
            .filter(field -> field.contains("."))
            .collect(Collectors.toMap(field -> field, functions::col)));
  }
}
