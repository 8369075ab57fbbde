package io.giveway.utilities.internal.streamer;

import io.giveway.utilities.internal.table.StoredRows;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Handles the output of AWS DMS: a full load, whose rows have no {@code Op}, and then changes. */
final class DmsChanges {
  static final String PAYLOAD = "AWSDmsAvroPayload";

  /** Hudi's payload class requires exactly this column name. */
  static final String OP = "Op";

  private static final String CHANGED = "_giveway_changed";
  private static final String RANK = "_giveway_rank";

  private DmsChanges() {}

  /**
   * Makes {@code Op} a nullable string column, and adds it as the first column if it is missing.
   */
  static StructType withOp(StructType type) {
    List<StructField> columns = new ArrayList<>(List.of(type.fields()));
    int at = List.of(type.fieldNames()).indexOf(OP);
    if (at >= 0) {
      columns.remove(at);
    }
    columns.add(Math.max(0, at), DataTypes.createStructField(OP, DataTypes.StringType, true));
    return DataTypes.createStructType(columns);
  }

  /** Fills a missing {@code Op} with "", as Hudi's {@code AWSDmsTransformer} does. */
  static Dataset<Row> fillOp(Dataset<Row> rows) {
    return rows.withColumn(
        OP,
        List.of(rows.columns()).contains(OP)
            ? functions.coalesce(rows.col(OP), functions.lit(""))
            : functions.lit(""));
  }

  /**
   * Puts all changes of a key into one task, in order. Among rows with equal ordering values, such
   * as the rows of one transaction, Hudi keeps the last. DMS names its change files by time.
   */
  static Dataset<Row> inOrder(
      Dataset<Row> rows, List<String> keys, List<String> identity, List<String> ordering) {
    List<String> columns = List.of(rows.columns());
    if (keys.isEmpty() || !columns.containsAll(keys) || !columns.contains(OP)) {
      return rows;
    }
    Column file = functions.substring_index(functions.input_file_name(), "/", -1);
    Column isChange = functions.not(file.startsWith("LOAD"));
    List<String> sortOrder = new ArrayList<>(List.of(RANK + ".change"));
    ordering.stream().filter(columns::contains).forEach(sortOrder::add);
    sortOrder.add(RANK);
    // A change that was cached during the full load has an earlier time than the loaded row.
    return rows.withColumn(
            RANK,
            functions.struct(isChange.as("change"), file, functions.monotonically_increasing_id()))
        .repartition(StoredRows.columns(keys))
        .withColumn(
            CHANGED,
            functions.max(RANK + ".change").over(Window.partitionBy(StoredRows.columns(identity))))
        .where(RANK + ".change OR NOT " + CHANGED)
        .sortWithinPartitions(sortOrder.stream().map(functions::col).toArray(Column[]::new))
        .drop(RANK, CHANGED);
  }
}
