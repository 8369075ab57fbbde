package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.giveway.table.internal.util.Json;
import io.giveway.testing.Jvm;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.SchemaBuilder;
import org.apache.commons.lang3.StringUtils;

/**
 * One of Debezium's connectors in a JVM of its own, with the settings that docs/mirror.md gives,
 * and a schema registry on loopback.
 */
final class TestDebezium implements AutoCloseable {
  private static final AtomicInteger NUMBERS = new AtomicInteger(1);

  private final HttpServer registry =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final String name = "shop" + NUMBERS.incrementAndGet();
  private final Map<String, String> options = new LinkedHashMap<>();
  private final TestDatabase database;
  private final TestKafka kafka;
  private final Path folder;
  private Jvm connector;

  /** A mark that the latest snapshot sends once more; empty text if there is none. */
  private String inSnapshot = "";

  /** {@code more} are settings of the connector's. It has started, and has taken its snapshot. */
  TestDebezium(
      Path parent,
      TestDatabase database,
      TestKafka kafka,
      List<String> tables,
      Map<String, String> more)
      throws IOException, SQLException {
    this.database = database;
    this.kafka = kafka;
    this.folder = Files.createDirectories(parent.resolve(name));
    registry.createContext(
        "/",
        exchange -> {
          Path schema =
              folder.resolve(
                  StringUtils.substringAfterLast(exchange.getRequestURI().getPath(), "/")
                      + ".avsc");
          String text =
              Files.exists(schema)
                  ? Files.readString(schema)
                  : SchemaBuilder.record("latest").fields().endRecord().toString();
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(Json.bytes(Json.object().put("schema", text)));
          exchange.close();
        });
    registry.start();
    database.run("CREATE TABLE %s_marks (mark varchar(40) PRIMARY KEY)".formatted(name));
    database.run(
        "CREATE TABLE %s_signals (id varchar(42) PRIMARY KEY, type varchar(32) NOT NULL, data varchar(2048))"
            .formatted(name));
    Properties documented = new Properties();
    documented.load(new StringReader(Walkthrough.block("# connector.properties")));
    if (database.isMysql) {
      documented.load(new StringReader(Walkthrough.block("# For MySQL")));
    }
    documented.forEach((key, value) -> options.put(key.toString(), value.toString()));
    options.putAll(
        Map.of(
            "database.hostname",
            "127.0.0.1",
            "database.port",
            "" + database.port,
            "database.user",
            TestDatabase.USER,
            "database.password",
            TestDatabase.PASSWORD,
            "slot.name",
            name,
            "topic.prefix",
            name,
            "database.server.id",
            name.substring(4),
            "signal.data.collection",
            qualified(name + "_signals"),
            "table.include.list",
            Stream.concat(tables.stream(), Stream.of(name + "_marks", name + "_signals"))
                .map(this::qualified)
                .collect(Collectors.joining(","))));
    options.putAll(more);
    start();
    catchUp();
  }

  String topic(String table) {
    return options.get("topic.prefix") + "." + qualified(table);
  }

  String registry() {
    return "http://127.0.0.1:" + registry.getAddress().getPort();
  }

  /** Waits until Kafka has all changes so far. */
  void catchUp() throws SQLException {
    // The first mark may be a part of the snapshot, before the table's own rows.
    mark();
    mark();
  }

  /**
   * Asks for a snapshot, which is blocking or incremental. It waits for the one before, since the
   * connector can hang when it is asked for several snapshots at once.
   */
  void snapshot(String table, String type) throws SQLException {
    if (!inSnapshot.isEmpty()) {
      await().until(() -> StringUtils.countMatches(connector.out(), inSnapshot) > 1);
      catchUp();
    }
    inSnapshot = mark();
    database.run(
        "INSERT INTO %s_signals VALUES ('%s', 'execute-snapshot', '{\"data-collections\": [\"%s\", \"%s\"], \"type\": \"%s\"}')"
            .formatted(
                name, UUID.randomUUID(), qualified(table), qualified(name + "_marks"), type));
  }

  /** {@code kill -9}. It then sends again what it had sent since it last saved its offsets. */
  void restart() throws IOException {
    inSnapshot = "";
    connector.kill();
    start();
  }

  /**
   * Makes it forget its place in the log, as a failover does. It misses what {@code meanwhile}
   * does, unless it takes a snapshot.
   */
  void startAnew(String snapshotMode, String meanwhile) throws IOException, SQLException {
    inSnapshot = "";
    stop();
    database.run(meanwhile);
    Files.deleteIfExists(folder.resolve("offsets"));
    Files.deleteIfExists(folder.resolve("history"));
    options.put("snapshot.mode", snapshotMode);
    start();
    await()
        .until(
            () -> {
              database.run("INSERT INTO %s_marks VALUES ('%s')".formatted(name, UUID.randomUUID()));
              assertThat(connector.isAlive()).as(connector::toString).isTrue();
              return connector.out().contains("mark=");
            });
    catchUp();
  }

  @Override
  public void close() throws SQLException {
    stop();
    registry.stop(0);
  }

  private void stop() throws SQLException {
    connector.kill();
    if (!database.isMysql) {
      await()
          .ignoreExceptions()
          .until(
              () ->
                  database.run(
                          "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = '%s'"
                              .formatted(options.get("slot.name")))
                      != null);
    }
  }

  private void start() throws IOException {
    Path file =
        Files.write(
            folder.resolve("connector.properties"),
            options.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .toList());
    String classPath =
        Line.TARGET.resolve("debezium/*")
            + File.pathSeparator
            + System.getProperty("java.class.path");
    connector =
        Jvm.start(
            folder,
            classPath,
            DebeziumApp.class,
            file.toString(),
            kafka.servers,
            folder.toString());
  }

  private String qualified(String table) {
    return (database.isMysql ? "shop." : "public.") + table;
  }

  private String mark() throws SQLException {
    String mark = UUID.randomUUID().toString();
    database.run("INSERT INTO %s_marks VALUES ('%s')".formatted(name, mark));
    assertThat(connector.awaitOutput(mark)).as(connector::toString).isTrue();
    return mark;
  }
}
