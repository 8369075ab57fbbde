package io.giveway.utilities.internal.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Json;
import io.giveway.utilities.internal.debezium.ChangeData;
import io.giveway.utilities.internal.debezium.ChangeEvents;
import io.giveway.utilities.internal.debezium.ConnectType;
import io.giveway.utilities.internal.debezium.Connector;
import io.giveway.utilities.internal.debezium.Envelope;
import io.giveway.utilities.internal.format.RecordLimits;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceData;
import io.giveway.utilities.internal.rows.SourceRecord;
import io.giveway.utilities.internal.source.SchemaProvider;
import io.giveway.utilities.internal.source.SourceFactory;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.hudi.util.Lazy;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Debezium's messages: Avro in a registry's wire format, or JSON with or without its schema. */
final class DebeziumMessages implements Messages.Content {
  private static final String ENVELOPE = "envelope";

  private final SparkSession spark;
  private final Connector connector;
  private final SchemaProvider schemas;
  private final MessageFormat json;
  private final Optional<MessageFormat> avro;

  DebeziumMessages(Connector connector, SourceFactory.Context context) {
    Settings settings = context.settings();
    this.spark = context.spark();
    this.connector = connector;
    this.schemas = context.schemas();
    this.json = MessageFormat.json(RecordLimits.of(settings));
    this.avro =
        AvroMessages.registry(settings)
            .map(unused -> new AvroMessages(settings, schemas, Envelopes::ofAvro));
  }

  @Override
  public SourceData read(Messages messages, Supplier<Dataset<Row>> rows) {
    Lazy<Formats> prepared = Lazy.lazily(() -> prepare(rows.get()));
    return new ChangeData(
        spark,
        connector,
        readers -> {
          Formats formats = prepared.get();
          return messages.read(rows.get(), () -> decoder(formats, readers.get()));
        });
  }

  @Override
  public List<String> key(Dataset<Row> message) {
    return key(new Envelopes(prepare(message)), message.first());
  }

  private static Messages.Decoder decoder(Formats formats, ChangeEvents events) {
    Envelopes values = new Envelopes(formats);
    Envelopes keys = new Envelopes(formats);
    return (origin, message) -> {
      byte[] value = message.getAs(2);
      SourceRecord decoded = values.decode(origin, value);
      return decoded.parsed().get(ENVELOPE) instanceof Envelope event
          ? events.read(
              origin,
              event,
              key(keys, message),
              message.getBoolean(5),
              () -> value[0] == 0 ? event.payload().toString() : new String(value, UTF_8))
          : decoded;
    };
  }

  /** Returns the fields of the message's key; none if it is not a record, such as plain text. */
  private static List<String> key(Envelopes keys, Row message) {
    byte[] key = message.getAs(4);
    return key != null
            && key.length > 0
            && keys.decode(new Origin("", -1), key).parsed().get(ENVELOPE)
                instanceof Envelope fields
        ? fields.columns()
        : List.of();
  }

  private Formats prepare(Dataset<Row> messages) {
    Dataset<Row> both = messages.selectExpr("explode(array(value, key)) AS value");
    return new Formats(
        schemas.sourceText().orElse(""),
        json.prepare(both),
        avro.map(format -> format.prepare(both))
            .orElse(
                () ->
                    (origin, value) ->
                        AvroMessages.unreadable(
                            origin, value, "it is Avro, and schema.registry.url is not set")));
  }

  /** {@code declared} is the Avro schema for JSON that has none of its own, or empty text. */
  private record Formats(String declared, MessageFormat.Decoders json, MessageFormat.Decoders avro)
      implements Serializable {}

  /** Decodes keys or values, each into a record whose one field is an {@link Envelope}. */
  private static final class Envelopes {
    private static final byte[] PAYLOAD = "},\"payload\":".getBytes(UTF_8);

    private final MessageFormat.Decoder json;
    private final MessageFormat.Decoder avro;
    private final ConnectType declared;
    private final Map<Object, ConnectType> types = new HashMap<>();

    /**
     * The schema prefix of the latest JSON message. It is most of a message, so it is parsed once.
     */
    private byte[] head = {};

    private ConnectType headType = ConnectType.UNKNOWN;

    Envelopes(Formats formats) {
      this.json = formats.json().get();
      this.avro = formats.avro().get();
      this.declared =
          formats.declared().isEmpty()
              ? ConnectType.UNKNOWN
              : ConnectType.of(new Schema.Parser().parse(formats.declared()));
    }

    SourceRecord decode(Origin origin, byte[] message) {
      if (message[0] == 0) {
        return avro.decode(origin, message);
      }
      if (head.length > 0
          && message.length > head.length
          && Arrays.equals(message, 0, head.length, head, 0, head.length)) {
        byte[] rest = Arrays.copyOfRange(message, head.length - PAYLOAD.length + 1, message.length);
        rest[0] = '{';
        Object payload = json.decode(origin, rest).parsed().get("payload");
        if (payload != null) {
          return of(origin, headType, payload);
        }
      }
      SourceRecord record = json.decode(origin, message);
      Map<?, ?> fields = record.parsed();
      if (!record.error().isEmpty()) {
        return record;
      }
      Object payload = fields.get("payload") instanceof Map<?, ?> wrapped ? wrapped : fields;
      if (!(fields.get("schema") instanceof Map)) {
        return of(origin, declared, payload);
      }
      headType =
          types.computeIfAbsent(
              fields.get("schema"), schema -> ConnectType.of(Json.parse(Json.format(schema))));
      int end = Bytes.indexOf(message, PAYLOAD);
      head = Arrays.copyOf(message, end < 0 ? 0 : end + PAYLOAD.length);
      return of(origin, headType, payload);
    }

    static BiFunction<Origin, GenericRecord, SourceRecord> ofAvro(Schema schema) {
      ConnectType type = ConnectType.of(schema);
      return (origin, event) -> of(origin, type, event);
    }

    private static SourceRecord of(Origin origin, ConnectType type, Object payload) {
      return SourceRecord.of(origin, "", Map.of(ENVELOPE, new Envelope(type, payload)));
    }
  }
}
