package io.giveway.utilities.internal.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.utilities.internal.format.JsonRecords;
import io.giveway.utilities.internal.format.RecordLimits;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceRecord;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Turns Kafka's messages into records. Each row has a partition, an offset and a value. */
interface MessageFormat {
  /** Decodes the message values of one task. */
  interface Decoder {
    SourceRecord decode(Origin origin, byte[] value);
  }

  /** Creates the decoder of one task. */
  interface Decoders extends Serializable {
    Decoder get();
  }

  /** Runs on the driver, once for each batch. */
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
              return AvroMessages.unreadable(
                  origin, value, "it is not UTF-8, and is kept in Base64");
            }
          };
        };
  }
}
