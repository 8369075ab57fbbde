package io.giveway.utilities.internal.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.utilities.internal.format.RecordLimits;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.rows.SourceRecord;
import io.giveway.utilities.internal.source.KafkaColumns;
import java.io.Serializable;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.hudi.util.Lazy;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a batch's messages on the executors. The columns of a row are partition, offset, value,
 * time, key, and whether Debezium's headers mark it as half of a primary key change.
 */
record Messages(String topic, RecordLimits limits, boolean withOffsets) implements Serializable {
  static final List<String> COLUMNS =
      List.of(
          "partition",
          "offset",
          "value",
          "unix_millis(timestamp) AS time",
          "key",
          "coalesce(exists(headers, header -> header.key IN ('__debezium.oldkey', '__debezium.newkey')), false)");

  /** Interprets a topic's messages, as plain records or as change events. */
  interface Content {
    SourceData read(Messages messages, Supplier<Dataset<Row>> rows);

    /** Returns the fields of a message's key, if the format defines any. */
    default List<String> key(Dataset<Row> message) {
      return List.of();
    }
  }

  /** Decodes the messages of one task. Returns null for a message that yields no record. */
  interface Decoder {
    @Nullable SourceRecord decode(Origin origin, Row message);
  }

  /** Creates the decoder of one task. */
  interface Decoders extends Supplier<Decoder>, Serializable {}

  /** Returns the content of a topic in which each message value is one record. */
  static Content of(MessageFormat format) {
    return (messages, rows) -> {
      Lazy<MessageFormat.Decoders> prepared = Lazy.lazily(() -> format.prepare(rows.get()));
      return columns -> {
        MessageFormat.Decoders decoders = prepared.get();
        return messages.read(
            rows.get(),
            () -> {
              MessageFormat.Decoder decoder = decoders.get();
              return (origin, message) -> decoder.decode(origin, message.getAs(2));
            });
      };
    };
  }

  JavaRDD<SourceRecord> read(Dataset<Row> rows, Decoders decoders) {
    return rows.javaRDD()
        .mapPartitions(
            part -> {
              Decoder decoder = decoders.get();
              IdentityHashMap<StructType, StructType> types = new IdentityHashMap<>();
              Iterator<@Nullable SourceRecord> records =
                  IteratorUtils.transformedIterator(
                      part,
                      row -> {
                        SourceRecord record = decode(row, decoder);
                        return record != null && withOffsets
                            ? record.with(
                                offsets(row),
                                types.computeIfAbsent(record.type(), KafkaColumns::addTo))
                            : record;
                      });
              return IteratorUtils.filteredIterator(records, Objects::nonNull);
            });
  }

  private @Nullable SourceRecord decode(Row row, Decoder decoder) {
    Origin origin =
        new Origin("topic " + topic + ", partition " + row.getInt(0) + ", offset ", row.getLong(1));
    byte[] value = row.getAs(2);
    SourceRecord decoded =
        value.length > limits.size()
            ? limits.tooLarge(origin, new String(value, 0, limits.size(), UTF_8))
            : decoder.decode(origin, row);
    return decoded == null ? null : decoded.from(String.valueOf(row.getInt(0)));
  }

  private static Map<String, @Nullable Object> offsets(Row row) {
    String[] names = KafkaColumns.TYPE.fieldNames();
    Map<String, @Nullable Object> values =
        new HashMap<>(Map.of(names[0], row.get(1), names[1], row.get(0), names[2], row.get(3)));
    values.put(names[3], row.isNullAt(4) ? null : new String(row.<byte[]>getAs(4), UTF_8));
    return values;
  }
}
