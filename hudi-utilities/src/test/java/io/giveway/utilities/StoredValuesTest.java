package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values come back from the table, through stock Hudi, as the streamer was given them. */
class StoredValuesTest extends StreamerTestBase {
  private static final String WRITE = "hoodie.datasource.write.";

  @ParameterizedTest
  @ValueSource(strings = {"COPY_ON_WRITE", "MERGE_ON_READ"})
  void columnsWidenAndOlderRowsKeepTheirValuesThroughClustering(String type) throws IOException {
    conf.put("hoodie.metadata.enable", "true");
    conf.put(WRITE + "partitionpath.field", "part");
    file(
        "1.csv",
        1000,
        "id,part,n,big,amount,day",
        "a,x,1,9007199254740993,1234567890123456.78,1500-01-01",
        "b,y,2,1,1,2026-03-01",
        "c,x,1,1,1,1000-02-03");
    stream("--source-class", "csv", "--table-type", type).lines(0);
    file("2.csv", 2000, "id,part,n,big,amount,day", "c,x,1.5,5,0.125,1582-10-10");
    stream("--source-class", "csv").lines(0);
    List<String> all =
        List.of(
            "a|1.0|9007199254740993|1234567890123456.780|1500-01-01",
            "b|2.0|1|1.000|2026-03-01",
            "c|1.5|5|0.125|1582-10-10");
    String[] columns = {"id", "n", "big", "amount", "string(day)"};
    assertThat(rows(columns)).containsExactlyInAnyOrderElementsOf(all);
    Cli.on(
            table,
            "cluster",
            "--mode",
            "scheduleAndExecute",
            "--hoodie-conf",
            "hoodie.clustering.plan.strategy.sort.columns=id")
        .lines(0);
    assertThat(rows(columns)).containsExactlyInAnyOrderElementsOf(all);
  }

  @ParameterizedTest
  @ValueSource(strings = {"COPY_ON_WRITE", "MERGE_ON_READ"})
  void parquetOfOtherWritersLoadsAndTakesASecondUpsert(String type) throws Exception {
    for (String ids : List.of("(1), (2)", "(2), (3)")) {
      try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
          Statement sql = duck.createStatement()) {
        sql.execute(
            "COPY (SELECT id, 'm' AS _metadata, DATE '1500-01-01' AS day, [1, NULL, 3] AS xs, [{'a': id}] AS ones, TIMESTAMP_NS '2026-03-01 10:00:00.123456789' AS fine, TIMESTAMP_NS '2026-03-01 10:00:00.5' AS coarse FROM (VALUES %s) t(id)) TO '%s'"
                .formatted(ids, input.resolve(ids.charAt(1) + ".parquet")));
      }
      stream("--source-class", "parquet", "--table-type", type).lines(0);
    }
    assertThat(
            rows(
                "id",
                "_metadata",
                "string(day)",
                "string(xs)",
                "ones[0].a",
                "fine",
                "string(coarse)"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(1, 2, 3)
                .map(
                    "%d|m|1500-01-01|[1, null, 3]|%1$d|2026-03-01T10:00:00.123456789|2026-03-01 10:00:00.5"
                        ::formatted)
                .toList());
  }

  @Test
  void bulkInsertAndUpsertMakeStocksKeyAndPartitionFromMilliseconds() throws IOException {
    useSchema(
        "source",
        "{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}},{'name':'n','type':'int'},{'name':'_hoodie_is_deleted','type':'boolean','default':false}");
    conf.putAll(
        Map.of(
            WRITE + "recordkey.field",
            "at",
            WRITE + "partitionpath.field",
            "at",
            WRITE + "keygenerator.class",
            "org.apache.hudi.keygen.TimestampBasedKeyGenerator",
            "hoodie.keygen.timebased.timestamp.type",
            "EPOCHMILLISECONDS",
            "hoodie.keygen.timebased.output.dateformat",
            "yyyy-MM-dd",
            "hoodie.keygen.timebased.timezone",
            "UTC",
            "hoodie.errortable.enable",
            "true",
            "hoodie.errortable.base.path",
            folder.resolve("errors").toString()));
    file("1.json", 1000, "{'at':1772366400000,'n':1}", "{'at':5,'n':1,'_hoodie_is_deleted':true}");
    stream("--schemaprovider-class", "file", "--op", "BULK_INSERT").lines(0);
    assertThat(linesIn("errors"))
        .singleElement()
        .asString()
        .contains("line 2", "a bulk insert cannot delete");
    file("2.json", 2000, "{'at':1772366400000,'n':2}");
    stream("--schemaprovider-class", "file").lines(0);
    assertThat(rows("_hoodie_record_key", "_hoodie_partition_path", "n"))
        .containsExactly("1772366400000|2026-03-01|2");
    assertThat(lastCommit().get("schema")).contains("timestamp-millis");
  }

  @Test
  void transformerKnowsTheFileOfEachRowAndWrongColumnsAreRefusedFirst() throws IOException {
    file("a.json", 1000, "{'id':1}");
    file("b.json", 1000, "{'id':2}");
    stream("--hoodie-conf", WRITE + "partitionpath.field=region")
        .assertRefused("partitionpath.field names region");
    stream("--hoodie-conf", "write.operation=insert").assertRefused("write.operation", "Flink");
    conf.put(
        "hoodie.streamer.transformer.sql",
        "SELECT *, id AS renamed, input_file_name() AS f, timestamp_ntz'2026-03-01' AS at FROM <SRC>");
    stream(
            "--transformer-class",
            "sql",
            "--hoodie-conf",
            "hoodie.layout.optimize.strategy=ZORDER",
            "--hoodie-conf",
            "hoodie.clustering.plan.strategy.sort.columns=id,at")
        .assertRefused("timestamp_ntz", "linear");
    assertThat(Path.of(table.path())).doesNotExist();
    stream("--transformer-class", "sql").lines(0);
    assertThat(rows("renamed", "substring_index(f, '/', -2)"))
        .containsExactlyInAnyOrder("1|input/a.json", "2|input/b.json");
  }
}
