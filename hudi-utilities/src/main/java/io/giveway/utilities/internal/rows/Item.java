package io.giveway.utilities.internal.rows;

import io.giveway.clustering.internal.config.StreamerOptions;
import java.util.Map;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One record of the input, read or not.
 *
 * @param origin its file and line, or its partition and offset
 * @param source its Kafka partition, or else empty text
 * @param raw as it was in the input; empty text if the format has no such thing
 * @param fields maps, lists and plain Java values, as {@link Trees} has them
 * @param type the types that the format declares, if it does
 * @param error why it cannot be read, or else empty text
 */
public record Item(
    String origin,
    String source,
    String raw,
    Map<?, ?> fields,
    @Nullable StructType type,
    String error) {
  public static Item of(String origin, String raw, Map<?, ?> fields) {
    return new Item(origin, "", raw, fields, null, "");
  }

  public static Item typed(String origin, Map<?, ?> fields, StructType type) {
    return new Item(origin, "", "", fields, type, "");
  }

  public static Item unreadable(String origin, String raw, String error) {
    return new Item(origin, "", raw, Map.of(), null, error);
  }

  public Item from(String partition) {
    return new Item(origin, partition, raw, fields, type, error);
  }

  BadInput refusal(String reason) {
    return new BadInput(
        "%s: %s. Nothing of this round was committed. Correct the record, or set %s to put such records aside."
            .formatted(origin, reason, StreamerOptions.REJECTS.key()));
  }
}
