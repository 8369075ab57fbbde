package io.giveway.utilities;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.Jvm;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;

/** A real Kafka broker on loopback, in KRaft mode. */
final class TestKafka implements AutoCloseable {
  final String servers;
  final Admin admin;
  private final KafkaRaftServer broker;
  private final KafkaProducer<byte[], byte[]> producer;

  TestKafka(Path data) throws IOException {
    List<Integer> ports = Jvm.freePorts(2);
    servers = "127.0.0.1:" + ports.get(0);
    String config =
        """
        process.roles=broker,controller
        node.id=1
        listeners=PLAINTEXT://%s,CONTROLLER://127.0.0.1:%d
        advertised.listeners=PLAINTEXT://%1$s
        controller.listener.names=CONTROLLER
        controller.quorum.voters=1@127.0.0.1:%2$d
        log.dirs=%s
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        log.cleaner.enable=false
        num.partitions=3
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        transaction.state.log.num.partitions=1
        """
            .formatted(servers, ports.get(1), data.resolve("logs"));
    Path file = Files.writeString(data.resolve("server.properties"), config);
    assertThat(
            StorageTool.execute(
                new String[] {"format", "-t", Uuid.randomUuid().toString(), "-c", file.toString()},
                new PrintStream(OutputStream.nullOutputStream())))
        .isZero();
    Properties properties = new Properties();
    properties.load(new StringReader(config));
    broker = new KafkaRaftServer(KafkaConfig.fromProps(properties), Time.SYSTEM);
    broker.startup();
    admin = Admin.create(Map.of("bootstrap.servers", servers));
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", servers, "enable.idempotence", "false"),
            new ByteArraySerializer(),
            new ByteArraySerializer());
  }

  String newTopic(int partitions) throws Exception {
    String topic = "t" + UUID.randomUUID();
    admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
    return topic;
  }

  void send(String topic, int partition, byte[] value) throws Exception {
    producer.send(new ProducerRecord<>(topic, partition, null, value)).get();
  }

  /** Single quotes stand for double ones. */
  void send(String topic, int partition, String... messages) throws Exception {
    for (String message : messages) {
      send(topic, partition, message.replace('\'', '"').getBytes(UTF_8));
    }
  }

  /** With a key, and with headers that have these names. */
  void sendKeyed(String topic, int partition, String key, String message, String... headers)
      throws Exception {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            topic,
            partition,
            key.replace('\'', '"').getBytes(UTF_8),
            message.replace('\'', '"').getBytes(UTF_8));
    Stream.of(headers).forEach(name -> record.headers().add(name, new byte[0]));
    producer.send(record).get();
  }

  void sendAt(long millis, String topic, String message) throws Exception {
    producer
        .send(
            new ProducerRecord<>(
                topic, 0, millis, null, message.replace('\'', '"').getBytes(UTF_8)))
        .get();
  }

  @Override
  public void close() {
    producer.close();
    admin.close();
    broker.shutdown();
    broker.awaitShutdown();
  }
}
