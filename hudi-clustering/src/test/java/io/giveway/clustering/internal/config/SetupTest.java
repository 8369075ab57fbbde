package io.giveway.clustering.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.adapter.Platform;
import io.giveway.table.internal.adapter.smallbatch.TaskAttempts;
import io.giveway.table.internal.config.LockChoice;
import io.giveway.table.internal.config.PartitionPatterns;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.shim.SparkLine;
import io.giveway.testing.Assumes;
import io.giveway.testing.Jvm;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.avro.model.HoodieMetadataRecord;
import org.apache.hudi.client.transaction.lock.InProcessLockProvider;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaCache;
import org.apache.hudi.metadata.HoodieMetadataPayload;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that need no table: versions, locks on object stores, and what is never recorded. */
class SetupTest {
  private static final String SPARK = SparkLine.SPARK + ".1";
  private static final String SCALA = SparkLine.SCALA + ".16";
  private static final Settings NONE = Settings.of(Map.of());

  @ParameterizedTest
  @CsvSource({
    "3.4.3, " + SCALA + ", 1.2.0, this is Spark 3.4.3",
    SPARK + ", 2.11.8, 1.2.0, with Scala 2.11.8",
    SPARK + ", " + SCALA + ", 1.0.2, finds Hudi 1.0.2",
    SPARK + ", " + SCALA + ", 1.3.0, finds Hudi 1.3.0",
    SPARK + ", " + SCALA + ", , finds no Hudi"
  })
  void otherVersionsAreRefused(String spark, String scala, String hudi, String message) {
    assertThatThrownBy(() -> Platform.requireVersions(spark, scala, Optional.ofNullable(hudi)))
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "gs", "abfss"})
  void objectStoreNeedsANamedLock(String scheme) {
    URI table = URI.create(scheme + "://bucket/table");
    Settings inProcess =
        NONE.with(Map.of(TableOptions.LOCK.key(), InProcessLockProvider.class.getName()));

    assertThatThrownBy(() -> LockChoice.check(NONE, table, new Configuration()))
        .hasMessageContainingAll(
            TableOptions.LOCK.key(), "StorageBased", "HiveMetastore", "DynamoDB", "InProcess")
        .matches(
            e -> e.getMessage().contains("Zookeeper") == SparkLine.SPARK.equals("3.5"),
            "offers ZooKeeper only where it works");
    LockChoice.check(inProcess, table, new Configuration());
    assertThatThrownBy(() -> LockChoice.requireShared(inProcess))
        .isInstanceOf(GivewayException.class);
  }

  /**
   * Parses the metadata table's schema before it builds a record, as a reader or compaction does.
   */
  public static final class SchemaFirst {
    public static void main(String[] args) throws IOException {
      if (args[0].equals("driver")) {
        Platform.prepare();
      } else if (args[0].equals("executor")) {
        SerializationUtils.deserialize(Base64.getDecoder().decode(args[1]));
      }
      HoodieSchema parsed =
          HoodieSchemaCache.intern(
              HoodieSchema.parse(HoodieMetadataRecord.getClassSchema().toString()));
      HoodieMetadataPayload.createPartitionListRecord(List.of("a"))
          .getData()
          .getInsertValue(parsed.toAvroSchema(), new Properties());
    }
  }

  @Test
  @Assumes(
      by = "Platform",
      that = "Initialising HoodieMetadataPayload puts its schema into Hudi's cache of schemas.")
  void driverAndExecutorsCanWriteTheMetadataTableWhateverTheyReadFirst(@TempDir Path folder) {
    String classPath = System.getProperty("java.class.path");
    String task =
        Base64.getEncoder().encodeToString(SerializationUtils.serialize(new TaskAttempts()));
    try (Jvm stock = Jvm.start(folder, classPath, SchemaFirst.class, "stock");
        Jvm driver = Jvm.start(folder, classPath, SchemaFirst.class, "driver");
        Jvm executor = Jvm.start(folder, classPath, SchemaFirst.class, "executor", task)) {
      stock.expectExit(1);
      assertThat(stock.err()).contains("ArrayIndexOutOfBoundsException");
      driver.expectExit(0);
      executor.expectExit(0);
    }
  }

  @Test
  void enableRecordsWhichLockButNoSecret() {
    Map<String, String> record =
        Enablement.record(
            NONE,
            NONE.with(
                Map.of(
                    "hoodie.write.lock.zookeeper.url", "zk",
                    "hoodie.write.lock.azure.sas.token", "s3cret",
                    "hoodie.write.lock.azure.connection.string", "s3cret",
                    "hoodie.aws.secret.key", "s3cret")));

    assertThat(record)
        .containsEntry("hoodie.write.lock.zookeeper.url", "zk")
        .doesNotContainValue("s3cret");
  }

  @Test
  void patternsTakeOnlyTheStarForAWildcard() {
    assertThat(
            Stream.of("day=1.5(a)", "day=125a", "2026/03/01", "x2026/03")
                .filter(PartitionPatterns.matching(List.of("day=1.5(a)", "2026/*"))))
        .containsExactly("day=1.5(a)", "2026/03/01");
  }

  @Test
  void hudiThatLacksAPrivateMemberIsRefusedByName() {
    Platform.prepare();

    assertThatThrownBy(() -> Platform.requireMember("org.apache.hudi.client.BaseHoodieClient#gone"))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContainingAll("BaseHoodieClient#gone", "hudi-spark" + SparkLine.SPARK);
  }
}
