package io.giveway.utilities.internal.streamer;

import io.giveway.utilities.internal.table.StoredRows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The rows of AWS DMS: those of a full load, which have no {@code Op}, and then changes. */
final class DmsChanges {
  static final String PAYLOAD = "AWSDmsAvroPayload";

  /** Hudi's payload knows no other spelling. */
  static final String OP = "Op";

  private static final String CHANGED = "_giveway_changed";
  private static final String RANK = "_giveway_rank";

  private DmsChanges() {}

  /** A given schema with an optional {@code Op}, which comes first unless it has one. */
  static StructType withOp(StructType type) {
    List<StructField> columns = new ArrayList<>(List.of(type.fields()));
    int at = List.of(type.fieldNames()).indexOf(OP);
    if (at >= 0) {
      columns.remove(at);
    }
    columns.add(Math.max(0, at), DataTypes.createStructField(OP, DataTypes.StringType, true));
    return DataTypes.createStructType(columns);
  }

  /** What Hudi's {@code AWSDmsTransformer} does. */
  static Dataset<Row> fillOp(Dataset<Row> rows) {
    return rows.withColumn(
        OP,
        List.of(rows.columns()).contains(OP)
            ? functions.coalesce(rows.col(OP), functions.lit(""))
            : functions.lit(""));
  }

  /**
   * Puts each key's changes in one task, in their order. Of two with equal ordering values, as
   * those of one transaction have, Hudi takes the one that it meets last. DMS names its change
   * files by their times.
   */
  static Dataset<Row> inOrder(
      Dataset<Row> rows, List<String> keys, List<String> identity, List<String> ordering) {
    List<String> columns = List.of(rows.columns());
    if (keys.isEmpty() || !columns.containsAll(keys) || !columns.contains(OP)) {
      return rows;
    }
    Column file = functions.substring_index(functions.input_file_name(), "/", -1);
    Column isChange = functions.not(file.startsWith("LOAD"));
    // A change that was cached during the full load has an earlier time than the loaded row.
    return rows.withColumn(
            RANK,
            functions.struct(isChange.as("change"), file, functions.monotonically_increasing_id()))
        .repartition(StoredRows.columns(keys))
        .withColumn(
            CHANGED,
            functions.max(RANK + ".change").over(Window.partitionBy(StoredRows.columns(identity))))
        .where(RANK + ".change OR NOT " + CHANGED)
        .sortWithinPartitions(
            Stream.of(
                    Stream.of(RANK + ".change"),
                    ordering.stream().filter(columns::contains),
                    Stream.of(RANK))
                .flatMap(names -> names)
                .map(functions::col)
                .toArray(Column[]::new))
        .drop(RANK, CHANGED);
  }
}
