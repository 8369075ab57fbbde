package io.giveway.utilities.internal.source;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.utilities.internal.rows.AvroRecords;
import io.giveway.utilities.internal.rows.Item;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;

/**
 * Avro messages: in a registry's wire format if there is a registry, or else bare, of the source
 * schema.
 */
final class AvroMessages implements Messages {
  private static final int HEADER = 5;
  private static final int BARE = -1;

  private final Schemas schemas;
  private final Optional<String> registry;
  private final Map<Integer, String> known = new HashMap<>();

  AvroMessages(Settings settings, Schemas schemas) {
    this.schemas = schemas;
    this.registry =
        settings
            .text("schema.registry.url")
            .map(urls -> Settings.split(urls).get(0))
            .or(
                () ->
                    settings
                        .text(StockKeys.SOURCE_URL)
                        .map(url -> StringUtils.substringBefore(url, "/subjects/")));
    if (registry.isEmpty() && schemas.sourceText().isEmpty()) {
      throw new GivewayException(
          "Avro messages need their schema. Set schema.registry.url, or give a schema file with --schemaprovider-class.");
    }
  }

  @Override
  public Decoders prepare(Dataset<Row> messages) {
    if (registry.isEmpty()) {
      return decoders(Map.of(BARE, schemas.sourceText().orElseThrow()));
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
      id(header)
          .filter(id -> !known.containsKey(id))
          .ifPresent(
              id ->
                  schemas
                      .fetch(
                          "the schema registry",
                          StringUtils.removeEnd(registry.get(), "/") + "/schemas/ids/" + id)
                      .ifPresent(schema -> known.put(id, schema)));
    }
    return decoders(Map.copyOf(known));
  }

  private static Optional<Integer> id(byte[] value) {
    return value.length >= HEADER && value[0] == 0
        ? Optional.of(ByteBuffer.wrap(value).getInt(1)).filter(id -> id >= 0)
        : Optional.empty();
  }

  private static Decoders decoders(Map<Integer, String> texts) {
    boolean bare = texts.containsKey(BARE);
    return () -> {
      Map<Integer, Decoder> byId = new HashMap<>();
      return (origin, value) -> {
        Optional<Integer> id = bare ? Optional.of(BARE) : id(value);
        return id.filter(texts::containsKey)
            .map(
                found ->
                    byId.computeIfAbsent(
                            found,
                            key ->
                                decoder(
                                    new Schema.Parser().parse(texts.get(key)), bare ? 0 : HEADER))
                        .decode(origin, value))
            .orElseGet(
                () ->
                    unreadable(
                        origin,
                        value,
                        id.map(unknown -> "the registry has no schema " + unknown)
                            .orElse("it does not begin with a schema's id")));
      };
    };
  }

  private static Decoder decoder(Schema schema, int skipped) {
    GenericDatumReader<GenericRecord> reader = new GenericDatumReader<>(schema);
    AvroRecords records = new AvroRecords(schema);
    return (origin, value) -> {
      try {
        // A damaged length would have the reader allocate gigabytes, while skipping takes no
        // memory.
        BinaryDecoder trial =
            DecoderFactory.get().binaryDecoder(value, skipped, value.length - skipped, null);
        GenericDatumReader.skip(schema, trial);
        if (!trial.isEnd()) {
          throw new IOException("bytes are left over");
        }
        return records.item(
            origin,
            reader.read(
                null,
                DecoderFactory.get().binaryDecoder(value, skipped, value.length - skipped, null)));
      } catch (IOException | RuntimeException e) {
        return unreadable(
            origin,
            value,
            "it is not Avro of the schema %s%s"
                .formatted(
                    schema.getName(),
                    skipped == 0 && id(value).isPresent()
                        ? "; if it has a registry's id, set schema.registry.url"
                        : ""));
      }
    };
  }

  private static Item unreadable(String origin, byte[] value, String reason) {
    return Item.unreadable(origin, Base64.getEncoder().encodeToString(value), reason);
  }
}
