package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The streamer on another Hudi table, a query, ORC and the files of AWS DMS. */
class TableSourcesTest extends StreamerTestBase {
  private static final String INCR = "hoodie.streamer.source.hoodieincr.";
  private static final String[] HUDI = {
    "--source-class", "org.apache.hudi.utilities.sources.HoodieIncrSource", "--op", "INSERT"
  };

  @ParameterizedTest
  @CsvSource({
    "9, deltastreamer.checkpoint.key",
    "9, streamer.checkpoint.key.v2",
    "6, deltastreamer.checkpoint.key"
  })
  void goesOnFromStocksCheckpointThroughUpstreamClustering(String version, String key) {
    TestTable source =
        new TestTable(folder.resolve("source")).with("hoodie.write.table.version", version);
    source.upsert(0);
    HoodieInstant read = source.commits().get(0);
    table
        .without(TestTable.STRATEGY_OPTION)
        .write(
            Map.of(
                "hoodie.datasource.write.commitmeta.key.prefix",
                key.substring(0, 12),
                key,
                key.endsWith("v2") ? read.getCompletionTime() : read.requestedTime()),
            0);
    source.upsert(1);
    source.upsert(2);
    source.run(source.schedule("a"));
    conf.putAll(Map.of(INCR + "path", source.path(), INCR + "num_instants", "1"));
    for (int round = 0; !stream(HUDI).lines(0).get(0).contains("lag 0"); round++) {
      assertThat(round).isLessThan(3);
    }
    assertThat(stream(HUDI).out()).startsWith("no new input");
    assertThat(rows("id")).containsExactlyInAnyOrder("0", "1", "2");
  }

  @Test
  void startThatIsMissingOrArchivedAndCleaned() {
    TestTable source = new TestTable(folder.resolve("source"));
    source.archivingEarly();
    source.without(TestTable.STRATEGY_OPTION).upsert(0);
    source.upsert(1);
    conf.put(INCR + "path", source.path());
    assertThat(stream("--source-class", "hudi", "--dry-run").out()).contains("next batch: 2 rows");
    conf.put(INCR + "missing.checkpoint.strategy", "READ_LATEST");
    assertThat(stream("--source-class", "hudi", "--dry-run").out()).contains("next batch: 1 rows");
    conf.put(INCR + "missing.checkpoint.strategy", "READ_UPTO_LATEST_COMMIT");
    stream(HUDI).lines(0);
    String next = source.upsert(2);
    IntStream.range(0, 3).forEach(i -> source.upsert(3));
    assertThat(source.guarded().timeline().find(next)).isEmpty();
    stream(HUDI).lines(0);
    assertThat(rows("id")).containsExactlyInAnyOrder("0", "1", "2", "3");
  }

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, SIMPLE", "MERGE_ON_READ, SIMPLE", "MERGE_ON_READ, RECORD_INDEX"})
  void secondTableFollowsDeletesFiltersAndMovesAlsoPastTheCleanerAndARollback(
      String type, String index) {
    TestTable source = new TestTable(folder.resolve("source"));
    conf.remove("hoodie.datasource.write.recordkey.field");
    conf.putAll(
        Map.of(
            INCR + "path",
            source.path(),
            "hoodie.datasource.write.partitionpath.field",
            "val",
            "hoodie.index.type",
            index,
            "hoodie.metadata.enable",
            "" + !index.equals("SIMPLE"),
            "hoodie.metadata.record.index.enable",
            "" + !index.equals("SIMPLE"),
            "hoodie.metadata.record.index.min.filegroup.count",
            "1",
            "hoodie.streamer.transformer.sql",
            "SELECT id, val FROM <SRC> WHERE ts != 3"));
    Runnable follow =
        () -> {
          stream("--source-class", "hudi", "--transformer-class", "sql", "--table-type", type)
              .lines(0);
          assertThat(rows("id", "val"))
              .containsExactlyInAnyOrderElementsOf(
                  source.read().where("ts != 3").select("id", "val").collectAsList().stream()
                      .map(row -> row.mkString("|"))
                      .toList());
        };
    Map<String, String> delete = Map.of(TestTable.OPERATION, "delete");
    source.upsert(0, 1, 2, 3, 4, 100);
    follow.run();
    source.upsert(0);
    source.upsert(1);
    source.save(SaveMode.Append, delete, source.rows(2));
    follow.run();
    source
        .with("hoodie.clean.policy", "KEEP_LATEST_FILE_VERSIONS")
        .with("hoodie.clean.fileversions.retained", "1")
        .save(SaveMode.Append, delete, source.rows(3));
    source.upsert(4);
    follow.run();
    String undone = source.with("hoodie.clean.automatic", "false").upsert(5, 100);
    follow.run();
    try (SparkRDDWriteClient<Object> stock = source.stockClient()) {
      stock.rollback(undone);
    }
    follow.run();
    verify("--transformer-class", "sql").lines(0);
    verify().assertRefused("--transformer-class sql");
    conf.put("hoodie.streamer.transformer.class", "sql");
    verify().lines(0);
    conf.put("hoodie.streamer.transformer.sql", "SELECT id, val FROM <SRC>");
    assertThat(verify().lines(3)).contains("id=1: not in the table");
  }

  @Test
  void dmsRowLeavesItsOldPartitionUnlessItsKeyMayBeShared() throws IOException {
    conf.put("hoodie.datasource.write.partitionpath.field", "part");
    String[] flags = {
      "--source-class",
      "parquet",
      "--transformer-class",
      "dms",
      "--payload-class",
      "org.apache.hudi.common.model.AWSDmsAvroPayload"
    };
    dms("parquet", "LOAD00000001", "(1, 'a'), (2, 'a') t(id, part)");
    stream(flags).lines(0);
    dms("parquet", "20260301-1", "('U', 1, 'b'), ('U', 1, 'c'), ('D', 2, NULL) t(Op, id, part)");
    stream(flags).lines(0);
    assertThat(rows("id", "part")).containsExactly("1|c");
    dms("parquet", "20260301-2", "('I', 1, 'd') t(Op, id, part)");
    assertThat(stream(flags).err())
        .contains("several partitions", "hoodie.giveway.key.scope=table");
    conf.put("hoodie.giveway.key.scope", "partition");
    stream(flags).lines(0);
    assertThat(rows("id", "part")).containsExactlyInAnyOrder("1|c", "1|d");
  }

  @Test
  void queryFillsATableAndLeavesThePositionOfOrcFilesAlone() {
    spark
        .sql("SELECT 1L AS id, array(1.5) AS xs")
        .write()
        .mode(SaveMode.Append)
        .orc(input.toString());
    String[] orc = {
      "--source-class", "org.apache.hudi.utilities.sources.ORCDFSSource", "--op", "INSERT"
    };
    stream(orc).lines(0);
    conf.put("hoodie.streamer.source.sql.sql.query", "SELECT 2L AS id");
    stream("--source-class", "org.apache.hudi.utilities.sources.SqlSource").lines(0);
    assertThat(stream(orc).out()).startsWith("no new input");
    assertThat(rows("id", "xs[0]")).containsExactlyInAnyOrder("1|1.5", "2|null");
  }

  @ParameterizedTest
  @CsvSource({"csv, COPY_ON_WRITE, 9", "parquet, MERGE_ON_READ, 9", "parquet, MERGE_ON_READ, 6"})
  @Tag("smoke")
  void fullLoadOfDmsAndThenItsChanges(String format, String type, String version)
      throws IOException {
    conf.put("hoodie.write.table.version", version);
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--source-class",
                format,
                "--table-type",
                type,
                "--source-ordering-field",
                "at",
                "--transformer-class",
                "org.apache.hudi.utilities.transform.AWSDmsTransformer",
                "--payload-class",
                "org.apache.hudi.payload.AWSDmsAvroPayload"));
    if (format.equals("csv")) {
      useSchema(
          "source",
          "{'name':'at','type':'int'},{'name':'id','type':'int'},{'name':'v','type':'string'}");
      flags.addAll(List.of("--schemaprovider-class", "file"));
    }
    dms(
        format,
        "LOAD00000001",
        "(1, 1, 'a'), (1, 2, 'b'), (1, 3, 'c'), (3, 6, 'loaded') t(at, id, v)");
    stream(flags.toArray(String[]::new)).lines(0);
    dms(
        format,
        "20260301-2",
        "('D', 2, 2, 'b'), ('U', 2, 1, 'last'), ('I', 2, 4, 'x'), ('U', 2, 4, 'd') t(Op, at, id, v)");
    dms(
        format,
        "20260301-1",
        "('U', 2, 1, 'first'), ('U', 2, 5, 'changed'), ('U', 2, 6, 'changed') t(Op, at, id, v)");
    dms(format, "LOAD00000002", "(3, 5, 'loaded') t(at, id, v)");
    stream(flags.toArray(String[]::new)).lines(0);
    assertThat(rows("id", "v", "Op"))
        .containsExactlyInAnyOrder("1|last|U", "3|c|", "4|d|U", "5|changed|U", "6|changed|U");
  }

  private void dms(String format, String name, String values) throws IOException {
    Path out = folder.resolve(name);
    spark
        .sql("SELECT * FROM VALUES " + values)
        .coalesce(1)
        .write()
        .format(format)
        .save(out.toString());
    try (DirectoryStream<Path> parts = Files.newDirectoryStream(out, "part-*")) {
      Files.move(parts.iterator().next(), input.resolve(name + "." + format));
    }
  }
}
