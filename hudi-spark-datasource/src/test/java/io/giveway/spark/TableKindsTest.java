package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.testing.Rounds;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SaveMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On each kind of table: a plan gives way, the next commits, and the index follows the rows. */
class TableKindsTest extends TableTestBase {
  @ParameterizedTest(name = "{0} v{1} {2}, metadata table {3}, partitioned {4}")
  @CsvSource({
    "COPY_ON_WRITE, 9, GLOBAL_RECORD_LEVEL_INDEX, true, true",
    "COPY_ON_WRITE, 8, GLOBAL_BLOOM, false, true",
    "COPY_ON_WRITE, 6, BLOOM, true, false",
    "MERGE_ON_READ, 9, RECORD_LEVEL_INDEX, true, true",
    "MERGE_ON_READ, 9, SIMPLE, false, false",
    "MERGE_ON_READ, 8, GLOBAL_SIMPLE, true, true",
    "MERGE_ON_READ, 6, RECORD_INDEX, true, true",
    "MERGE_ON_READ, 6, SIMPLE, false, true"
  })
  void givesWayAndThenClusters(
      String type, int version, String index, boolean metadata, boolean partitioned) {
    table.with(TestTable.TYPE, type).with("hoodie.write.table.version", String.valueOf(version));
    table.with("hoodie.index.type", index).with("hoodie.metadata.enable", String.valueOf(metadata));
    if (index.equals("RECORD_LEVEL_INDEX")) {
      // With statistics it needs Hudi's timeline server, which cannot be kept to loopback.
      table.with("hoodie.metadata.index.column.stats.enable", "false");
    }
    if (index.contains("RECORD")) {
      table.with(
          index.equals("RECORD_LEVEL_INDEX")
              ? "hoodie.metadata.record.level.index.enable"
              : "hoodie.metadata.record.index.enable",
          "true");
      table.with("hoodie.metadata.record.index.min.filegroup.count", "1");
    }
    if (!partitioned) {
      table.without("hoodie.datasource.write.partitionpath.field");
    }
    table.loaded();
    HoodieTableConfig before = table.guarded().timeline().metaClient().getTableConfig();
    // The job knows only the path: it must take the version and the indexes from the table.
    GuardedTable job =
        GuardedTable.open(
            Sessions.context(spark, table.path()),
            TableSetup.ofJob(
                table.path(), Sessions.hadoop(spark), Map.of(Options.PLANS_PER_ROUND.key(), "1")));
    Supplier<PlanOutcome> round = () -> new PlanRunner(job).run(Rounds.schedule(job).get(0));

    CompletableFuture<String> write =
        steps.meanwhile(ProtocolStep.PLAN_REWRITTEN, () -> table.upsert(0, 6));
    assertGaveWay(round.get(), Steps.result(write));
    assertKind(round.get(), PlanOutcome.Kind.COMMITTED);
    table.upsert(0, 1, 100);

    table.assertSound();
    assertThat(table.fileGroups(partitioned ? "a" : "")).isEqualTo(1);
    HoodieTableConfig after = table.guarded().timeline().metaClient().getTableConfig();
    assertThat(after.getTableVersion().versionCode()).isEqualTo(version);
    assertThat(after.getMetadataPartitions()).isEqualTo(before.getMetadataPartitions());
    assertThat(after.isMetadataTableAvailable()).isEqualTo(metadata);
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 8})
  void writeThatUpgradesTheTableEndsARunningPlan(int version) {
    table
        .with(TestTable.TYPE, MOR)
        .with("hoodie.write.table.version", String.valueOf(version))
        .loaded();
    String plan = table.schedule("a");
    CompletableFuture<String> write =
        steps.meanwhile(
            ProtocolStep.PLAN_REWRITTEN,
            () -> table.without("hoodie.write.table.version").upsert(100));

    PlanOutcome outcome = table.run(plan);

    Steps.result(write);
    assertThat(table.guarded().timeline().version()).isEqualTo(HoodieTableVersion.NINE);
    assertKind(outcome, PlanOutcome.Kind.GAVE_WAY);
    table.assertSound();
  }

  @Test
  void logCompactionStillWorks() {
    table
        .with(TestTable.TYPE, MOR)
        .with("hoodie.log.compaction.inline", "true")
        .with("hoodie.log.compaction.blocks.threshold", "1");
    table.with("hoodie.compact.inline", "false").loaded().upsert(0);
    table.upsert(0);

    Timeline timeline = table.guarded().timeline();
    assertThat(timeline.completed())
        .extracting(instant -> timeline.metadata(instant).getOperationType())
        .contains(WriteOperationType.LOG_COMPACT);
    table.assertSound();
  }

  @Test
  void rowThatMovesToAnotherPartitionRejectsThePlanOfItsOldOne() {
    table
        .with("hoodie.index.type", "GLOBAL_SIMPLE")
        .with("hoodie.simple.index.update.partition.path", "true");
    String plan = table.loaded().schedule("a");

    table.expect(
        table.save(SaveMode.Append, Map.of(), List.of(RowFactory.create(0L, "c", "moved", 9L))));

    assertKind(table.run(plan), PlanOutcome.Kind.GAVE_WAY);
    table.assertSound();
  }
}
