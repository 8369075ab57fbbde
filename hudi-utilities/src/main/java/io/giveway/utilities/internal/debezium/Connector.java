package io.giveway.utilities.internal.debezium;

import io.giveway.table.internal.config.Settings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Debezium's connectors, with the columns that come from the {@code source} of their events. */
public enum Connector {
  POSTGRES(
      "db_shard_source_partition STRING, db_schema_source_partition STRING, _event_origin_ts_ms LONG, _event_tx_id LONG, _event_lsn LONG, _event_xmin LONG",
      "name, schema, ts_ms, txId, lsn, xmin"),
  MYSQL(
      "db_shard_source_partition STRING, _event_origin_ts_ms LONG, _event_bin_file STRING, _event_pos LONG, _event_row INT",
      "name, ts_ms, file, pos, row");

  /** The operation: c (insert), u (update), d (delete) or r (a row of a snapshot). */
  public static final String OPERATION = "_change_operation_type";

  /** When the connector made the event. */
  static final String PROCESSED = "_upstream_event_processed_ts_ms";

  /** When the database made the change. */
  static final String CHANGED = "_event_origin_ts_ms";

  static final String LSN = "_event_lsn";
  static final String FILE = "_event_bin_file";
  static final String POS = "_event_pos";
  static final String SEQUENCE = "_event_seq";

  private final String columns;
  private final String fields;

  Connector(String columns, String fields) {
    this.columns = columns;
    this.fields = fields;
  }

  /** Returns the columns that hold an event's position in the database's log. */
  public List<String> placeColumns() {
    return this == POSTGRES ? List.of(LSN) : List.of(FILE, POS);
  }

  /** Returns the metadata columns that Hudi's streamer puts before the row's columns. */
  StructType leadingColumns() {
    return StructType.fromDDL("%s STRING, %s LONG, %s".formatted(OPERATION, PROCESSED, columns));
  }

  /** Returns the {@code source} field that fills each leading column, from the third on. */
  List<String> sourceFields() {
    return Settings.split(fields);
  }

  /** Whether the column is metadata of the event, and not a column of the database's row. */
  static boolean isOfEvent(String column) {
    return column.matches(
        "_event_(origin_ts_ms|tx_id|lsn|xmin|bin_file|pos|row|seq)|db_(shard|schema)_source_partition|_hoodie_.*|%s|%s"
            .formatted(OPERATION, PROCESSED));
  }

  /** Returns {@link LogPlace#number} as a Spark column. */
  Column number() {
    return functions.col(this == POSTGRES ? LSN : POS);
  }

  /** Returns {@link LogPlace#file} as a Spark column. */
  Column file() {
    return this == POSTGRES ? functions.lit("") : functions.col(FILE);
  }

  LogPlace place(Function<String, @Nullable Object> columns) {
    return new LogPlace(
        this == POSTGRES ? "" : Objects.toString(columns.apply(FILE), ""),
        ConnectValues.number(columns.apply(this == POSTGRES ? LSN : POS)));
  }

  /** Returns the values of Hudi's ordering columns for a log position. */
  Map<String, Object> columnsAt(LogPlace place) {
    return this == POSTGRES
        ? Map.of(LSN, place.number())
        : Map.of(
            FILE,
            place.file(),
            POS,
            place.number(),
            SEQUENCE,
            place.suffix() + "." + place.number());
  }
}
