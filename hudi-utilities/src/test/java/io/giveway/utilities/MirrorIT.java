package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.Options;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.testing.Jvm;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Seeded histories on a real database, through Debezium and Kafka into mirrors, and from those into
 * second tables. The packaged jobs run under {@code spark-submit} with catch-up clustering. They
 * and the connector get {@code kill -9}.
 */
@Tag("soak")
@Timeout(value = 120, unit = TimeUnit.MINUTES)
class MirrorIT extends TableTestBase {
  private static final int AT_ONCE = Integer.getInteger("at.once", 10);
  private static final int PHASES = 3;

  private final Map<String, Integer> stops = new TreeMap<>();
  private TestDatabase database;
  private TestKafka kafka;

  @Test
  void postgres() throws Exception {
    follow(TestDatabase.postgres(folder));
  }

  @Test
  void mysql() throws Exception {
    follow(TestDatabase.mysql(folder));
  }

  private void follow(TestDatabase server) throws Exception {
    try (server;
        TestKafka brokers = new TestKafka(Files.createDirectories(folder.resolve("kafka")))) {
      database = server;
      kafka = brokers;
      int first = Integer.getInteger("seed", 0);
      for (int seed = first; seed < first + Integer.getInteger("histories", 20); seed += AT_ONCE) {
        histories(seed);
        System.out.printf(
            "Histories %d to %d are equal. Stops so far: %s%n", seed, seed + AT_ONCE - 1, stops);
      }
    }
  }

  /** They share a connector and two jobs. */
  private void histories(int seed) throws Exception {
    Random random = new Random(seed);
    boolean avro = seed / AT_ONCE % 2 == 1;
    List<RandomTable> tables = new ArrayList<>();
    for (int i = 0; i < AT_ONCE; i++) {
      tables.add(new RandomTable(database, seed + i, avro));
    }
    if (database.isMysql) {
      database.run("RESET BINARY LOGS AND GTIDS TO " + (avro ? 999_998 : 900));
    }
    Path job = Files.createDirectories(folder.resolve("job" + seed));
    try (TestDebezium debezium =
            new TestDebezium(
                job,
                database,
                kafka,
                tables.stream().map(table -> table.name).toList(),
                avro
                    ? Map.of("value.converter", "avro", "hstore.handling.mode", "map")
                    : Map.of());
        Connection connection = database.connect()) {
      configure(job, tables, debezium);
      for (int phase = 0; phase < PHASES; phase++) {
        try (Jvm mirrors =
                start(
                    job,
                    tables,
                    "mirror",
                    "--continuous",
                    "--source-limit",
                    phase == 1 ? "60" : "5000");
            Jvm seconds = start(job, tables, "second", "--continuous")) {
          int alterAt = 1 + random.nextInt(AT_ONCE);
          int killAt = 2 * AT_ONCE + random.nextInt(AT_ONCE / 2);
          Set<String> cured = new HashSet<>();
          for (boolean altered = false; rounds(mirrors) < killAt; ) {
            assertThat(mirrors.isAlive() && seconds.isAlive())
                .as(() -> mirrors + "\n" + seconds)
                .isTrue();
            tables.get(random.nextInt(AT_ONCE)).change(connection);
            if (!altered && rounds(mirrors) >= alterAt) {
              altered = true;
              disturb(phase, tables, debezium);
            }
            cure(mirrors, tables, debezium, cured, random);
            await()
                .pollDelay(Duration.ofMillis(60))
                .pollInterval(Duration.ofMillis(60))
                .until(() -> true); // The pace of the load.
          }
          assertThat(
                  seconds
                      .err()
                      .lines()
                      .filter(
                          line -> line.matches("second\\.\\w+: (?!the next try|batch running).*")))
              .as(seconds::toString)
              .allMatch(line -> line.contains("is not a Hudi table"));
        }
      }
      finish(job, tables, debezium, random);
    }
    compare(job, tables);
  }

  private void disturb(int phase, List<RandomTable> tables, TestDebezium debezium)
      throws Exception {
    if (database.isMysql && phase == 1) {
      // Killed just after an ALTER, this connector can restart with the wrong columns, and stops.
      debezium.restart();
    }
    for (RandomTable table : tables) {
      System.out.println(table.alter());
    }
    if (database.isMysql) {
      database.run("FLUSH BINARY LOGS");
    }
    if (database.isMysql && phase == 2) {
      debezium.catchUp();
      debezium.startAnew("no_data", "RESET BINARY LOGS AND GTIDS TO 2"); // As on another server.
    } else if (!database.isMysql && phase > 0) {
      debezium.restart();
    }
  }

  /** Does what each stop's message says, if the history allows that stop. */
  private boolean cure(
      Jvm mirrors,
      List<RandomTable> tables,
      TestDebezium debezium,
      Set<String> cured,
      Random random)
      throws SQLException {
    boolean any = false;
    for (RandomTable table : tables) {
      for (String line :
          mirrors
              .err()
              .lines()
              .filter(
                  line ->
                      line.matches(
                          "mirror\\.%s: (?!the next try|batch running).*".formatted(table.name)))
              .toList()) {
        any = true;
        String cause =
            table.allowedStops.stream()
                .filter(line::contains)
                .max(Comparator.naturalOrder())
                .orElseThrow(() -> new AssertionError(line + "\n" + mirrors));
        if (cured.add(table.name + cause)) {
          assertThat(line).contains("take a new snapshot");
          stops.merge(cause.replaceAll("column \\w+ ", ""), 1, Integer::sum);
          debezium.snapshot(table.name, random.nextBoolean() ? "incremental" : "blocking");
        }
      }
    }
    return any;
  }

  private void finish(Path job, List<RandomTable> tables, TestDebezium debezium, Random random)
      throws Exception {
    for (int tries = 0; ; tries++) {
      for (int i = 0; i < 5 * tries + 1; i++) {
        debezium.catchUp();
      }
      try (Jvm mirrors = start(job, tables, "mirror")) {
        if (mirrors.exitCode() == 0) {
          break;
        }
        assertThat(cure(mirrors, tables, debezium, new HashSet<>(), random) && tries < 2)
            .as(mirrors::toString)
            .isTrue();
      }
    }
    try (Jvm seconds =
        start(
            job,
            tables,
            "second",
            "--hoodie-conf",
            "hoodie.streamer.source.hoodieincr.num_instants=1000")) {
      seconds.expectExit(0);
    }
  }

  private void compare(Path job, List<RandomTable> tables) throws SQLException {
    for (RandomTable table : tables) {
      for (String kind : List.of("mirror", "second")) {
        String path = job.resolve(kind).resolve(table.name).toString();
        table.assertIn(spark, path);
        assertThat(
                Cli.run(
                        "verify",
                        "--base-path",
                        path,
                        "--props",
                        job.resolve("mirror_" + table.name + "_config.properties").toString())
                    .lines(0))
            .hasSize(1);
      }
    }
  }

  private void configure(Path job, List<RandomTable> tables, TestDebezium debezium)
      throws IOException {
    for (int i = 0; i < tables.size(); i++) {
      String name = tables.get(i).name;
      int seed = Integer.parseInt(name.substring(1));
      for (String kind : List.of("mirror", "second")) {
        boolean mirror = kind.equals("mirror");
        Map<String, String> options =
            new TreeMap<>(
                mirror
                    ? database.jdbc(name)
                    : Map.of(
                        "hoodie.streamer.source.hoodieincr.path",
                        job.resolve("mirror").resolve(name).toString()));
        options.putAll(
            Map.of(
                TestTable.TYPE,
                (mirror ? seed : seed / 2) % 2 == 0 ? COW : MOR,
                "hoodie.datasource.write.partitionpath.field",
                (seed + (mirror ? 0 : 1)) % 3 == 0 ? "" : "part",
                TestTable.STRATEGY_OPTION,
                "io.giveway.clustering.SparkCatchUpClusteringStrategy",
                Options.ASYNC.key(),
                "true",
                Options.ASYNC_COMMITS.key(),
                "3",
                "hoodie.compact.inline.max.delta.commits",
                "3",
                "hoodie.clean.commits.retained",
                seed % 4 == 0 ? "1" : "10",
                TableOptions.HEARTBEAT.key(),
                "2000",
                TableOptions.HEARTBEAT_MISSES.key(),
                "10"));
        if (mirror) {
          options.putAll(
              Map.of(
                  "bootstrap.servers",
                  kafka.servers,
                  "hoodie.streamer.source.kafka.topic",
                  debezium.topic(name),
                  "schema.registry.url",
                  debezium.registry()));
        }
        Files.write(
            job.resolve(kind + "_" + name + "_config.properties"),
            options.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .toList());
      }
    }
  }

  private static long rounds(Jvm job) {
    return job.out().lines().filter(line -> line.contains(" rows, ")).count();
  }

  private Jvm start(Path job, List<RandomTable> tables, String kind, String... flags) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "--master",
                "local[2]",
                "--conf",
                "spark.ui.enabled=false",
                "--conf",
                "spark.log.level=WARN",
                "--jars",
                Bundle.hudi(),
                Bundle.JAR,
                "stream-tables",
                "--source-class",
                kind.equals("second")
                    ? "hudi"
                    : database.isMysql ? "debezium-mysql" : "debezium-postgres",
                "--config-folder",
                job.toString(),
                "--base-path-prefix",
                job.toString(),
                "--hoodie-conf",
                tables.stream()
                    .map(table -> kind + "." + table.name)
                    .collect(
                        Collectors.joining(
                            ",", "hoodie.streamer.ingestion.tablesToBeIngested=", ""))));
    arguments.addAll(List.of(flags));
    return Bundle.submit(job, List.of(), arguments.toArray(String[]::new));
  }
}
