package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.testing.Feed;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hudi.client.clustering.update.strategy.SparkAllowUpdateStrategy;
import org.apache.hudi.common.config.DFSPropertiesConfiguration;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where the switch is read from, and what is refused before anything is written. */
class SwitchTest extends TableTestBase {
  @ParameterizedTest
  @CsvSource({
    "hoodie.write.concurrency.mode, SINGLE_WRITER, Remove the option",
    "hoodie.write.concurrency.mode, NON_BLOCKING_CONCURRENCY_CONTROL, Remove the option",
    "hoodie.clean.failed.writes.policy, EAGER, needs LAZY",
    "hoodie.cleaner.policy.failed.writes, EAGER, needs LAZY",
    "hoodie.clustering.rollback.pending.replacecommit.on.conflict, true, needs false",
    "hoodie.metadata.streaming.write.enabled, true, bypass the table lock",
    "hoodie.write.lock.conflict.resolution.strategy, org.example.Other, Remove the option",
    "hoodie.write.lock.provider, org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider, any process free it",
    "hoodie.write.lock.provider, org.example.Missing, cannot load",
    "hoodie.giveway.gate.max.wait, 5, Did you mean hoodie.giveway.gate.max.wait.ms",
    "hoodie.giveway.gate.max.wait.ms, soon, milliseconds",
    "hoodie.giveway.protected.partitions, a, SparkProtectPartitionsStrategy",
    "hoodie.clustering.async.enabled, yes, true or false",
    "hoodie.clustering.updates.strategy, io.giveway.clustering.SparkRejectStrategy, not on the class path",
    "hoodie.index.type, INMEMORY, record index",
    "hoodie.clustering.plan.strategy.small.file.limit, 300MB, without a unit",
    "hoodie.layout.optimize.strategy, zorderr, 'linear, z-order or hilbert'",
    "hoodie.datasource.write.operation, upsrt, bulk_insert",
    "hoodie.write.table.version, 5, '6, 8 and 9'"
  })
  void badOptionIsRefusedByNameBeforeAnythingIsWritten(String key, String value, String cure) {
    table.with(key, value);

    assertThatThrownBy(() -> table.upsert(0))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(key, cure);
    assertThat(Path.of(table.path())).doesNotExist();
  }

  @Test
  void streamIsRefusedAtItsStart() {
    table.with("hoodie.clean.failed.writes.policy", "EAGER");

    assertThatThrownBy(() -> new Feed(folder, table).start())
        .isInstanceOf(GivewayException.class)
        .hasMessageContaining("needs LAZY");
    assertThat(Path.of(table.path())).doesNotExist();
  }

  @Test
  void givewayOptionContradictsAStockStrategy() {
    table
        .with(TestTable.STRATEGY_OPTION, SparkAllowUpdateStrategy.class.getName())
        .with(Options.GRACE_COMMITS.key(), "1");

    assertThatThrownBy(() -> table.upsert(0))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(TestTable.STRATEGY_OPTION, "SparkAllowUpdateStrategy");
  }

  @Test
  void partitionedRecordIndexWithStatisticsNeedsTheTimelineServer() {
    table.with("hoodie.metadata.record.level.index.enable", "true");
    assertThatThrownBy(() -> table.upsert(0))
        .hasMessageContainingAll("hoodie.embed.timeline.server", "record index");

    Map<String, String> options = table.without("hoodie.embed.timeline.server").options();
    assertThat(
            TableSetup.ofWrite(table.path(), Sessions.hadoop(spark), options, Map.of())
                .orElseThrow()
                .overrides())
        .containsEntry("hoodie.embed.timeline.server", "true");
  }

  @Test
  void bucketIndexIsWrittenButNeverClustered() {
    table
        .with("hoodie.index.type", "BUCKET")
        .with("hoodie.bucket.index.num.buckets", "1")
        .upsert(0, 1);
    table.assertSound();

    assertThatThrownBy(() -> table.with(Options.INLINE.key(), "true").upsert(0))
        .hasMessageContaining("hoodie.index.type is BUCKET");
  }

  @Test
  void switchInHudiDefaultsCounts() {
    String plan = table.loaded().without(TestTable.STRATEGY_OPTION).schedule("a");
    DFSPropertiesConfiguration.addToGlobalProps(TestTable.STRATEGY_OPTION, ClassNames.STRATEGY);
    try {
      assertGaveWay(table.run(writeAndKeep(plan)), table.commits().get(1).requestedTime());
    } finally {
      DFSPropertiesConfiguration.clearGlobalProps();
    }
    table.assertSound();
  }

  @Test
  void switchInTheSessionCounts() {
    String plan = table.loaded().without(TestTable.STRATEGY_OPTION).schedule("a");
    spark.sql("SET " + TestTable.STRATEGY_OPTION + "=" + ClassNames.STRATEGY);
    try {
      assertGaveWay(table.run(writeAndKeep(plan)), table.commits().get(1).requestedTime());
    } finally {
      spark.conf().unset(TestTable.STRATEGY_OPTION);
    }
    table.assertSound();
  }

  @Test
  void inlineClusteringOfABatchWriteSortsTheRows() {
    table.with(Options.INLINE.key(), "true").with(Options.INLINE_COMMITS.key(), "2");
    table.with(HoodieClusteringConfig.PLAN_STRATEGY_SORT_COLUMNS.key(), "ts,id").loaded();
    assertThat(table.fileGroups("a")).isEqualTo(3);

    table.upsert(0);

    assertThat(table.fileGroups("a")).isEqualTo(1);
    assertThat(table.read().where("part = 'a'").collectAsList())
        .extracting(row -> row.getLong(0))
        .containsExactly(1L, 2L, 3L, 4L, 5L, 0L);
    table.assertSound();
  }

  @Test
  void scheduleInlineLeavesOneRoundForAJob() {
    table
        .with(Options.SCHEDULE_INLINE.key(), "true")
        .with(Options.ASYNC_COMMITS.key(), "1")
        .loaded();
    List<String> round = table.pendingPlans();

    table.upsert(200);

    assertThat(table.pendingPlans()).hasSize(2).isEqualTo(round);
  }

  private String writeAndKeep(String plan) {
    table.upsert(0);
    assertThat(table.markers()).hasSize(1);
    return plan;
  }
}
