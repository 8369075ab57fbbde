package io.giveway.utilities.internal.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.utilities.internal.format.JsonRecords;
import io.giveway.utilities.internal.format.RecordLimits;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceRecord;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Turns Kafka's messages into records. Each row has a partition, an offset and a value. */
interface MessageFormat {
  /** What one task does with each message. */
  interface Decoder {
    SourceRecord decode(Origin origin, byte[] value);
  }

  /** Makes a task's decoder. */
  interface Decoders extends Serializable {
    Decoder get();
  }

  /** On the driver, once for each batch. */
  Decoders prepare(Dataset<Row> messages);

  static MessageFormat json(RecordLimits limits) {
    return messages ->
        () -> {
          JsonRecords records = new JsonRecords(limits);
          return (origin, value) -> {
            try {
              return records.read(
                  origin,
                  StringUtils.removeStart(
                      UTF_8.newDecoder().decode(ByteBuffer.wrap(value)).toString(), "\uFEFF"));
            } catch (CharacterCodingException e) {
              return SourceRecord.unreadable(
                  origin,
                  Base64.getEncoder().encodeToString(value),
                  "it is not UTF-8, and is kept in Base64");
            }
          };
        };
  }
}
