package io.giveway.utilities.internal.streamer;

import io.giveway.spark.internal.support.LatestRows;
import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.rows.BadInputException;
import io.giveway.utilities.internal.rows.ColumnNames;
import io.giveway.utilities.internal.shim.RowCache;
import io.giveway.utilities.internal.table.StoredRows;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/**
 * Takes a database's row out of its old partition when its partition column changes. Hudi's usual
 * indexes look for a key only in the row's own partition, and a delete may not even say which that
 * is.
 *
 * @param isDelete whether a row deletes its key
 * @param isUpdate whether it is known to change a row that was there
 * @param ordering the columns that order the rows of a key
 */
record MovedRows(StreamSetup setup, Column isDelete, Column isUpdate, List<String> ordering) {
  private static final String KEY = "_giveway_key";
  private static final String PARTITION = "_giveway_partition";

  /**
   * The latest row of each key unless that is a delete, and Hudi's keys of the stored rows that are
   * to go.
   */
  record Placed(Dataset<Row> rows, Optional<Dataset<Row>> deletes) {}

  /**
   * Empty if no row can move.
   *
   * @param primaryKey the columns of the database's own key, if they are known
   */
  Optional<Placed> place(
      Dataset<Row> rows,
      Optional<Supplier<Dataset<Row>>> table,
      Supplier<List<String>> primaryKey,
      Consumer<RowCache> kept) {
    List<String> partitions = setup.partitionFields();
    if (!setup.isUpsert()
        || setup.hasGlobalIndex()
        || setup.keys().containsAll(partitions)
        || !Stream.of(setup.keys(), partitions)
            .flatMap(List::stream)
            .allMatch(
                field ->
                    List.of(rows.columns()).contains(StringUtils.substringBefore(field, ".")))) {
      return Optional.empty();
    }
    String scope = scope(primaryKey);
    if (scope.equals("partition")) {
      return Optional.empty();
    }
    Dataset<Row> all = labelled(rows);
    Optional<Dataset<Row>> stored =
        table.map(found -> labelled(StoredRows.having(found.get(), setup.keys(), rows)));
    if (scope.equals("auto")) {
      requireUnique(all, stored);
    }
    RowCache latest =
        RowCache.of(
            LatestRows.of(
                    all,
                    List.of(KEY),
                    ordering.stream().filter(List.of(rows.columns())::contains).toList())
                .where(functions.not(isDelete)));
    kept.accept(latest);
    return Optional.of(
        new Placed(
            latest.frame().drop(KEY, PARTITION),
            stored.map(
                old ->
                    StoredRows.hudiKeys(
                        StoredRows.lacking(old, latest.frame().select(KEY, PARTITION))))));
  }

  private String scope(Supplier<List<String>> primaryKey) {
    String chosen = setup.settings().get(StreamerOptions.KEY_SCOPE);
    List<String> key =
        chosen.equals("auto")
            ? primaryKey.get().stream().map(ColumnNames::fold).toList()
            : List.of();
    if (key.isEmpty()) {
      return chosen;
    }
    Set<String> columns = setup.keys().stream().map(ColumnNames::fold).collect(Collectors.toSet());
    if (columns.containsAll(key)) {
      return "table";
    }
    setup.partitionFields().forEach(field -> columns.add(ColumnNames.fold(field)));
    return columns.containsAll(key) ? "partition" : chosen;
  }

  /** Two rows of one key in two partitions may be one that has moved, or two that share the key. */
  private void requireUnique(Dataset<Row> rows, Optional<Dataset<Row>> stored) {
    Dataset<Row> added =
        rows.select(
            functions.col(KEY),
            functions
                .when(functions.not(isUpdate.or(isDelete)), functions.col(PARTITION))
                .as(PARTITION),
            functions.when(isDelete, 1).otherwise(0).as("deletes"));
    Dataset<Row> all =
        stored
            .map(
                old ->
                    added.union(
                        old.select(functions.col(KEY), functions.col(PARTITION), functions.lit(0))))
            .orElse(added);
    for (Row shared :
        all.groupBy(KEY)
            .agg(functions.expr("count(DISTINCT %s) - sum(deletes)".formatted(PARTITION)).as("n"))
            .where("n > 1")
            .takeAsList(1)) {
      throw new BadInputException(
          "The key %s is in several partitions, and the feed does not say whether that is one row that has moved. Nothing of this round was committed. If %s is unique in the whole table, set %s=table; otherwise set that to partition."
              .formatted(
                  shared.getStruct(0).mkString(", "),
                  String.join(", ", setup.keys()),
                  StreamerOptions.KEY_SCOPE.key()));
    }
  }

  private Dataset<Row> labelled(Dataset<Row> rows) {
    return rows.withColumn(KEY, struct(setup.keys(), column -> column))
        .withColumn(
            PARTITION,
            struct(setup.partitionFields(), column -> column.cast(DataTypes.StringType)));
  }

  private static Column struct(List<String> fields, UnaryOperator<Column> form) {
    return functions.struct(
        IntStream.range(0, fields.size())
            .mapToObj(i -> form.apply(functions.col(fields.get(i))).as("field" + i))
            .toArray(Column[]::new));
  }
}
