package io.giveway.utilities.internal.table;

import io.giveway.spark.internal.support.ColumnTypes;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;

/** Looks rows up in the table that is being written. */
public final class StoredRows {
  /** Up to this many keys are looked up with an IN filter, which lets Hudi skip files. */
  private static final int LISTED_KEYS = 1000;

  private StoredRows() {}

  /** Returns the stored rows that match a key. The columns of {@code keys} form the key. */
  public static Dataset<Row> having(Dataset<Row> stored, Dataset<Row> keys) {
    return having(stored, Stream.of(keys.columns()).map(ColumnTypes::quoted).toList(), keys);
  }

  /** Returns the stored rows that match one of {@code rows} on fields such as {@code user.id}. */
  public static Dataset<Row> having(Dataset<Row> stored, List<String> fields, Dataset<Row> rows) {
    List<Column> key = fields.stream().map(functions::col).toList();
    Dataset<Row> keys = rows.select(key.toArray(Column[]::new));
    DataType first = keys.schema().fields()[0].dataType();
    if (key.size() == 1 && (first instanceof IntegralType || first instanceof StringType)) {
      List<Row> listed = keys.takeAsList(LISTED_KEYS + 1);
      if (listed.size() <= LISTED_KEYS) {
        return stored.where(
            key.get(0)
                .isInCollection(listed.stream().map(found -> found.get(0)).distinct().toList()));
      }
    }
    return join(stored, key, keys, "left_semi");
  }

  /** Returns the stored rows that match none of the keys. */
  public static Dataset<Row> lacking(Dataset<Row> stored, Dataset<Row> keys) {
    return join(stored, List.of(columns(List.of(keys.columns()))), keys, "left_anti");
  }

  /** Selects Hudi's meta fields for the record key and the partition path. */
  public static Dataset<Row> hudiKeys(Dataset<Row> stored) {
    return stored.select(
        HoodieRecord.RECORD_KEY_METADATA_FIELD, HoodieRecord.PARTITION_PATH_METADATA_FIELD);
  }

  public static Column column(String name) {
    return functions.col(ColumnTypes.quoted(name));
  }

  public static Column[] columns(List<String> names) {
    return names.stream().map(StoredRows::column).toArray(Column[]::new);
  }

  private static Dataset<Row> join(
      Dataset<Row> stored, List<Column> key, Dataset<Row> keys, String kind) {
    String[] names =
        IntStream.range(0, key.size()).mapToObj(i -> "_giveway_wanted" + i).toArray(String[]::new);
    return stored.join(
        keys.toDF(names),
        IntStream.range(0, names.length)
            .mapToObj(i -> key.get(i).eqNullSafe(column(names[i])))
            .reduce(Column::and)
            .orElseThrow(),
        kind);
  }
}
