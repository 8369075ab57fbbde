package io.giveway.utilities.internal.rows;

import io.giveway.utilities.internal.config.StreamerOptions;
import io.giveway.utilities.internal.shim.TypedRow;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One record of the input, read or not.
 *
 * @param partition its source partition, such as Kafka's; or else empty text
 * @param raw as it was in the input; empty text if the format has no such thing
 * @param parsed the fields of JSON or CSV: maps, lists and plain Java values
 * @param typed in their place, the row of a format that declares its types
 * @param type the types of its fields, as far as its format has any
 * @param error why it cannot be read, or else empty text
 * @param notes what the source says of it beside its columns, of the type {@link SourceData#notes}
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

  /** The same with further fields. {@code wider} has them too. */
  public SourceRecord with(Map<String, @Nullable Object> more, StructType wider) {
    Map<Object, @Nullable Object> all = new LinkedHashMap<>(toMap());
    all.putAll(more);
    return new SourceRecord(origin, partition, raw, all, null, wider, error, notes);
  }

  /** Empty text if it is from none. */
  String file() {
    return partition.isEmpty() && origin.place().contains("/")
        ? StringUtils.substringBeforeLast(origin.place(), ", ")
        : "";
  }

  /** Its fields as plain Java. */
  public Map<?, ?> toMap() {
    return typed == null ? parsed : typed.toMap();
  }

  /** Only a database's events have notes, and those cannot be changed in their topic. */
  BadInputException refusal(String reason) {
    String cure =
        notes == null
            ? "Correct the record, or set %s to put such records aside"
            : "If the value is wrong, correct the row in the database, and set %s to pass over this event. If it is right, mirror into a new table";
    return new BadInputException(
        "%s: %s. Nothing of this round was committed. %s."
            .formatted(origin, reason, cure.formatted(StreamerOptions.REJECTS.key())));
  }
}
