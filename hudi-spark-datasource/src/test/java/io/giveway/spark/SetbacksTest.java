package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.spark.internal.admin.Status;
import io.giveway.spark.internal.shim.Sessions;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.testing.Feed;
import io.giveway.testing.Rounds;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Catch-up takes a slower way only for a named reason. A defect is a plan that has failed. */
class SetbacksTest extends TableTestBase {
  @BeforeEach
  void useCatchUp() {
    table
        .with(TestTable.STRATEGY_OPTION, ClassNames.CATCH_UP)
        .with("hoodie.clustering.plan.strategy.sort.columns", "val")
        .loaded();
  }

  @Test
  void defectInASortIsAFailedPlanUntilItsPartitionIsClustered() throws StreamingQueryException {
    setbacks.expect(Setback.FAILED_PLAN);
    table.with(Options.ASYNC.key(), "true").with(Options.ASYNC_COMMITS.key(), "1");
    steps.at(
        ProtocolStep.GROUP_SORTED,
        group -> {
          throw new IllegalStateException("a defect");
        });

    Map<String, String> metrics = Feed.metrics(new Feed(folder, table).add(0).drain());

    assertThat(metrics)
        .containsEntry("plansFailed", "1")
        .containsEntry("plansCommitted", "1")
        .containsEntry("catchUpFallbacks", "0");
    assertThat(alerts()).singleElement().asString().contains("has failed", "partition", "a defect");
    table.assertSound();
    assertThat(round()).extracting(PlanOutcome::kind).containsOnly(PlanOutcome.Kind.COMMITTED);
    assertThat(alerts()).isEmpty();
  }

  @Test
  void classThatIsMissingIsAFailedPlanToo() throws StreamingQueryException {
    setbacks.expect(Setback.FAILED_PLAN);
    table.with(Options.ASYNC.key(), "true").with(Options.ASYNC_COMMITS.key(), "1");
    steps.at(
        ProtocolStep.TURN_TAKEN,
        unused -> {
          throw new NoClassDefFoundError("org/example/Missing");
        });

    assertThat(Feed.metrics(new Feed(folder, table).add(0).drain()))
        .containsEntry("plansFailed", "1");
    table.assertRows();
  }

  @Test
  void classThatIsMissingDoesNotFailAWriteThatHasCommitted() {
    setbacks.expect(Setback.FAILED_PLAN);
    steps.at(
        ProtocolStep.TURN_TAKEN,
        unused -> {
          throw new NoClassDefFoundError("org/example/Missing");
        });

    table.write(Map.of(Options.INLINE.key(), "true", Options.INLINE_COMMITS.key(), "1"), 0);

    assertThat(alerts()).singleElement().asString().contains("has failed", "Missing");
    table.assertRows();
  }

  @Test
  void changesThatCannotBeReadFailOnlyTheirGroup() {
    setbacks.expect(Setback.FAILED_PLAN);
    steps.at(ProtocolStep.GROUP_PREPARED, group -> {});
    steps.meanwhile(
        ProtocolStep.GROUP_PREPARED,
        () -> {
          String write = table.upsert(0, 100);
          return TestDisk.fail("open", ".*/b/.*_" + write + "\\.parquet", Integer.MAX_VALUE);
        });

    List<PlanOutcome> outcomes = round();
    TestDisk.listen(TestDisk.Listener.NONE);

    assertThat(outcomes)
        .extracting(PlanOutcome::kind)
        .containsExactly(PlanOutcome.Kind.FAILED, PlanOutcome.Kind.COMMITTED);
    assertThat(alerts()).singleElement().asString().contains("partition 'b'", "injected");
    assertThat(table.fileGroups("a")).isOne();
    table.assertSound();
  }

  @Test
  void groupsThatOutgrowTheHeapTakeTheNamedWays() {
    setbacks.expect(Setback.SORTED_BY_SPARK);
    setbacks.expect(Setback.SORTED_IN_VAIN);
    thresholds.lower(Threshold.SORT_HEAP_BYTES, 1);
    thresholds.lower(Threshold.CHANGES_HEAP_BYTES, 1);
    steps.meanwhile(ProtocolStep.GROUP_PREPARED, () -> table.upsert(0));
    steps.meanwhile(ProtocolStep.GROUP_PREPARED, () -> table.upsert(1));

    assertThat(round()).extracting(PlanOutcome::kind).containsOnly(PlanOutcome.Kind.COMMITTED);

    assertThat(List.of(table.fileGroups("a"), table.fileGroups("b"))).containsExactly(3, 1);
    assertThat(alerts()).isEmpty();
    table.assertSound();
  }

  @Test
  @Tag("smoke")
  void roundThatCannotBePlannedAfterAWriteIsAFailedPlan() {
    setbacks.expect(Setback.FAILED_PLAN);

    table.write(
        Map.of(
            Options.INLINE.key(),
            "true",
            Options.INLINE_COMMITS.key(),
            "1",
            "hoodie.clustering.plan.strategy.sort.columns",
            "misspelt"),
        0);

    assertThat(alerts()).singleElement().asString().contains("has failed", "misspelt");
    table.assertSound();
  }

  private List<PlanOutcome> round() {
    GuardedTable guarded = table.guarded(Map.of());
    return Rounds.catchUp(guarded, new RoundObserver() {}).outcomes();
  }

  private List<String> alerts() {
    return Status.of(
            Sessions.context(spark, table.path()),
            TableSetup.ofReader(table.path(), Sessions.hadoop(spark), Map.of()))
        .alerts();
  }

  @Test
  void folderOfATableThatWasNeverCreatedIsDiscardedAndNoOther() throws IOException {
    TestTable other = new TestTable(folder.resolve("other"));
    Path properties = Path.of(other.path(), ".hoodie", "hoodie.properties");
    Files.createDirectories(properties.resolveSibling("timeline"));
    other.upsert(1);
    Path lost = Files.move(properties, folder.resolve("lost"));
    new TableProperties(other.path(), spark.sparkContext().hadoopConfiguration()).repair();
    Files.move(lost, properties);
    assertThat(other.commits()).hasSize(1);
  }

  @Test
  void tableIsOpenedOnceAnotherJobHasRewrittenItsProperties() throws Exception {
    Path properties = Path.of(table.path(), ".hoodie", "hoodie.properties");
    Path backup = Files.move(properties, properties.resolveSibling("hoodie.properties.backup"));
    Files.createFile(properties);
    Files.deleteIfExists(properties.resolveSibling(".hoodie.properties.crc"));
    FutureTask<Integer> commits = new FutureTask<>(() -> table.commits().size());
    Thread reader = new Thread(commits);
    reader.start();
    await().until(() -> commits.isDone() || reader.getState() == Thread.State.TIMED_WAITING);
    Files.move(backup, properties, StandardCopyOption.ATOMIC_MOVE);
    assertThat(commits.get()).isPositive();
  }
}
