package io.giveway.utilities;

import com.google.common.util.concurrent.Futures;
import io.apicurio.registry.utils.converter.avro.AvroData;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.ChangeEventFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Future;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;

/**
 * Stands for Kafka Connect with one of Debezium's connectors: it runs the connector, and sends each
 * event with its key and headers to Kafka. Arguments: the connector's properties, the brokers, and
 * a folder. With {@code value.converter=avro} it sends Avro, and puts the schemas into that folder.
 */
public final class DebeziumApp {
  private final Map<String, String> options = new HashMap<>();
  private final Map<Boolean, JsonConverter> json = new HashMap<>();
  private final Path folder;

  private DebeziumApp(Properties properties, Path folder) {
    properties.forEach((key, value) -> options.put(key.toString(), value.toString()));
    this.folder = folder;
    for (boolean isKey : List.of(true, false)) {
      json.put(isKey, new JsonConverter());
      json.get(isKey)
          .configure(
              new AbstractConfig(new ConfigDef(), options)
                  .originalsWithPrefix(isKey ? "key.converter." : "value.converter."),
              isKey);
    }
  }

  public static void main(String[] args) throws IOException {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, error) -> {
              error.printStackTrace();
              Runtime.getRuntime().halt(1);
            });
    Properties properties = new Properties();
    properties.load(new StringReader(Files.readString(Path.of(args[0]))));
    DebeziumApp app = new DebeziumApp(properties, Path.of(args[2]));
    properties.keySet().removeIf(key -> key.toString().contains(".converter"));
    properties.putAll(
        Map.of(
            "offset.storage.file.filename",
            args[2] + "/offsets",
            "offset.flush.interval.ms",
            "3000",
            "poll.interval.ms",
            "50",
            "record.processing.order",
            "ORDERED",
            "schema.history.internal",
            "io.debezium.storage.file.history.FileSchemaHistory",
            "schema.history.internal.file.filename",
            args[2] + "/history"));
    KafkaProducer<byte[], byte[]> kafka =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", args[1]),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
        .using(properties)
        .using(
            (DebeziumEngine.CompletionCallback)
                (success, message, error) -> {
                  System.err.println(message);
                  Optional.ofNullable(error).ifPresent(Throwable::printStackTrace);
                })
        .notifying(
            (events, committer) -> {
              List<Future<RecordMetadata>> sent =
                  events.stream().map(event -> kafka.send(app.message(event.record()))).toList();
              for (int i = 0; i < sent.size(); i++) {
                Futures.getUnchecked(sent.get(i));
                if (events.get(i).record().topic().endsWith("marks")) {
                  System.out.println(events.get(i).record().key());
                }
                committer.markProcessed(events.get(i));
              }
              committer.markBatchFinished();
            })
        .build()
        .run();
    Runtime.getRuntime().halt(1);
  }

  private ProducerRecord<byte[], byte[]> message(SourceRecord event) {
    ProducerRecord<byte[], byte[]> message =
        new ProducerRecord<>(
            event.topic(),
            bytes(event.topic(), event.keySchema(), event.key(), true),
            bytes(event.topic(), event.valueSchema(), event.value(), false));
    event
        .headers()
        .forEach(
            header ->
                message
                    .headers()
                    .add(
                        header.key(),
                        new SimpleHeaderConverter()
                            .fromConnectHeader(
                                event.topic(), header.key(), header.schema(), header.value())));
    return message;
  }

  private byte[] bytes(
      String topic, org.apache.kafka.connect.data.Schema type, Object value, boolean isKey) {
    if (value == null || !"avro".equals(options.get("value.converter"))) {
      return json.get(isKey).fromConnectData(topic, value == null ? null : type, value);
    }
    AvroData avro = new AvroData(10); // A new one, since its cache goes by names alone.
    Schema schema = avro.fromConnectSchema(type);
    int id = schema.toString().hashCode() & Integer.MAX_VALUE;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      // What ignore.default.for.nullables sets. This version has no option for it.
      FieldUtils.writeField(avro, "ignoreDefaultForNullables", true, true);
      if (!Files.exists(folder.resolve(id + ".avsc"))) {
        Files.move(
            Files.writeString(folder.resolve("next"), schema.toString()),
            folder.resolve(id + ".avsc"));
      }
      out.write(ByteBuffer.allocate(5).put((byte) 0).putInt(id).array());
      new GenericDatumWriter<>(schema)
          .write(
              avro.fromConnectData(type, value),
              EncoderFactory.get().directBinaryEncoder(out, null));
    } catch (IOException | IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return out.toByteArray();
  }
}
