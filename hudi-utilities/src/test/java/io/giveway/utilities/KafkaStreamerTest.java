package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Field;
import com.google.protobuf.Type;
import com.sun.net.httpserver.HttpServer;
import io.giveway.table.internal.util.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The streamer on a real broker. */
class KafkaStreamerTest extends StreamerTestBase {
  private static final String FIELDS = "{'name':'id','type':'long'}";

  private static TestKafka kafka;
  private String topic;

  @BeforeAll
  static void startBroker(@TempDir Path data) throws IOException {
    kafka = new TestKafka(data);
  }

  @AfterAll
  static void stopBroker() {
    kafka.close();
  }

  @BeforeEach
  void makeTopic() throws Exception {
    topic = kafka.newTopic(2);
    conf.putAll(
        Map.of(
            "bootstrap.servers",
            kafka.servers,
            "hoodie.deltastreamer.source.kafka.topic",
            topic,
            "auto.offset.reset",
            "earliest",
            "ssl.key.password",
            "s3cret"));
  }

  @Test
  void readsFromTheLatestInBoundedRoundsAndPicksUpANewPartition() throws Exception {
    conf.remove("auto.offset.reset");
    conf.putAll(
        Map.of(
            "hoodie.streamer.kafka.source.maxEvents",
            "2",
            "group.id",
            "g",
            "hoodie.streamer.source.kafka.enable.commit.offset",
            "true"));
    kafka.send(topic, 0, "{'id':0}");
    json().lines(0);
    kafka.send(topic, 0, "{'id':1}", "{'id':2}");
    kafka.send(topic, 1, "{'id':3}");
    kafka.send(topic, 1, (byte[]) null);
    assertThat(json().out()).contains("2 rows, 0 rejects, lag 2");
    kafka.admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(3))).all().get();
    kafka.send(topic, 2, "{'id':4,'more':true}");
    json("--source-limit", "10").lines(0);
    assertThat(rows("id", "more"))
        .containsExactlyInAnyOrder("1|null", "2|null", "3|null", "4|true");
    assertThat(lastCommit()).containsEntry("deltastreamer.checkpoint.key", topic + ",0:3,1:2,2:1");
    assertThat(lastCommit().toString()).doesNotContain("s3cret");
    assertThat(
            kafka
                .admin
                .listConsumerGroupOffsets("g")
                .partitionsToOffsetAndMetadata()
                .get()
                .get(new TopicPartition(topic, 0))
                .offset())
        .isEqualTo(3);
  }

  @Test
  void lostOffsetsAndBadMessagesFailUnlessTheUserAllowsThem() throws Exception {
    kafka.send(topic, 0, "{'id':1}");
    json().lines(0);
    kafka.send(topic, 0, "{'id':2}", "{'id':3}", "[".repeat(100_000));
    kafka
        .admin
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(2)))
        .all()
        .get();
    assertThat(json().err()).contains("from offset 1, but holds 2 to 4", "failOnDataLoss=false");
    conf.put("hoodie.streamer.source.kafka.enable.failOnDataLoss", "false");
    assertThat(json().err()).contains("partition 0, offset 3", "hoodie.giveway.record.max-depth");
    conf.put("hoodie.giveway.rejects.path", folder.resolve("rejects").toString());
    assertThat(json().out()).contains("1 rows, 1 rejects");
    assertThat(rows("id")).containsExactlyInAnyOrder("1", "3");
    json("--hoodie-conf", "hoodie.streamer.source.kafka.topic=absent")
        .assertRefused("no topic absent");
  }

  @Test
  void startsAtTheGroupsOffsetsOrAtATimeAndSkipsEmptyMessages() throws Exception {
    conf.putAll(Map.of("auto.offset.reset", "group", "group.id", topic));
    kafka.send(topic, 0, "{'id':0}", "{'id':1}", "");
    kafka
        .admin
        .alterConsumerGroupOffsets(
            topic, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(1)))
        .all()
        .get();
    assertThat(json().out()).contains("1 rows, 0 rejects");
    long later = System.currentTimeMillis() + 60_000;
    kafka.send(topic, 0, "{'id':2}");
    kafka.sendAt(later, topic, "{'id':3}");
    conf.put("hoodie.streamer.source.kafka.checkpoint.type", "timestamp");
    json("--checkpoint", "" + later).lines(0);
    assertThat(rows("id")).containsExactlyInAnyOrder("1", "3");
  }

  @Test
  void protobufWithAndWithoutARegistrysHeader() throws Exception {
    conf.putAll(
        Map.of(
            "hoodie.streamer.schemaprovider.proto.class.name",
            Type.class.getName(),
            "hoodie.datasource.write.recordkey.field",
            "name"));
    Type.Builder message =
        Type.newBuilder().addFields(Field.newBuilder().setNumber(7).setKind(Field.Kind.TYPE_BOOL));
    kafka.send(topic, 0, message.setName("bare").build().toByteArray());
    kafka.send(
        topic,
        0,
        ArrayUtils.addAll(
            new byte[] {0, 0, 0, 0, 9, 0}, message.setName("framed").build().toByteArray()));
    stream(
            "--source-class",
            "org.apache.hudi.utilities.sources.ProtoKafkaSource",
            "--schemaprovider-class",
            "org.apache.hudi.utilities.schema.ProtoClassBasedSchemaProvider")
        .lines(0);
    assertThat(rows("name", "fields[0].number", "fields[0].kind", "source_context"))
        .containsExactlyInAnyOrder("bare|7|TYPE_BOOL|null", "framed|7|TYPE_BOOL|null");
  }

  @Test
  @Tag("smoke")
  void avroWithASchemaFile() throws Exception {
    useSchema("source", FIELDS);
    kafka.send(topic, 0, avro(FIELDS, new byte[0], 1));
    stream("--source-class", "avro-kafka", "--schemaprovider-class", "file").lines(0);
    assertThat(rows("id")).containsExactly("1");
  }

  @Test
  void avroWithARegistryWhoseSchemaGrows() throws Exception {
    List<String> versions =
        List.of(FIELDS, FIELDS + ",{'name':'note','type':'string','default':'new'}");
    HttpServer registry =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    registry.createContext(
        "/schemas/ids/",
        exchange -> {
          int id =
              Integer.parseInt(
                  exchange.getRequestURI().getPath().substring("/schemas/ids/".length()));
          boolean found =
              id < 2 && "Basic dTpw".equals(exchange.getRequestHeaders().getFirst("Authorization"));
          exchange.sendResponseHeaders(found ? 200 : 404, 0);
          exchange
              .getResponseBody()
              .write(
                  Json.bytes(
                      found
                          ? Json.object().put("schema", schema(versions.get(id)).toString())
                          : Json.object().put("error_code", 40403)));
          exchange.close();
        });
    registry.start();
    try {
      conf.putAll(
          Map.of(
              "schema.registry.url",
              "http://u:p@127.0.0.1:" + registry.getAddress().getPort(),
              "hoodie.giveway.rejects.path",
              folder.resolve("rejects").toString()));
      for (byte id = 0; id < 3; id++) {
        kafka.send(topic, id % 2, avro(versions.get(id % 2), new byte[] {0, 0, 0, 0, id}, id));
      }
      kafka.send(topic, 0, new byte[] {0, 0, 0, 0, 1, 2, -2, -1, -1, -1, 7});
      stream("--source-class", "org.apache.hudi.utilities.sources.AvroKafkaSource").lines(0);
    } finally {
      registry.stop(0);
    }
    assertThat(rows("id", "note")).containsExactlyInAnyOrder("0|null", "1|new");
    assertThat(linesIn("rejects")).hasSize(2).anyMatch(line -> line.contains("has no schema 2"));
  }

  @Test
  void slowestPartitionHoldsTheWatermarkBackThroughATransformer() throws Exception {
    conf.putAll(
        Map.of(
            "hoodie.datasource.write.partitionpath.field",
            "day",
            "sink.partition-commit.trigger",
            "partition-time",
            "sink.partition-commit.delay",
            "1 d",
            "sink.partition-commit.policy.kind",
            "success-file",
            "hoodie.giveway.event-time.field",
            "at",
            "hoodie.streamer.transformer.sql",
            "SELECT id, t AS at, left(t, 10) AS day FROM <SRC>"));
    kafka.send(topic, 0, "{'id':1,'t':'2026-03-05T10:00:00Z'}");
    kafka.send(
        topic,
        1,
        "{'id':2,'t':'2026-03-01T10:00:00Z'}",
        "{'id':3,'t':'2026-03-02T10:00:00Z'}",
        "{'id':4,'t':'2026-03-02T11:00:00Z'}");
    json("--transformer-class", "sql", "--source-limit", "3").lines(0);
    assertThat(table.files())
        .filteredOn(file -> file.endsWith("_SUCCESS"))
        .containsExactly("2026-03-01/_SUCCESS");
  }

  private Cli json(String... flags) {
    return stream(
        Stream.concat(Stream.of("--source-class", "json-kafka", "--op", "insert"), Stream.of(flags))
            .toArray(String[]::new));
  }

  private static Schema schema(String fields) {
    return new Schema.Parser()
        .parse(("{'type':'record','name':'r','fields':[" + fields + "]}").replace('\'', '"'));
  }

  private static byte[] avro(String fields, byte[] header, long id) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(header);
    BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(out, null);
    new GenericDatumWriter<GenericRecord>(schema(fields))
        .write(new GenericRecordBuilder(schema(fields)).set("id", id).build(), encoder);
    return out.toByteArray();
  }
}
