package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.state.HotPartitions;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.testing.Feed;
import io.giveway.testing.Rounds;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Clustering still happens beside a stream that keeps some files hot. */
class FinishingTest extends TableTestBase {
  private static final long HOUR = 3_600_000;

  private Feed feed;

  @BeforeEach
  void makeFeed() {
    feed = new Feed(folder, table);
    table
        .loaded()
        .with(Options.ASYNC.key(), "true")
        .with(Options.QUIET.key(), String.valueOf(HOUR))
        .with(Options.STARVED_COMMITS.key(), "1");
  }

  @Test
  void coldFilesAreClusteredAtOnceAndHotOnesWhenTheStreamIsQuietAlsoAfterARestart()
      throws Exception {
    // Enough batches for the loaded files to count as cold, however quick a batch is.
    IntStream.range(0, 20).forEach(batch -> feed.add(0, 2, 100));
    StreamingQuery query = feed.start();
    query.processAllAvailable();
    await().atMost(Duration.ofMinutes(2)).until(() -> Feed.metric(query, "plansCommitted") == 1);
    assertThat(List.of(table.fileGroups("a"), table.fileGroups("b"))).containsExactly(3, 2);
    assertThat(Feed.metric(query, "plansGivenWay") + Feed.metric(query, "bytesWasted")).isZero();
    assertThat(Feed.metric(query, "bytesRewritten")).isPositive();
    assertThat(table.guarded().backlog().starved(table.guarded().timeline()))
        .extracting(HotPartitions.Entry::partition)
        .containsExactly("a", "b");
    assertThat(gauge(query, "plansCommitted")).contains(1L);
    query.stop();
    assertThat(gauge(query, "plansCommitted")).isEmpty();

    table.with(Options.QUIET.key(), "1");
    StreamingQuery restarted = feed.start();
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> Feed.metric(restarted, "plansCommitted") == 2);
    assertThat(List.of(table.fileGroups("a"), table.fileGroups("b"))).containsExactly(1, 1);
    assertThat(Rounds.schedule(table.guarded())).isEmpty();
    assertThat(table.guarded().backlog().entries()).isEmpty();
    table.assertSound();
  }

  @Test
  void hotFilesUseTheGapBeforeTheNextTrigger() {
    table.with(Options.ASYNC.key(), "false");
    IntStream.range(0, 3).forEach(i -> table.upsert(0, 2, 4, 100, 102, 104));
    table.with(Options.ASYNC.key(), "true");
    StreamingQuery query =
        feed.add(0, 2, 4, 100, 102, 104)
            .writer()
            .trigger(Trigger.ProcessingTime(1_000_000 * HOUR))
            .start(table.path());
    await().atMost(Duration.ofMinutes(2)).until(() -> Feed.metric(query, "plansCommitted") == 2);
    table.assertSound();
  }

  @Test
  void longGapTakesMoreColdFilesThanOneRound() {
    table.with(Options.ASYNC_COMMITS.key(), "1");
    StreamingQuery query =
        feed.add(200, 300, 400, 500)
            .writer()
            .trigger(Trigger.ProcessingTime(1_000_000 * HOUR))
            .start(table.path());
    await().atMost(Duration.ofMinutes(1)).until(() -> Feed.metric(query, "plansCommitted") == 6);
    table.assertSound();
  }

  @Test
  void starvedFilesHoldABatchBackUntilTheirPlanEndsOrThePauseIsUsedUp() {
    table
        .with(TestTable.STRATEGY_OPTION, ClassNames.TAKE_TURNS)
        .with(Options.TURN_PAUSE.key(), "11000")
        .with(Options.TURN_PERCENT.key(), "100")
        .with(HoodieClusteringConfig.PARTITION_SELECTED.key(), "a");
    Steps.Pause rewritten = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    StreamingQuery query = feed.start();
    feedUntil(query, () -> steps.count(ProtocolStep.PLAN_REWRITTEN) > 0);
    feed.add(0, 2, 4);
    query.processAllAvailable();
    rewritten.resume();
    assertThat(Feed.metric(query, "pausedMs")).isPositive();
    feedUntil(query, () -> Feed.metric(query, "plansCommitted") > 0);
    assertThat(Feed.metric(query, "plansGivenWay")).isEqualTo(1);
    assertThat(table.fileGroups("a")).isEqualTo(1);
    table.assertSound();
  }

  @Test
  void endOfInputClustersTheFilesOfAPlanThatGaveWay() throws Exception {
    table.with(Options.ASYNC_COMMITS.key(), "2");
    steps.meanwhile(
        ProtocolStep.PLAN_REWRITTEN,
        () -> table.write(Map.of(Options.ASYNC.key(), "false"), 0, 100));

    StreamingQuery query = feed.add(1).drain();

    assertThat(Feed.metric(query, "plansGivenWay")).isEqualTo(2);
    assertThat(List.of(table.fileGroups("a"), table.fileGroups("b"))).containsOnly(1);
    table.assertSound();
  }

  @ParameterizedTest
  @CsvSource({ClassNames.STRATEGY + ", PLAN_REWRITTEN", ClassNames.CATCH_UP + ", GROUP_PREPARED"})
  void endOfInputClustersTheFilesThatWereBeingCompacted(String strategy, ProtocolStep step)
      throws Exception {
    table =
        new TestTable(folder.resolve("compacted"))
            .with(TestTable.TYPE, MOR)
            .with(TestTable.STRATEGY_OPTION, strategy)
            .with(StreamOptions.NO_COMPACTION.key(), "true")
            .with("hoodie.compact.inline", "false")
            .with("hoodie.compact.inline.max.delta.commits", "1");
    table.loaded().upsert(0);
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      String compaction = stock.scheduleCompaction(Option.empty()).get();
      steps.meanwhile(
          step,
          () -> {
            stock.commitCompaction(compaction, stock.compact(compaction), Option.empty());
            return true;
          });
      table.with(Options.ASYNC.key(), "true").with(Options.ASYNC_COMMITS.key(), "2");

      new Feed(folder, table).add(200).drain();
    }

    assertThat(List.of(table.fileGroups("a"), table.fileGroups("b"))).containsOnly(1);
    table.assertSound();
  }

  private void feedUntil(StreamingQuery query, BooleanSupplier done) {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInSameThread()
        .until(
            () -> {
              feed.add(0, 2, 4);
              query.processAllAvailable();
              return done.getAsBoolean();
            });
  }

  private static Optional<Object> gauge(StreamingQuery query, String name) {
    return ScalaCollections.list(
            SparkEnv.get().metricsSystem().getSourcesByName("giveway." + query.id() + ".sink"))
        .stream()
        .findFirst()
        .map(source -> source.metricRegistry().getGauges().get(name).getValue());
  }
}
