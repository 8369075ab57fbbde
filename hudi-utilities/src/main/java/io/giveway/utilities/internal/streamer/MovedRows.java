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
 * Deletes a database row from its old partition when its partition column changes. Hudi's
 * non-global indexes look for a key only in the incoming row's partition, and a delete event may
 * not name the partition at all.
 *
 * @param isDelete whether a row deletes its key
 * @param isUpdate whether a row is known to update an existing row
 * @param ordering the columns that order the rows of a key
 */
record MovedRows(StreamSetup setup, Column isDelete, Column isUpdate, List<String> ordering) {
  private static final String KEY = "_giveway_key";
  private static final String PARTITION = "_giveway_partition";

  /** For a change feed whose operation column has the given codes for deletes and updates. */
  static MovedRows of(
      StreamSetup setup, String column, String delete, String update, List<String> ordering) {
    Column operation = functions.col(column);
    return new MovedRows(
        setup, operation.eqNullSafe(delete), operation.eqNullSafe(update), ordering);
  }

  /**
   * If rows can change their partition, reduces the batch to the latest row of each key that is not
   * deleted, and deletes the other stored rows of the batch's keys.
   *
   * @param primaryKey the columns of the database's primary key, if known
   */
  void apply(
      BatchRows batch, Optional<Supplier<Dataset<Row>>> table, Supplier<List<String>> primaryKey) {
    Dataset<Row> rows = batch.rows();
    List<String> partitions = setup.partitionFields();
    List<String> columns = List.of(rows.columns());
    boolean hasAllFields =
        Stream.concat(setup.keys().stream(), partitions.stream())
            .allMatch(field -> columns.contains(StringUtils.substringBefore(field, ".")));
    if (!setup.isUpsert()
        || setup.hasGlobalIndex()
        || setup.keys().containsAll(partitions)
        || !hasAllFields) {
      return;
    }
    String scope = scope(primaryKey);
    if (scope.equals("partition")) {
      return;
    }
    Dataset<Row> all = labelled(rows);
    Optional<Dataset<Row>> stored =
        table.map(found -> labelled(StoredRows.having(found.get(), setup.keys(), rows)));
    if (scope.equals("auto")) {
      requireUnique(all, stored);
    }
    List<String> order = ordering.stream().filter(columns::contains).toList();
    RowCache latest =
        RowCache.of(LatestRows.of(all, List.of(KEY), order).where(functions.not(isDelete)));
    batch.keep(latest);
    batch.replaceRows(latest.frame().drop(KEY, PARTITION));
    if (stored.isPresent()) {
      Dataset<Row> stale = StoredRows.lacking(stored.get(), latest.frame().select(KEY, PARTITION));
      batch.deleteKeys(StoredRows.hudiKeys(stale), Optional.empty());
    }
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

  /**
   * Throws if a key is in two partitions and could be either one moved row or two distinct rows.
   */
  private void requireUnique(Dataset<Row> rows, Optional<Dataset<Row>> stored) {
    Column insertedInto =
        functions.when(functions.not(isUpdate.or(isDelete)), functions.col(PARTITION));
    Dataset<Row> all =
        rows.select(
            functions.col(KEY),
            insertedInto.as(PARTITION),
            functions.when(isDelete, 1).otherwise(0).as("deletes"));
    if (stored.isPresent()) {
      all =
          all.union(
              stored.get().select(functions.col(KEY), functions.col(PARTITION), functions.lit(0)));
    }
    for (Row shared :
        all.groupBy(KEY)
            .agg(functions.expr("count(DISTINCT %s) - sum(deletes)".formatted(PARTITION)).as("n"))
            .where("n > 1")
            .takeAsList(1)) {
      throw new BadInputException(
          "The key %s is in several partitions, and the feed does not say whether that is one row that has moved. Nothing of this batch was committed. If %s is unique in the whole table, set %s=table; otherwise set that option to partition."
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
