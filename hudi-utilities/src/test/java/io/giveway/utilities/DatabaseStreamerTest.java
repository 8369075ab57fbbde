package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.Options;
import io.giveway.table.internal.config.TimelineZone;
import io.giveway.table.internal.runtime.Registry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The streamer on a real PostgreSQL: through Debezium and Kafka, and by JDBC. */
class DatabaseStreamerTest extends StreamerTestBase {
  private static final String JDBC = "hoodie.streamer.jdbc.";
  private static final String LARGE =
      "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 500) i)";
  private static final String[] BY_JDBC = {"--source-class", "jdbc"};
  private static TestDatabase postgres;
  private static TestKafka kafka;

  @BeforeAll
  static void startServers(@TempDir Path data) throws IOException {
    postgres = TestDatabase.postgres(data);
    kafka = new TestKafka(data);
  }

  @AfterAll
  static void stopServers() {
    postgres.close();
    kafka.close();
  }

  @BeforeEach
  void configure() {
    conf.putAll(
        Map.of(
            "bootstrap.servers",
            kafka.servers,
            JDBC + "url",
            postgres.url,
            JDBC + "user",
            TestDatabase.USER,
            JDBC + "password",
            TestDatabase.PASSWORD,
            JDBC + "driver.class",
            "org.postgresql.Driver"));
  }

  @ParameterizedTest
  @CsvSource({"avro, MERGE_ON_READ", "json, COPY_ON_WRITE"})
  void tableFollowsPostgresThroughDebezium(String format, String type) throws Exception {
    postgres.run(
        "CREATE TABLE %s (id int PRIMARY KEY, n int, price numeric(8,2), day date, at timestamp, tags numeric(2,1)[], large text, blob bytea)"
            .formatted(format + "s"));
    postgres.run(
        "INSERT INTO %ss SELECT i, 0, 1.25, '2026-03-01', '2026-03-01 10:00:00.123456', '{1.5,2}', %s, convert_to(%2$s, 'UTF8') FROM generate_series(1, 4) i"
            .formatted(format, LARGE));
    try (TestDebezium debezium =
        new TestDebezium(
            folder,
            postgres,
            kafka,
            List.of(format + "s"),
            format.equals("avro") ? Map.of("value.converter", "avro") : Map.of())) {
      List<String> flags = configure(debezium, format, type);
      for (String changes :
          List.of(
              "UPDATE T SET n = 1 WHERE id = 1; DELETE FROM T WHERE id = 4",
              "UPDATE T SET n = n + 1; UPDATE T SET n = n + 1 WHERE id = 2; DELETE FROM T WHERE id = 3; ALTER TABLE T ADD added text; INSERT INTO T (id, added) VALUES (4, 'x')",
              "UPDATE T SET price = -7.5; DELETE FROM T WHERE id = 1; INSERT INTO T (id) VALUES (1)")) {
        postgres.run(changes.replace(" T ", " " + format + "s "));
        debezium.catchUp();
        stream(flags.toArray(String[]::new)).lines(0);
        conf.remove("hoodie.giveway.debezium.logical-types"); // The stored types count from now on.
        assertThat(rows("id", "n", "price", "md5(large)", "md5(blob)"))
            .containsExactlyInAnyOrderElementsOf(
                postgres.run("SELECT id, n, price, md5(large), md5(blob) FROM " + format + "s"));
      }
      assertThat(
              rows(
                  "id",
                  "added",
                  "string(day)",
                  "string(at)",
                  "string(tags)",
                  "_change_operation_type"))
          .contains(
              "4|x|null|null|null|u",
              format.equals("avro")
                  ? "2|null|20513|1772359200123456|[1.5, 2.0]|u"
                  : "2|null|2026-03-01|2026-03-01 10:00:00.123456|[1.5, 2.0]|u");
      assertThat(table.commits()).anyMatch(commit -> commit.getAction().equals("replacecommit"));
      conf.put(JDBC + "table.name", format + "s");
      assertThat(verify().lines(0))
          .endsWith("equal: the source has 3 rows and the table 3; 0 keys differ");
      postgres.run(
          "UPDATE T SET at = at + '1 us', price = 1 WHERE id = 2; DELETE FROM T WHERE id = 4; INSERT INTO T (id) VALUES (10)"
              .replace(" T ", " " + format + "s "));
      assertThat(verify().lines(3))
          .startsWith(
              "id=2: differs in price, at", "id=4: not in the source", "id=10: not in the table");
    }
  }

  /** The connector has other numbers for infinity in its snapshots than in its changes. */
  @Test
  void infinityIsTheSameHoweverTheConnectorHasReadIt() throws Exception {
    String insert =
        "INSERT INTO ends SELECT %d + i, t::date, t::timestamp, t::timestamp, t::timestamptz, ARRAY[t::date], ARRAY[t::timestamp], ARRAY[t::timestamptz] FROM unnest('{-infinity,infinity,0001-01-01}'::text[]) WITH ORDINALITY e(t, i)";
    postgres.run(
        "CREATE TABLE ends (id int PRIMARY KEY, a date, b timestamp, c timestamp(3), d timestamptz, e date[], f timestamp[], g timestamptz[]); "
            + insert.formatted(0));
    try (TestDebezium debezium =
        new TestDebezium(folder, postgres, kafka, List.of("ends"), Map.of())) {
      conf.put("hoodie.streamer.source.kafka.topic", debezium.topic("ends"));
      debezium.catchUp();
      postgres.run(insert.formatted(3));
      debezium.catchUp();
    }
    stream("--source-class", "debezium-postgres").lines(0);
    String row = "{%s, %1$s %s, %1$s %2$s, %1$s %2$s, [%1$s], [%1$s %2$s], [%1$s %2$s]}";
    String first = row.formatted("0001-01-01", "00:00:00");
    String last = row.formatted("9999-12-31", "23:59:59.999999");
    assertThat(rows("id", "_change_operation_type", "string(struct(a, b, c, d, e, f, g))"))
        .containsExactlyInAnyOrder(
            "1|r|" + first,
            "2|r|" + last,
            "3|r|" + first,
            "4|c|" + first,
            "5|c|" + last,
            "6|c|" + first);
  }

  private List<String> configure(TestDebezium debezium, String format, String type) {
    conf.putAll(
        Map.of(
            Options.ASYNC.key(),
            "true",
            Options.ASYNC_COMMITS.key(),
            "2",
            "hoodie.metadata.enable",
            "true",
            "hoodie.deltastreamer.source.kafka.topic",
            debezium.topic(format + "s")));
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--table-type",
                type,
                "--source-class",
                "org.apache.hudi.utilities.sources.debezium.PostgresDebeziumSource"));
    if (format.equals("avro")) { // As in Hudi's documentation.
      conf.putAll(
          Map.of(
              "schema.registry.url",
              debezium.registry(),
              "hoodie.deltastreamer.schemaprovider.registry.url",
              debezium.registry() + "/subjects/t-value/versions/latest",
              "hoodie.deltastreamer.source.kafka.value.deserializer.class",
              "io.confluent.kafka.serializers.KafkaAvroDeserializer"));
      flags.addAll(
          List.of(
              "--source-ordering-field",
              "_event_lsn",
              "--payload-class",
              "org.apache.hudi.common.model.debezium.PostgresDebeziumAvroPayload",
              "--op",
              "UPSERT",
              "--schemaprovider-class",
              "org.apache.hudi.utilities.schema.SchemaRegistryProvider"));
      conf.put("hoodie.giveway.debezium.logical-types", "stock");
    } else {
      conf.remove("hoodie.datasource.write.recordkey.field");
    }
    return flags;
  }

  /** The events are written after Debezium's documentation, without a schema. */
  @Test
  @Tag("smoke")
  void mysqlEventsAreOrderedByTheirPlaceInTheBinlog() throws Exception {
    String topic = kafka.newTopic(1);
    conf.putAll(
        Map.of(
            "hoodie.streamer.source.kafka.topic",
            topic,
            "hoodie.streamer.source.kafka.append.offsets",
            "true"));
    String event =
        "{'op':'%s','ts_ms':1,'%s':{'id':%d,'v':'%s'},'source':{'name':'shop','ts_ms':1,'file':'mysql-bin.00000%d','pos':%d,'row':0}}";
    kafka.send(
        topic,
        0,
        event.formatted("r", "after", 1, "old", 3, 900),
        event.formatted("u", "after", 1, "new", 3, 1000),
        event.formatted("c", "after", 2, "gone", 3, 1100),
        event.formatted("d", "before", 3, "moved", 3, 1200),
        event.formatted("c", "after", 3, "same event", 3, 1200));
    stream("--source-class", "debezium-mysql").lines(0);
    kafka.send(
        topic,
        0,
        event.formatted("u", "after", 1, "replayed", 3, 950),
        event.formatted("d", "before", 2, "gone", 4, 4));
    stream(
            "--source-class",
            "org.apache.hudi.utilities.sources.debezium.MysqlDebeziumSource",
            "--source-ordering-field",
            "_event_seq",
            "--payload-class",
            "org.apache.hudi.common.model.debezium.MySqlDebeziumAvroPayload")
        .lines(0);
    assertThat(rows("id", "v", "_event_seq", "_hoodie_kafka_source_offset"))
        .containsExactlyInAnyOrder("1|new|000003.1000|1", "3|same event|000003.1200|4");
    kafka.send(topic, 0, "{'op':'t','source':{}}");
    assertThat(stream("--source-class", "debezium-mysql", "--op", "INSERT").err())
        .contains("offset 7", "truncated");
  }

  @Test
  void jdbcLosesNoRowThatSharesTheCheckpointsValueAndRepeatsNone() throws Exception {
    postgres.run(
        "CREATE TABLE \"My Orders\" (id int, \"Changed; At\" timestamptz, tags int[], price numeric(6,2), day date)");
    String insert =
        "INSERT INTO \"My Orders\" VALUES (%d, '2026-03-01 10:00:0%d.5', '{1,NULL}', 1.5, '2026-03-01')";
    for (int id = 0; id < 5; id++) {
      postgres.run(insert.formatted(id, (id + 1) / 2));
    }
    conf.putAll(
        Map.of(
            JDBC + "table.name",
            "public.My Orders",
            JDBC + "incr.pull",
            "true",
            JDBC + "table.incr.column.name",
            "changed; at"));
    String[] flags = {
      "--source-class",
      "org.apache.hudi.utilities.sources.JdbcSource",
      "--op",
      "INSERT",
      "--source-limit",
      "1",
      "--checkpoint",
      "2026-03-01 10:00:00.5"
    };
    assertThat(stream(flags).lines(0).get(0)).contains("2 rows");
    postgres.run(insert.formatted(5, 1));
    assertThat(stream(flags).lines(0).get(0)).contains("3 rows");
    assertThat(stream(flags).out()).startsWith("no new input");
    postgres.run(insert.formatted(6, 2));
    stream(flags).lines(0);
    assertThat(rows("id", "string(tags)", "price", "string(day)"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(1, 6).mapToObj(id -> id + "|[1, null]|1.50|2026-03-01").toList());
    assertThat(lastCommit()).containsEntry("deltastreamer.checkpoint.key", "2026-03-01 10:00:02.5");
    assertThat(lastCommit().toString()).doesNotContain(TestDatabase.PASSWORD);
    stream("--source-class", "jdbc", "--checkpoint", "1' OR '1")
        .assertRefused("not a valid value of column");
  }

  @Test
  void jdbcReadsAWholeTableAndNamesWhatIsWrong() throws Exception {
    postgres.run("CREATE TABLE whole AS SELECT 1 AS id, 'a' AS v");
    conf.put(JDBC + "table.name", "Whole");
    stream("--source-class", "jdbc", "--hoodie-conf", JDBC + "driver.class=org.mariadb.jdbc.Driver")
        .assertRefused("--packages org.mariadb.jdbc:mariadb-java-client");
    assertThat(stream("--source-class", "jdbc", "--hoodie-conf", JDBC + "password=wr0ng").err())
        .contains("authentication failed")
        .doesNotContain("wr0ng");
    conf.remove(JDBC + "password");
    conf.put(
        JDBC + "password.file",
        Files.writeString(folder.resolve("password"), TestDatabase.PASSWORD + "\n").toString());
    stream("--source-class", "jdbc").lines(0);
    assertThat(rows("id", "v")).containsExactly("1|a");
    postgres.run("ALTER TABLE whole ADD share numeric(3,2) DEFAULT 'NaN'");
    assertThat(stream(BY_JDBC).err()).contains("in column share", "Read a view");
  }

  @Test
  void jdbcFindsLateCommitsMovedRowsAndNewColumns() throws Exception {
    postgres.run(
        "CREATE TABLE late (id int PRIMARY KEY, part text, at timestamp); INSERT INTO late VALUES (1, 'a', '2026-03-01 10:00'), (2, 'a', '2026-03-01 10:05')");
    poll("late", "at");
    conf.remove("hoodie.datasource.write.recordkey.field");
    conf.put("hoodie.datasource.write.partitionpath.field", "part");
    try (Connection slow = postgres.connect()) {
      slow.setAutoCommit(false);
      TestDatabase.run(
          slow,
          "INSERT INTO late VALUES (3, 'a', '2026-03-01 10:01'); UPDATE late SET part = 'b', at = '2026-03-01 10:02' WHERE id = 1");
      assertThat(stream(BY_JDBC).out()).contains("2 rows");
      slow.commit();
    }
    assertThat(stream(BY_JDBC).out()).contains("2 rows");
    assertThat(stream(BY_JDBC).out()).startsWith("no new input");
    assertThat(rows("id", "part")).containsExactlyInAnyOrder("1|b", "2|a", "3|a");
    postgres.run("INSERT INTO late VALUES (4, 'a', '2026-03-02')");
    stream(BY_JDBC).lines(0);
    postgres.run("ALTER TABLE late ADD currency text NOT NULL DEFAULT 'EUR'");
    stream(BY_JDBC).lines(0);
    verify().lines(0);
  }

  @Test
  void jdbcReadsRowsWithoutATimeAndStopsAtATimeInTheFuture() throws Exception {
    postgres.run(
        "CREATE TABLE unset AS SELECT 1 AS id, timestamp '2020-03-01' AS at UNION SELECT 2, NULL");
    poll("unset", "at");
    stream(BY_JDBC).lines(0);
    assertThat(stream(BY_JDBC).out()).startsWith("no new input");
    postgres.run("INSERT INTO unset VALUES (3, NULL)");
    stream(BY_JDBC).lines(0);
    assertThat(rows("id")).containsExactlyInAnyOrder("1", "2", "3");
    assertThat(stream(BY_JDBC).out()).startsWith("no new input");
    postgres.run("INSERT INTO unset VALUES (4, now() + '4 days')");
    assertThat(stream(BY_JDBC).err()).contains("Column \"at\"", "in the future");
  }

  @Test
  void jdbcLooksBackOverTheNewestRowsOfACounter() throws Exception {
    postgres.run("CREATE TABLE counted AS SELECT 2 * i AS id FROM generate_series(1, 10010) i");
    poll("counted", "id");
    conf.put("hoodie.copyonwrite.insert.split.size", "20000");
    String[] inserts = {"--source-class", "jdbc", "--op", "INSERT"};
    stream(inserts).lines(0);
    postgres.run("INSERT INTO counted VALUES (19), (21), (20019)");
    assertThat(stream(inserts).out()).contains(" 2 rows");
    assertThat(verify().lines(3))
        .containsExactly(
            "id=19: not in the table",
            "different: the source has 10013 rows and the table 10012; 1 keys differ");
  }

  @Test
  void jdbcKeepsATimeThatTheJvmsZoneSkips() throws Exception {
    postgres.run(
        "CREATE TABLE zoned AS SELECT 1 AS id, timestamp '2026-03-29 02:30' AS at, timestamptz 'infinity' AS until");
    conf.put(JDBC + "table.name", "zoned");
    TimeZone before = TimeZone.getDefault();
    // Outside UTC, the first table decides the zone of a JVM's instants. Other tests share this
    // JVM.
    AtomicReference<?> claim = Registry.shared(TimelineZone.class, AtomicReference::new);
    claim.set(null);
    TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
    try {
      // It does not write, since Hudi's instants follow the JVM's zone too.
      assertThat(String.join("\n", stream("--source-class", "jdbc", "--dry-run").lines(0)))
          .contains(
              "at:timestamp_ntz", "2026-03-29T02:30:00.000\"", "+10000-01-01T00:59:59.999+01:00");
    } finally {
      TimeZone.setDefault(before);
      claim.set(null);
    }
  }

  /** Derby refuses to close within a transaction as Db2 does, and knows no {@code java.time}. */
  @Test
  void jdbcWorksWithAnOlderAndStricterDriver() throws Exception {
    String url = "jdbc:derby:memory:" + UUID.randomUUID();
    try (Connection derby = DriverManager.getConnection(url + ";create=true")) {
      TestDatabase.run(derby, "CREATE TABLE app.t (id int PRIMARY KEY, changed timestamp)");
      poll("app.t", "changed");
      conf.putAll(
          Map.of(
              JDBC + "url",
              url,
              JDBC + "driver.class",
              DriverManager.getDriver(url).getClass().getName()));
      for (int id = 1; id <= 2; id++) {
        TestDatabase.run(
            derby, "INSERT INTO app.t VALUES (%d, '2026-03-01 10:00:0%1$d')".formatted(id));
        assertThat(stream(BY_JDBC).lines(0).get(0)).contains(" 1 rows");
      }
      assertThat(rows("id", "string(changed)"))
          .containsExactlyInAnyOrder("1|2026-03-01 10:00:01", "2|2026-03-01 10:00:02");
      assertThat(
              TestDatabase.run(
                  derby,
                  "SELECT count(*) FROM SYSCS_DIAG.TRANSACTION_TABLE WHERE type = 'UserTransaction'"))
          .containsExactly("1");
    }
  }

  @Test
  void jdbcGoesOnPastValuesThatTheDriverRounds() throws Exception {
    postgres.run(
        "CREATE TABLE rounded (id int, at timestamp); INSERT INTO rounded VALUES (1, '2026-03-01 10:00:00.003333'), (2, '2026-03-01 10:00:00.006667'), (3, '2026-03-01 10:00:00.013333')");
    poll("rounded", "at");
    conf.put(JDBC + "driver.class", RoundingDriver.class.getName());
    for (int round = 0; round < 3; round++) {
      assertThat(stream("--source-class", "jdbc", "--source-limit", "1").lines(0).get(0))
          .contains(" 1 rows");
    }
    assertThat(rows("id")).containsExactlyInAnyOrder("1", "2", "3");
  }

  private void poll(String name, String column) {
    conf.putAll(
        Map.of(
            JDBC + "table.name",
            name,
            JDBC + "incr.pull",
            "true",
            JDBC + "table.incr.column.name",
            column));
  }
}
