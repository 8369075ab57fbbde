package io.giveway.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Measures a second table that follows a first one of a million rows. Each batch changes 10,000
 * rows all over the table: a tenth of the changes are deletes, and a tenth are inserts.
 */
final class ChainProbe {
  private static final long ROWS = 1_000_000;
  private static final String EVENT =
      """
      concat('{"schema":{"type":"struct","fields":[{"field":"after","type":"struct","fields":[',
        '{"field":"id","type":"int64"},{"field":"n","type":"int64"},{"field":"amount","type":"double"},{"field":"note","type":"string"}]}]},"payload":',
        to_json(named_struct('op', IF(round = 0, 'r', IF(gone, 'd', 'u')), 'ts_ms', round + 1,
          'before', IF(gone, struct(id, n, amount, note), NULL), 'after', IF(gone, NULL, struct(id, n, amount, note)),
          'source', named_struct('lsn', round * 10000000L + place, 'ts_ms', round + 1))), '}') AS value
      """;

  private ChainProbe() {}

  /**
   * Feeds the first table from JSON files, and also from Debezium if {@code kafka} is not empty.
   */
  static String run(Path folder, String kafka) {
    StringBuilder report = new StringBuilder();
    for (String source : kafka.isEmpty() ? List.of("json") : List.of("debezium-postgres", "json")) {
      for (String type : List.of("COPY_ON_WRITE", "MERGE_ON_READ")) {
        double[] seconds = rounds("file:" + folder.resolve(source + type), source, type, kafka);
        report.append(
            Probe.compare(
                "A round from %s on %s, s".formatted(source, type),
                "of the first table",
                seconds[1],
                "of the second",
                seconds[2]));
      }
    }
    return report.toString();
  }

  private static double[] rounds(String base, String source, String type, String kafka) {
    String topic = "giveway-bench-" + UUID.randomUUID();
    List<String> call =
        List.of(
            "stream",
            "--table-type",
            type,
            "--hoodie-conf",
            "hoodie.datasource.write.recordkey.field=id");
    AtomicInteger round = new AtomicInteger();
    return StreamerProbes.medians(
        () -> {
          Dataset<Row> rows = changes(round.getAndIncrement());
          if (source.equals("json")) {
            rows.drop("round", "place")
                .withColumnRenamed("gone", "_hoodie_is_deleted")
                .write()
                .mode("append")
                .json(base + "/input");
          } else {
            rows.selectExpr("to_json(struct(id)) AS key", EVENT)
                .write()
                .format("kafka")
                .option("kafka.bootstrap.servers", kafka)
                .option("topic", topic)
                .save();
          }
        },
        () ->
            StreamerProbes.run(
                call,
                "--source-class",
                source,
                "--target-base-path",
                base + "/first",
                "--hoodie-conf",
                "hoodie.streamer.source.dfs.root=" + base + "/input",
                "--hoodie-conf",
                "hoodie.streamer.source.kafka.topic=" + topic,
                "--hoodie-conf",
                "bootstrap.servers=" + kafka),
        () ->
            StreamerProbes.run(
                call,
                "--source-class",
                "hudi",
                "--target-base-path",
                base + "/second",
                "--hoodie-conf",
                "hoodie.streamer.source.hoodieincr.path=" + base + "/first"));
  }

  private static Dataset<Row> changes(int round) {
    return StreamerProbes.spark()
        .range(round, ROWS, round == 0 ? 1 : 100, 1)
        .selectExpr("id AS place", round + " AS round")
        .selectExpr(
            "*",
            "IF(round > 0 AND place DIV 100 %% 10 = 1, place + %d, place) AS id".formatted(ROWS),
            "place * 7 + round AS n",
            "place / 4 AS amount",
            "concat(md5(string(place + round)), ' and some more words') AS note",
            "round > 0 AND place DIV 100 % 10 = 0 AS gone");
  }
}
