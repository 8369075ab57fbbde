package io.giveway.utilities.internal.source.kafka;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.Settings;
import io.giveway.utilities.internal.format.AvroRecords;
import io.giveway.utilities.internal.rows.Origin;
import io.giveway.utilities.internal.rows.SourceRecord;
import io.giveway.utilities.internal.source.SchemaProvider;
import io.giveway.utilities.internal.source.SchemaRegistry;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;

/** Decodes Avro in the schema registry's wire format, or else plain Avro of the source schema. */
final class AvroMessages implements MessageFormat {
  private static final int HEADER = 5;
  private static final int BARE = -1;

  /** Creates the function that converts the Avro records of one schema to source records. */
  interface Reading extends Serializable {
    BiFunction<Origin, GenericRecord, SourceRecord> of(Schema schema);
  }

  private final Reading reading;
  private final SchemaProvider schemas;
  private final Optional<List<String>> registry;
  private final Map<Integer, String> known = new HashMap<>();

  AvroMessages(Settings settings, SchemaProvider schemas) {
    this(settings, schemas, schema -> new AvroRecords(schema)::read);
  }

  AvroMessages(Settings settings, SchemaProvider schemas, Reading reading) {
    this.reading = reading;
    this.schemas = schemas;
    this.registry = registry(settings);
    if (registry.isEmpty() && schemas.sourceText().isEmpty()) {
      throw new GivewayException(
          "Avro messages need their schema. Set schema.registry.url, or give a schema file with --schemaprovider-class.");
    }
  }

  static Optional<List<String>> registry(Settings settings) {
    return settings
        .text("schema.registry.url")
        .or(() -> settings.find(SchemaProvider.SOURCE_URL))
        .map(SchemaRegistry::roots);
  }

  @Override
  public Decoders prepare(Dataset<Row> messages) {
    if (registry.isEmpty()) {
      return decoders(Map.of(BARE, schemas.sourceText().orElseThrow()), reading);
    }
    // Only the driver asks the registry, so its credentials stay there.
    List<byte[]> headers =
        messages
            .selectExpr("substring(value, 1, " + HEADER + ") AS head")
            .where("head IS NOT NULL")
            .distinct()
            .as(Encoders.BINARY())
            .collectAsList();
    for (byte[] header : headers) {
      Optional<Integer> id = id(header).filter(found -> !known.containsKey(found));
      if (id.isPresent()) {
        schemas
            .registry()
            .fetch("the schema registry", registry.get(), "/schemas/ids/" + id.get())
            .ifPresent(text -> known.put(id.get(), text));
      }
    }
    return decoders(Map.copyOf(known), reading);
  }

  private static Optional<Integer> id(byte[] value) {
    return value.length >= HEADER && value[0] == 0
        ? Optional.of(ByteBuffer.wrap(value).getInt(1)).filter(id -> id >= 0)
        : Optional.empty();
  }

  private static Decoders decoders(Map<Integer, String> texts, Reading reading) {
    boolean bare = texts.containsKey(BARE);
    return () -> {
      Map<Integer, Decoder> byId = new HashMap<>();
      return (origin, value) -> {
        Optional<Integer> id = bare ? Optional.of(BARE) : id(value);
        String text = id.map(texts::get).orElse(null);
        if (text == null) {
          return unreadable(
              origin,
              value,
              id.map(unknown -> "the registry has no schema " + unknown)
                  .orElse("it does not begin with a schema id"));
        }
        return byId.computeIfAbsent(
                id.get(),
                key -> decoder(new Schema.Parser().parse(text), bare ? 0 : HEADER, reading))
            .decode(origin, value);
      };
    };
  }

  private static Decoder decoder(Schema schema, int skipped, Reading reading) {
    GenericDatumReader<GenericRecord> reader = new GenericDatumReader<>(schema);
    BiFunction<Origin, GenericRecord, SourceRecord> records = reading.of(schema);
    return (origin, value) -> {
      try {
        // Validate by skipping first: reading a corrupt length could allocate gigabytes.
        BinaryDecoder trial =
            DecoderFactory.get().binaryDecoder(value, skipped, value.length - skipped, null);
        GenericDatumReader.skip(schema, trial);
        if (!trial.isEnd()) {
          throw new IOException("bytes are left over");
        }
        return records.apply(
            origin,
            reader.read(
                null,
                DecoderFactory.get().binaryDecoder(value, skipped, value.length - skipped, null)));
      } catch (IOException | RuntimeException e) {
        boolean hasId = skipped == 0 && id(value).isPresent();
        String hint = hasId ? "; if it begins with a schema id, set schema.registry.url" : "";
        return unreadable(
            origin, value, "it is not valid Avro for the schema " + schema.getName() + hint);
      }
    };
  }

  static SourceRecord unreadable(Origin origin, byte[] value, String reason) {
    return SourceRecord.unreadable(origin, Base64.getEncoder().encodeToString(value), reason);
  }
}
