package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.Options;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.model.HoodieAvroRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.OverwriteWithLatestAvroPayload;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table as Hudi's streamer makes it: through Hudi's client, with Avro types that Spark lacks. */
class TakeOverTest extends StreamerTestBase {
  private static final String FIELDS =
      "{'name':'id','type':'string'},{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}},"
          + "{'name':'state','type':{'type':'enum','name':'State','symbols':['NEW','PAID']}},{'name':'note','type':['null','string'],'default':null},"
          + "{'name':'_hoodie_is_deleted','type':'boolean','default':false},"
          + "{'name':'seen','type':{'type':'array','items':{'type':'long','logicalType':'timestamp-millis'}},'default':[]}";

  @ParameterizedTest
  @CsvSource({"file, COPY_ON_WRITE", "infer, MERGE_ON_READ"})
  void tableKeepsItsSchemaAndItsRows(String provider, String type) throws IOException {
    useSchema("source", FIELDS);
    Schema schema = new Schema.Parser().parse(folder.resolve("source.avsc").toFile());
    writeAsStock(type, schema, "kept", "updated", "deleted");
    file("read.json", 2000, "{'id':'read before'}");
    file(
        "new.json",
        3000,
        "{'id':'deleted','at':5000,'state':'NEW','_hoodie_is_deleted':true}",
        "{'id':'kept','at':5,'state':'PAID'}",
        "{'id':'updated','at':5000,'state':'PAID'}",
        "{'id':'added','at':6000,'state':'NEW','note':'x','seen':['1970-01-01T00:00:07Z'],'more':1}");
    conf.putAll(Map.of(Options.INLINE.key(), "true", Options.INLINE_COMMITS.key(), "1"));
    assertThat(stream("--schemaprovider-class", provider, "--source-ordering-field", "at").lines(0))
        .singleElement()
        .asString()
        .contains("plans: 1 committed");
    assertThat(rows("id", "unix_millis(at)", "string(state)", "note", "unix_millis(get(seen, 0))"))
        .containsExactlyInAnyOrder(
            "kept|1000|NEW|null|null", "updated|5000|PAID|null|null", "added|6000|NEW|x|7000");
    Schema after = new Schema.Parser().parse(lastCommit().get("schema"));
    assertThat(schema.getFields())
        .allSatisfy(
            field -> assertThat(after.getField(field.name()).schema()).isEqualTo(field.schema()));
    file("wrong.json", 4000, "{'id':'x','at':1,'state':'LOST'}");
    assertThat(stream("--schemaprovider-class", provider).err())
        .contains("wrong.json, line 1", "one of NEW, PAID");
  }

  private void writeAsStock(String type, Schema schema, String... ids) throws IOException {
    HoodieTableMetaClient.newTableBuilder()
        .setTableType(type)
        .setTableName("orders")
        .setRecordKeyFields("id")
        .setOrderingFields("at")
        .setKeyGeneratorClassProp("org.apache.hudi.keygen.NonpartitionedKeyGenerator")
        .initTable(HadoopFSUtils.getStorageConf(Sessions.hadoop(spark)), table.path());
    List<HoodieRecord<Object>> records = new ArrayList<>();
    for (String id : ids) {
      GenericRecord row =
          new GenericRecordBuilder(schema)
              .set("id", id)
              .set("at", 1000L)
              .set("state", new GenericData.EnumSymbol(schema.getField("state").schema(), "NEW"))
              .build();
      records.add(
          untyped(
              new HoodieAvroRecord<>(
                  new HoodieKey(id, ""), new OverwriteWithLatestAvroPayload(row, 1000L))));
    }
    HoodieWriteConfig config =
        HoodieWriteConfig.newBuilder()
            .withPath(table.path())
            .forTable("orders")
            .withProps(TestTable.SMALL)
            .withSchema(schema.toString())
            .build();
    try (SparkRDDWriteClient<Object> client =
        new SparkRDDWriteClient<>(Sessions.context(spark, table.path()), config)) {
      String instant = client.startCommit();
      client.commit(
          instant,
          client.insert(
              new JavaSparkContext(spark.sparkContext()).parallelize(records, 1), instant),
          Option.of(Map.of("streamer.checkpoint.key.v2", "2000")));
    }
  }

  @SuppressWarnings("unchecked") // Hudi's client takes records of any payload.
  private static HoodieRecord<Object> untyped(HoodieRecord<?> record) {
    return (HoodieRecord<Object>) record;
  }
}
