package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Written events of Debezium's, through a real Kafka: the orders and gaps that a database gives
 * only by chance.
 */
class MirrorTest extends StreamerTestBase {
  private static final String UNAVAILABLE = "'__debezium_unavailable_value'";
  private static final String[] POSTGRES = {"--source-class", "debezium-postgres"};
  private static final String LARGE =
      IntStream.range(0, 500).mapToObj(i -> i + ".5").toList().toString();
  private static TestKafka kafka;

  private String topic;
  private long clock = 1000;

  /**
   * The fields of the row in Kafka Connect's JSON, after its key; null for messages without a
   * schema.
   */
  private String columns;

  @BeforeAll
  static void startKafka(@TempDir Path data) throws IOException {
    kafka = new TestKafka(data);
  }

  @AfterAll
  static void stopKafka() {
    kafka.close();
  }

  @BeforeEach
  void makeTopic() throws Exception {
    topic = kafka.newTopic(2);
    conf.remove("hoodie.datasource.write.recordkey.field");
    conf.putAll(
        Map.of("bootstrap.servers", kafka.servers, "hoodie.streamer.source.kafka.topic", topic));
  }

  @Test
  void transactionThatWasOpenAtTheSnapshotIsAppliedAndARepeatedEventIsNot() throws Exception {
    assertThat(stream(POSTGRES).out()).startsWith("no new input");
    send("r", 1, 2000, "'v':'old'");
    send("r", 2, 2000, "'v':'old'");
    send("u", 2, 1900, "'v':'open'");
    send("c", 3, 2100, "'v':'first'");
    send("u", 3, 2200, "'v':'second'");
    stream(POSTGRES).lines(0);
    send("u", 1, 1950, "'v':'open'");
    sendRaw(3, event("c", 3, "'v':'first'", "'lsn':2100,'ts_ms':1003"));
    stream(POSTGRES).lines(0);
    assertThat(rows("id", "v")).containsExactlyInAnyOrder("1|open", "2|open", "3|second");
  }

  @ParameterizedTest
  @CsvSource({
    "000900, 000002, 9, MERGE_ON_READ",
    "999999, 1000000, 9, COPY_ON_WRITE",
    "999999, 1000000, 6, MERGE_ON_READ",
    "000900, 000002, 6, COPY_ON_WRITE"
  })
  void laterBinlogFileWinsWhateverItsName(String before, String after, String version, String type)
      throws Exception {
    conf.put("hoodie.write.table.version", version);
    String[] flags = {"--source-class", "debezium-mysql", "--table-type", type};
    String place = "'file':'mysql-bin.%s','pos':%d,'ts_ms':1";
    for (int id = 1; id <= 3; id++) {
      sendRaw(id, event("c", id, "'v':'old'", place.formatted(before, 500)));
    }
    stream(flags).lines(0);
    sendRaw(3, event("d", 3, "'v':'old'", place.formatted(before, 600)));
    stream(flags).lines(0);
    sendRaw(1, event("u", 1, "'v':'new'", place.formatted(after, 4)));
    sendRaw(2, event("d", 2, "'v':'old'", place.formatted(after, 5)));
    sendRaw(3, event("c", 3, "'v':'back'", place.formatted(after, 6)));
    stream(flags).lines(0);
    assertThat(rows("id", "v")).containsExactlyInAnyOrder("1|new", "3|back");
    sendRaw(3, event("d", 3, "'v':'back'", place.formatted(after, 7)));
    stream(flags).lines(0);
    kafka.send(
        topic,
        0,
        "{'op':'t','ts_ms':%d,'source':{%s}}".formatted(clock++, place.formatted(after, 8)));
    sendRaw(1, event("c", 1, "'v':'truncated'", place.formatted("000001", 4)));
    sendRaw(3, event("c", 3, "'v':'deleted'", place.formatted("000001", 5)));
    stream(flags).lines(0);
    assertThat(rows("id", "v")).containsExactlyInAnyOrder("1|truncated", "3|deleted");
  }

  @Test
  void rowLeavesItsOldPartitionAndKeepsItsLargeValues() throws Exception {
    conf.put("hoodie.datasource.write.partitionpath.field", "part");
    for (int id = 1; id <= 3; id++) {
      send("c", id, id, "'part':'a','text':'large','list':['x','y,z']");
    }
    stream(POSTGRES).lines(0);
    send("u", 1, 10, "'part':'b','text':%s,'list':[%1$s]".formatted(UNAVAILABLE));
    send("u", 1, 11, "'part':'c','text':%s,'list':[%1$s]".formatted(UNAVAILABLE));
    send("d", 2, 12, "'part':null,'text':null,'list':null");
    stream(POSTGRES).lines(0);
    assertThat(rows("id", "part", "text", "list[1]"))
        .containsExactlyInAnyOrder("1|c|large|y,z", "3|a|large|y,z");
  }

  @Test
  void changedPrimaryKeyKeepsLargeValuesAlsoIfTheLimitPartsItsHalves() throws Exception {
    send("c", 2, 1, "'text':'large'");
    stream(POSTGRES).lines(0);
    for (int id = 2; id <= 3; id++) {
      String place = "'lsn':%d,'ts_ms':%d".formatted(10 * id, clock);
      kafka.sendKeyed(
          topic,
          id % 2,
          "{'id':%d}".formatted(id),
          event("d", id, "'text':null", place),
          "__debezium.newkey");
      kafka.sendKeyed(
          topic,
          (id + 1) % 2,
          "{'id':%d}".formatted(id + 1),
          event("c", id + 1, "'text':" + UNAVAILABLE, place),
          "__debezium.oldkey");
    }
    // A round begins with the partition that lags most. This makes it the one with the first
    // delete.
    send("c", 8, 40, "'text':'other'");
    for (int round = 0;
        !stream("--source-class", "debezium-postgres", "--source-limit", "1")
            .lines(0)
            .get(0)
            .contains("lag 0");
        round++) {
      assertThat(round).isLessThan(4);
    }
    assertThat(rows("id", "text")).containsExactlyInAnyOrder("4|large", "8|other");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '`',
      value = {
        "{'field':'v','type':'string','optional':true},{'field':'w','type':'string','default':'EUR'} ^ 'v':'a','w':'EUR' ^ column w was added with a default",
        "{'field':'w','type':'string','optional':true} ^ 'w':'EUR' ^ column w appeared when v disappeared"
      })
  void changeOfTheSchemaStopsTheMirrorUntilASnapshotRepairsIt(
      String changed, String row, String cause) throws Exception {
    columns = "{'field':'v','type':'string','optional':true}";
    for (int id = 1; id <= 3; id++) {
      send("c", id, id, "'v':'a'");
    }
    stream(POSTGRES).lines(0);
    columns = changed;
    send("u", 1, 10, row);
    Cli stopped = stream(POSTGRES);
    assertThat(stopped.lines(1)).isEmpty();
    assertThat(stopped.err())
        .contains(cause, "2 older rows", "new snapshot", "unrepaired-columns=w");
    assertThat(Cli.on(table, "status", "--check").lines(3))
        .anyMatch(line -> line.contains(cause))
        .anyMatch(line -> line.contains("table: failed; lag 1, 3 rows, 0 rejects"));
    snapshot("first", 1, row);
    snapshot("last", 2, row);
    stream("--source-class", "debezium-postgres", "--source-limit", "1").lines(0);
    assertThat(rows("id", "w")).containsExactlyInAnyOrder("1|EUR", "2|EUR");
    Cli.on(table, "status", "--check").lines(0);
  }

  /** The statements of a migration have no event between them, so only their result shows. */
  @ParameterizedTest
  @CsvSource({
    "postgres, price note, old note price, column price has changed its place",
    "mysql, price note, old note price, column price has changed its place",
    "postgres, note price, note old price, column price was renamed and added again",
    "postgres, price note, note price, column price has changed its place",
    "postgres, note price new_price, note price, column price may have been replaced by new_price",
    "postgres, price old_price, price,",
    "postgres, price note, price note more,",
    "mysql, price note, price between note,"
  })
  void columnThatHasOnlyKeptItsNameStopsTheMirror(
      String database, String before, String after, String cause) throws Exception {
    Cli round = null;
    for (String layout : List.of(before, after)) {
      List<String> names = List.of(layout.split(" "));
      columns =
          names.stream()
              .map("{'field':'%s','type':'int32','optional':true}"::formatted)
              .collect(Collectors.joining(","));
      String row = names.stream().map("'%s':1"::formatted).collect(Collectors.joining(","));
      int id = (int) clock;
      sendRaw(
          id, event("c", id, row, "'lsn':%d,'file':'bin.1','pos':%1$d,'ts_ms':%1$d".formatted(id)));
      round = stream("--source-class", "debezium-" + database);
    }
    round.lines(cause == null ? 0 : 1);
    assertThat(round.err()).contains(cause == null ? "" : cause);
  }

  /** No task sees both keys, and no earlier round has stored one. */
  @Test
  void partitionsWithDifferentKeysStopANewMirror() throws Exception {
    send("c", 2, 1, "'v':'a'");
    kafka.sendKeyed(topic, 1, "{'id':2,'v':'b'}", event("c", 2, "'v':'b'", "'lsn':2"));
    assertThat(stream(POSTGRES).err()).contains("primary key has changed", "new table");
  }

  @Test
  void newTableFollowsARenamedKeyFromANewSnapshot() throws Exception {
    send("c", 1, 1, "'v':'a'");
    stream(POSTGRES).lines(0);
    String renamed = "{'op':'%s','ts_ms':%d,'after':{'number':1,'v':'b'},'source':{'lsn':%2$d}}";
    kafka.sendKeyed(topic, 0, "{'number':1}", renamed.formatted("u", clock++));
    assertThat(stream(POSTGRES).err())
        .contains("primary key has changed", "auto.offset.reset=latest");
    FileUtils.deleteDirectory(new File(table.path()));
    conf.put("auto.offset.reset", "latest");
    stream(POSTGRES).lines(0);
    kafka.sendKeyed(topic, 0, "{'number':1}", renamed.formatted("r", clock++));
    stream(POSTGRES).lines(0);
    assertThat(rows("_hoodie_record_key", "number", "v")).containsExactly("1|1|b");
  }

  @Test
  void badEventNamesACureThatWorksAndATransformerGetsAWiderColumn() throws Exception {
    conf.put("hoodie.streamer.transformer.sql", "SELECT * FROM <SRC>");
    String[] flags = {"--source-class", "debezium-postgres", "--transformer-class", "sql"};
    columns = "{'field':'n','type':'int32'}";
    send("c", 1, 1, "'n':1");
    stream(flags).lines(0);
    columns = "{'field':'n','type':'int64'}";
    send("c", 2, 2, "'n':5000000000");
    stream(flags).lines(0);
    send("u", 1, 3, "'n':'none'");
    assertThat(stream(flags).err()).contains("correct the row in the database", "rejects.path");
    send("u", 1, 4, "'n':2");
    conf.put("hoodie.giveway.rejects.path", folder.resolve("rejects").toString());
    stream(flags).lines(0);
    assertThat(rows("id", "n")).containsExactlyInAnyOrder("1|2", "2|5000000000");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void largeValueThatWasLeftOutAfterARenameStopsTheMirror(boolean list) throws Exception {
    String column =
        list
            ? "{'field':'%s','type':'array','optional':true,'items':{'type':'float','optional':true}}"
            : "{'field':'%s','type':'string','optional':true}";
    String value = list ? LARGE : "'large'";
    columns = column.formatted("old");
    send("c", 1, 1, "'old':" + value);
    columns = column.formatted("renamed");
    send("u", 1, 2, "'renamed':" + (list ? "null" : UNAVAILABLE));
    assertThat(stream(POSTGRES).err()).contains("column renamed appeared when", "new snapshot");
    snapshot("incremental", 1, "'renamed':" + value);
    stream(POSTGRES).lines(0);
    assertThat(rows("id", "renamed IS NULL")).containsExactly("1|false");
  }

  @Test
  void nullForALargeListStopsTheMirrorAndForASmallOneDoesNot() throws Exception {
    columns =
        "{'field':'xs','type':'array','optional':true,'items':{'type':'float','optional':true}}";
    send("c", 1, 1, "'xs':[1.5]");
    send("c", 2, 2, "'xs':" + LARGE);
    send("u", 1, 3, "'xs':null");
    stream(POSTGRES).lines(0);
    send("u", 2, 4, "'xs':null");
    assertThat(stream(POSTGRES).err()).contains("column xs", "id=2", "REPLICA IDENTITY FULL");
    snapshot("incremental", 2, "'xs':" + LARGE);
    stream(POSTGRES).lines(0);
    assertThat(rows("id", "xs[499]")).containsExactlyInAnyOrder("1|null", "2|499.5");
  }

  @Test
  void transformerGetsALargeValueOnlyIfTheTableHasItAsItWas() throws Exception {
    conf.put(
        "hoodie.streamer.transformer.sql",
        "SELECT id, _change_operation_type, _event_lsn, _event_origin_ts_ms, kept AS renamed, length(kept) AS letters, md5(hashed) AS hashed FROM <SRC>");
    String[] flags = {"--source-class", "debezium-postgres", "--transformer-class", "sql"};
    send("c", 1, 1, "'kept':'large','hashed':'a','unused':'a'");
    stream(flags).lines(0);
    send("u", 1, 2, "'kept':%s,'hashed':'b','unused':%1$s".formatted(UNAVAILABLE));
    stream(flags).lines(0);
    assertThat(rows("renamed", "letters", "hashed = md5('b')")).containsExactly("large|5|true");
    send("u", 1, 3, "'kept':'x','hashed':%s,'unused':'a'".formatted(UNAVAILABLE));
    assertThat(stream(flags).err()).contains("column hashed", "REPLICA IDENTITY FULL");
    conf.put("hoodie.giveway.debezium.unrepaired-columns", "hashed");
    stream(flags).lines(0);
    assertThat(rows("renamed", "hashed")).containsExactly("x|null");
  }

  @Test
  void truncateIsFollowedAndASnapshotThatLacksRowsAsks() throws Exception {
    send("c", 1, 1, "'v':'a'");
    stream(POSTGRES).lines(0);
    send("c", 3, 2, "'v':'a'");
    kafka.send(topic, 0, "{'op':'t','ts_ms':%d,'source':{'lsn':3}}".formatted(clock++));
    send("c", 5, 4, "'v':'a'");
    send("c", 6, 5, "'v':'a'");
    stream(POSTGRES).lines(0);
    assertThat(rows("id")).containsExactlyInAnyOrder("5", "6");
    snapshot("last", 6, "'v':'b'");
    assertThat(stream(POSTGRES).err()).contains("lacks 1 rows", "id=5", "debezium.snapshots=whole");
    conf.put("hoodie.giveway.debezium.snapshots", "whole");
    stream(POSTGRES).lines(0);
    assertThat(rows("id", "v")).containsExactly("6|b");
    kafka.sendKeyed(topic, 0, "{'id':6,'v':'c'}", event("c", 6, "'v':'c'", "'lsn':9000"));
    assertThat(stream(POSTGRES).err()).contains("primary key has changed", "new table");
  }

  @Test
  void abortedTransactionHasNoRowsAndALostBeginningIsNamed() throws Exception {
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", kafka.servers, "transactional.id", topic),
            new StringSerializer(),
            new StringSerializer())) {
      producer.initTransactions();
      for (int id = 1; id <= 3; id++) {
        producer.beginTransaction();
        producer
            .send(
                new ProducerRecord<>(
                    topic,
                    0,
                    "{\"id\":%d}".formatted(id),
                    event("c", id, "'v':'a'", "'lsn':1").replace('\'', '"')))
            .get();
        if (id == 2) {
          producer.commitTransaction();
        } else {
          producer.abortTransaction();
        }
      }
    }
    kafka
        .admin
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1)))
        .all()
        .get();
    assertThat(stream(POSTGRES).err())
        .contains("no longer has its first messages", "auto.offset.reset=earliest");
    conf.put("auto.offset.reset", "earliest");
    stream(POSTGRES).lines(0);
    assertThat(rows("id")).containsExactly("2");
  }

  private void send(String operation, int id, long lsn, String row) throws Exception {
    sendRaw(id, event(operation, id, row, "'lsn':%d,'ts_ms':%d".formatted(lsn, clock)));
  }

  private void snapshot(String marker, int id, String row) throws Exception {
    sendRaw(
        id,
        event(
            "r",
            id,
            row,
            "'lsn':%s,'ts_ms':%d,'snapshot':'%s'"
                .formatted(marker.equals("incremental") ? null : 5000, clock, marker)));
  }

  private void sendRaw(int id, String event) throws Exception {
    kafka.sendKeyed(topic, id % 2, "{'id':%d}".formatted(id), event);
  }

  private String event(String operation, int id, String row, String source) {
    String payload =
        "{'op':'%s','ts_ms':%d,'%s':{'id':%d,%s},'source':{%s}}"
            .formatted(
                operation, clock++, operation.equals("d") ? "before" : "after", id, row, source);
    return columns == null
        ? payload
        : "{'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[{'field':'id','type':'int32'},%s]}]},'payload':%s}"
            .formatted(columns, payload);
  }
}
