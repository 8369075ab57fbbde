package io.giveway.utilities.internal.rows;

import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.shim.TypedRow;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One input record, which may be unreadable.
 *
 * @param partition its source partition, such as Kafka's; otherwise empty
 * @param raw its original text; empty if the format has none
 * @param parsed the fields of JSON or CSV: maps, lists and plain Java values
 * @param typed the row, instead of {@code parsed}, if the format declares its types
 * @param type the field types that the format declares, if any
 * @param error why the record cannot be read; empty if it can
 * @param notes metadata from the source that is not a column, of type {@link SourceData#notes}
 */
public record SourceRecord(
    Origin origin,
    String partition,
    String raw,
    Map<?, ?> parsed,
    @Nullable TypedRow typed,
    StructType type,
    String error,
    @Nullable TypedRow notes) {
  static final StructType NONE = new StructType();

  public static SourceRecord of(Origin origin, String raw, Map<?, ?> parsed) {
    return of(origin, raw, parsed, NONE);
  }

  public static SourceRecord of(Origin origin, String raw, Map<?, ?> parsed, StructType declared) {
    return new SourceRecord(origin, "", raw, parsed, null, declared, "", null);
  }

  public static SourceRecord of(Origin origin, TypedRow row) {
    return new SourceRecord(origin, "", "", Map.of(), row, row.type(), "", null);
  }

  public static SourceRecord unreadable(Origin origin, String raw, String error) {
    return new SourceRecord(origin, "", raw, Map.of(), null, NONE, error, null);
  }

  public SourceRecord from(String sourcePartition) {
    return new SourceRecord(origin, sourcePartition, raw, parsed, typed, type, error, notes);
  }

  /** Returns a copy with more fields. {@code wider} is the type that includes them. */
  public SourceRecord with(Map<String, @Nullable Object> more, StructType wider) {
    Map<Object, @Nullable Object> all = new LinkedHashMap<>(toMap());
    all.putAll(more);
    return new SourceRecord(origin, partition, raw, all, null, wider, error, notes);
  }

  /** Returns the file that the record came from, or empty text. */
  String file() {
    return partition.isEmpty() && origin.place().contains("/")
        ? StringUtils.substringBeforeLast(origin.place(), ", ")
        : "";
  }

  public Map<?, ?> toMap() {
    return typed == null ? parsed : typed.toMap();
  }

  /** Returns the error. A record with notes is a change event, which the user cannot edit. */
  BadInputException refusal(String reason) {
    String advice =
        notes == null
            ? "Correct the record, or set %s to store such records as rejects"
            : "If the value is wrong, correct the row in the database, and set %s to skip this event. If it is right, mirror into a new table";
    return new BadInputException(
        "%s: %s. Nothing of this batch was committed. %s."
            .formatted(origin, reason, advice.formatted(StreamerOptions.REJECTS.key())));
  }
}
