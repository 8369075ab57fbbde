package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.giveway.clustering.internal.config.Options;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.spark.internal.write.Batch;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.util.Json;
import io.giveway.testing.Leftovers;
import io.giveway.testing.Receiver;
import io.giveway.testing.Steps;
import io.giveway.testing.TestMetastore;
import io.giveway.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The streamer on files. Where the operation is insert, a repeat shows. */
class StreamerTest extends StreamerTestBase {
  private static final String KEY = "deltastreamer.checkpoint.key";
  private static final long NOON = 1_772_366_400_000L;

  /** Counts to the number in a key of its own. */
  public static final class Counting implements Source {
    @Override
    public Optional<Batch> fetch(
        SparkSession spark, Map<String, String> options, Optional<String> checkpoint, long limit) {
      long next = checkpoint.map(Long::parseLong).orElse(0L) + 1;
      return next > Long.parseLong(options.get("hoodie.streamer.source.counting.last"))
          ? Optional.empty()
          : Optional.of(new Batch(spark.range(next, next + 1).toDF(), String.valueOf(next)));
    }
  }

  /** Adds a column from an option. */
  public static final class Labelling implements Transformer {
    @Override
    public Dataset<Row> apply(Dataset<Row> rows, Map<String, String> options) {
      return rows.withColumn("label", functions.lit(options.get("my.label")));
    }
  }

  @Test
  @Tag("smoke")
  void firstRunOnCsvNeedsOnlyAKeyAndLaterFilesUpdateAndAddColumns() throws IOException {
    conf.keySet().removeAll(TestTable.SMALL.keySet());
    file("a.csv", NOON, "id,amount,day", "007,1.5,2026-03-01", "8,2,2026-03-02");
    assertThat(stream("--source-class", "csv").lines(0))
        .singleElement()
        .asString()
        .contains("2 rows, 0 rejects, lag 0; plans: 0 committed");
    file("b.csv", NOON + 1, "Day;ID;Amount;Sold By", "13.03.2026;007;3,25;Zoë");
    stream("--source-class", "org.apache.hudi.utilities.sources.CsvDFSSource").lines(0);
    assertThat(rows("id", "amount", "string(day)", "sold_by", "typeof(day)"))
        .containsExactlyInAnyOrder("007|3.25|2026-03-13|Zoë|date", "8|2.0|2026-03-02|null|date");
    assertThat(stream("--source-class", "csv").out()).startsWith("no new input");
  }

  @Test
  void noFileIsSkippedForEqualOlderOrFutureTimesAndHiddenOnesAreIgnored() throws IOException {
    for (String name :
        List.of(
            "1.json", "sub/2.json", ".3.json", "_tmp/4.json", "5.json.tmp", "6.json._COPYING_")) {
      file(name, NOON, "{'id':%s}".formatted(name.replaceAll("\\D", "")));
    }
    assertThat(stream("--op", "insert", "--source-limit", "1").out())
        .contains("1 rows, 0 rejects, lag 1");
    file("older.json", NOON - 60_000, "{'id':7}");
    stream("--op", "insert").lines(0);
    assertThat(lastCommit())
        .containsEntry(KEY, "" + NOON)
        .containsEntry("streamer.checkpoint.key.v2", "" + NOON);
    file("future.json", 4 * NOON, "{'id':8}");
    stream("--op", "insert").lines(0);
    file("now.json", System.currentTimeMillis(), "{'id':9}");
    stream("--op", "insert").lines(0);
    file("ancient.json", 1000, "{'id':10}");
    file("ancient2.json", 2000, "{'id':11}");
    assertThat(stream("--op", "insert", "--source-limit", "1").out()).contains("lag 1");
    stream("--op", "insert").lines(0);
    assertThat(stream("--op", "insert").out()).startsWith("no new input");
    assertThat(rows("id")).containsExactlyInAnyOrder("1", "2", "7", "8", "9", "10", "11");
  }

  @Test
  void checkpointFlagTakesEffectOnceAlsoWithARunBetweenThatLacksIt() throws IOException {
    file("a.json", 1000, "{'id':1}");
    stream("--op", "INSERT", "--checkpoint", "0").lines(0);
    file("b.json", 2000, "{'id':2}");
    stream("--op", "INSERT").lines(0);
    assertThat(stream("--op", "INSERT", "--checkpoint", "0").out()).startsWith("no new input");
  }

  @ParameterizedTest
  @CsvSource({"1, 1.0", "1.0, 1"})
  void keyInAnotherSpellingIsRefused(String first, String second) throws IOException {
    file("a.csv", 1000, "id,n", first + ",5");
    stream("--source-class", "csv").lines(0);
    file("b.csv", 2000, "id,n", second + ",7");
    assertThat(stream("--source-class", "csv").err()).contains("both '1' and '1.0'");
  }

  @ParameterizedTest
  @CsvSource({
    "deltastreamer.checkpoint.key, deltastreamer.checkpoint.reset_key",
    "streamer.checkpoint.key.v2, streamer.checkpoint.reset.key.v2"
  })
  void takesOverFromAnArchivedStockCommitAndResetsOnlyOnce(String key, String resetKey)
      throws IOException {
    Map<String, String> archiving =
        Map.of(
            "hoodie.keep.min.commits",
            "2",
            "hoodie.keep.max.commits",
            "3",
            "hoodie.clean.commits.retained",
            "1",
            "hoodie.commits.archival.batch",
            "1");
    archiving.forEach(table::with);
    String stock =
        table
            .without(TestTable.STRATEGY_OPTION)
            .write(
                Map.of(
                    "hoodie.datasource.write.commitmeta.key.prefix",
                    key.substring(0, 12),
                    key,
                    "2000",
                    resetKey,
                    "5"),
                0);
    IntStream.range(0, 3).forEach(i -> table.upsert(0));
    assertThat(table.guarded().timeline().find(stock)).isEmpty();
    file("read.json", 2000, "{'id':1,'part':'a','ts':1}");
    file("new.json", 3000, "{'id':2,'part':'a','ts':1}");
    stream("--op", "INSERT", "--checkpoint", "5").lines(0);
    assertThat(rows("id")).containsExactlyInAnyOrder("0", "2");
    stream("--op", "INSERT", "--checkpoint", "2500").lines(0);
    assertThat(stream("--op", "INSERT", "--checkpoint", "2500").out()).startsWith("no new input");
    assertThat(rows("id")).containsExactlyInAnyOrder("0", "2", "2");
    assertThat(lastCommit()).containsEntry(key, "3000").containsEntry(resetKey, "2500");
  }

  @Test
  void badRowsFailTheRoundOrGoToTheRejectsOnceAndTheArchiveRebuildsTheTable() throws IOException {
    file("good.json", NOON, "{'id':1,'n':1}");
    conf.put("hoodie.giveway.archive.path", folder.resolve("archive").toString());
    stream("--op", "insert").lines(0);
    file("mixed.json", NOON + 1, "{'id':2,'n':2}", "{'id':3,'n':['many']}", "{'n':4}", "{'id':5,");
    Cli failed = stream("--op", "insert");
    assertThat(failed.lines(1)).isEmpty();
    assertThat(failed.err())
        .contains("mixed.json, line 4", "hoodie.giveway.rejects.path")
        .doesNotContain("\tat ");
    conf.put("hoodie.giveway.rejects.path", folder.resolve("rejects").toString());
    for (ProtocolStep step :
        List.of(
            ProtocolStep.WRITE_BEGINS, ProtocolStep.FILE_PUBLISHING, ProtocolStep.FILE_PUBLISHED)) {
      conf.put(StreamOptions.RETRIES.key(), "1");
      steps.at(step, Steps.FAIL);
      assertThat(stream("--op", "insert").err()).contains("injected");
    }
    stream("--op", "insert").lines(0);
    assertThat(rows("id", "n")).containsExactlyInAnyOrder("1|1", "2|2");
    assertThat(linesIn("rejects"))
        .hasSize(3)
        .anyMatch(line -> line.matches(".*mixed.json, line 2.*column n.*many.*\"raw\":.*many.*"))
        .anyMatch(line -> line.contains("no record key"));
    assertThat(Leftovers.files(folder.toString(), Sessions.hadoop(spark)))
        .noneMatch(name -> name.contains(".giveway-open"));
    conf.keySet().removeIf(key -> key.startsWith("hoodie.giveway."));
    conf.put("hoodie.streamer.source.dfs.root", folder.resolve("archive").toString());
    table = new TestTable(folder.resolve("rebuilt"));
    stream("--op", "insert").lines(0);
    assertThat(rows("id", "n")).containsExactlyInAnyOrder("1|1", "2|2");
  }

  @Test
  void partitionCommitDoesNotBringBackAPositionFromBeforeAStockRun() throws IOException {
    table.without(TestTable.STRATEGY_OPTION).upsert(0);
    conf.put("sink.partition-commit.delay", "1 h");
    file("ours.json", 1000, "{'id':1,'part':'a','ts':1}");
    stream("--op", "insert").lines(0);
    file("stocks.json", 2000, "{'id':2,'part':'a','ts':1}");
    table.write(
        Map.of("hoodie.datasource.write.commitmeta.key.prefix", "deltastreamer.", KEY, "2000"), 2);
    conf.put("sink.partition-commit.delay", "0 s");
    stream("--op", "insert").lines(0);
    assertThat(stream("--op", "insert").out()).startsWith("no new input");
  }

  @Test
  void jobThatDiedAsItWroteTheTablesPropertiesStartsAgain() throws IOException {
    Path properties = Path.of(table.path(), ".hoodie", "hoodie.properties");
    Files.createDirectories(properties.resolveSibling("timeline"));
    Files.createFile(properties);
    Cli.on(table, "status").assertRefused("is not a Hudi table");
    Files.writeString(input.resolve("a.json"), "{\"id\":1}");
    stream().lines(0);
    Files.move(properties, properties.resolveSibling("hoodie.properties.backup"));
    Files.createFile(properties);
    Files.writeString(input.resolve("b.json"), "{\"id\":2}");
    stream().lines(0);
    assertThat(rows("id")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void firstRoundWithoutAGoodRowStillMovesOn() throws IOException {
    conf.put("hoodie.giveway.rejects.path", folder.resolve("rejects").toString());
    conf.put("hoodie.metadata.enable", "true");
    file("bad.json", NOON, "no json");
    assertThat(stream().out()).contains("0 rows, 1 rejects");
    file("good.json", NOON + 1, "{'id':1}");
    assertThat(stream().out()).contains("1 rows, 0 rejects");
    assertThat(rows("id")).containsExactly("1");
  }

  @Test
  void schemaFilesTransformersAndFlagsOfTheStockJob() throws IOException {
    useSchema(
        "source",
        "{'name':'id','type':'int'},{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}},"
            + "{'name':'user','type':{'type':'record','name':'u','fields':[{'name':'city','type':'string','default':'Oslo'}]}}");
    useSchema(
        "target",
        "{'name':'id','type':'long'},{'name':'seconds','type':'long'},{'name':'user_city','type':'string'},{'name':'label','type':'string'}");
    conf.putAll(
        Map.of(
            "hoodie.deltastreamer.transformer.sql.2",
            "SELECT *, bigint(at) AS seconds FROM <SRC> WHERE id > 0",
            "my.label",
            "x",
            "hoodie.datasource.write.partitionpath.field",
            "user_city"));
    conf.putAll(TestMetastore.options("streamed"));
    file(
        "a.json",
        NOON,
        "{'id':1,'at':2000,'user':{}}",
        "{'id':1,'at':1000,'user':{}}",
        "{'id':0,'at':1,'user':{}}");
    stream(
            "--schemaprovider-class",
            "org.apache.hudi.utilities.schema.FilebasedSchemaProvider",
            "--table-type",
            "MERGE_ON_READ",
            "--target-table",
            "orders",
            "--transformer-class",
            "org.apache.hudi.utilities.transform.FlatteningTransformer,2:sql,"
                + Labelling.class.getName(),
            "--source-ordering-field",
            "seconds",
            "--disable-compaction",
            "--enable-hive-sync",
            "--commit-on-errors")
        .lines(0);
    assertThat(rows("id", "seconds", "user_city", "label")).containsExactly("1|2|Oslo|x");
    assertThatCode(
            () ->
                assertThat(TestMetastore.partitions("streamed_rt"))
                    .containsExactly("user_city=Oslo"))
        .doesNotThrowAnyException();
  }

  @Test
  void parquetAndAvroFilesAndFilteredDuplicates() throws IOException {
    spark
        .sql("SELECT 1L AS id, map('k', array(1.50)) AS tags, date'2026-03-01' AS day")
        .write()
        .mode(SaveMode.Append)
        .parquet(input.toString());
    stream("--source-class", "parquet", "--op", "BULK_INSERT").lines(0);
    Schema schema =
        org.apache.avro.SchemaBuilder.record("r")
            .fields()
            .requiredInt("id")
            .requiredString("note")
            .endRecord();
    File avro = input.resolve("more.avro").toFile();
    try (DataFileWriter<GenericRecord> out =
        new DataFileWriter<GenericRecord>(new GenericDatumWriter<>()).create(schema, avro)) {
      out.append(new GenericRecordBuilder(schema).set("id", 1).set("note", "again").build());
      out.append(new GenericRecordBuilder(schema).set("id", 2).set("note", "new").build());
    }
    byte[] whole = Files.readAllBytes(avro.toPath());
    Files.write(avro.toPath(), Arrays.copyOf(whole, whole.length - 20));
    assertThat(stream("--source-class", "avro").err()).contains("more.avro", "cannot be read");
    Files.write(avro.toPath(), whole);
    stream("--source-class", "avro", "--op", "INSERT", "--filter-dupes").lines(0);
    assertThat(rows("id", "string(tags)", "string(day)", "note"))
        .containsExactlyInAnyOrder("1|{k -> [1.50]}|2026-03-01|null", "2|null|null|new");
  }

  @Test
  void usersSourceWithAsyncClusteringKeepsItsPosition() {
    conf.put("hoodie.streamer.source.counting.last", "2");
    conf.putAll(Map.of(Options.ASYNC.key(), "true", Options.ASYNC_COMMITS.key(), "2"));
    stream("--source-class", Counting.class.getName(), "--op", "insert").lines(0);
    assertThat(stream("--source-class", Counting.class.getName(), "--op", "insert").out())
        .contains("plans: 1 committed");
    assertThat(stream("--source-class", Counting.class.getName(), "--op", "insert").out())
        .startsWith("no new input");
    assertThat(rows("id")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void statusShowsEventsThatWaitForTheirReceiver() throws IOException {
    try (Receiver receiver = new Receiver()) {
      receiver.answer(503);
      conf.putAll(
          Map.of(
              "hoodie.datasource.write.partitionpath.field",
              "part",
              "sink.partition-commit.policy.kind",
              "http",
              "sink.partition-commit.policy.http.url",
              receiver.url(),
              "hoodie.giveway.partition-commit.end-timeout",
              "1 s"));
      file("a.json", NOON, "{'id':1,'part':'a'}");
      stream().lines(0);
      assertThat(Cli.on(table, "status").out()).contains("committed: a", "waiting for delivery: a");
      receiver.answer(200);
      stream().lines(0);
      assertThat(receiver.partitions()).containsExactly("a");
      assertThat(
              Json.parse(Cli.on(table, "status", "--json").out())
                  .at("/partitionCommit/0")
                  .toString())
          .isEqualTo(
              "{\"writer\":\"streamer\",\"watermark\":null,\"open\":[],\"committed\":[\"a\"],\"waiting\":[],\"waitingSeconds\":0}");
    }
  }

  @Test
  void wrongCallsAreRefusedByNameBeforeAnythingIsWritten() throws IOException {
    file("a.json", NOON, "{'key':1}");
    stream().assertRefused("recordkey.field names id", "key");
    stream("--run-bootstrap").assertRefused("--run-bootstrap", "not supported");

    stream("--source-class", "org.apache.hudi.utilities.sources.PulsarSource")
        .assertRefused("PulsarSource", "json-kafka");
    stream("--transformer-class", "org.example.Missing").assertRefused("org.example.Missing");
    stream("--schemaprovider-class", "file").assertRefused("source.schema.file");
    stream("--filter-dupes").assertRefused("--op INSERT");
    stream("--op", "merge").assertRefused("UPSERT");
    stream("--checkpoint", "topic,0:1").assertRefused("epoch milliseconds");
    stream("--hoodie-conf", "hoodie.deltastreamer.source.dfs.rot=x")
        .assertRefused("hoodie.deltastreamer.source.dfs.rot");
    stream("--hoodie-conf", "hoodie.streamer.csv.mode=DROPMALFORMED").assertRefused("csv.mode");
    stream("--hoodie-conf", "hoodie.giveway.archive.path=" + input.resolve("copy"))
        .assertRefused("its own output");
    stream(
            "--transformer-class",
            "sql",
            "--hoodie-conf",
            "hoodie.streamer.transformer.sql=SELECT nope FROM <SRC>")
        .assertRefused("nope", "has the columns key");
    conf.remove("hoodie.datasource.write.recordkey.field");
    stream().assertRefused("recordkey.field is missing");
    assertThat(Path.of(table.path())).doesNotExist();
  }
}
