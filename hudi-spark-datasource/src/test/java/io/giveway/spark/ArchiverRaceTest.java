package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.common.util.Option;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes and queries beside the archiver of another client. */
class ArchiverRaceTest extends TableTestBase {
  private static final int COMMITS = 10;

  /** The archiver keeps as many delta commits as a compaction waits for. */
  @BeforeEach
  void leaveTheTableServicesToTheTest() {
    table
        .with("hoodie.clean.automatic", "false")
        .with("hoodie.compact.inline", "false")
        .with("hoodie.compact.inline.max.delta.commits", "1");
  }

  @ParameterizedTest
  @CsvSource({"COPY_ON_WRITE, 9", "MERGE_ON_READ, 6"})
  void listingThatTheArchiverOvertakesHidesNoCommit(String type, String version) {
    table.with(TestTable.TYPE, type).with("hoodie.write.table.version", version);
    insertOneByOne(0);
    archiveDuringTheListingIn("doRefresh", table::assertRows);

    long[] keys = insertOneByOne(100);
    archiveDuringTheListingIn("initTable", () -> table.upsert(keys));
    table.assertSound();
  }

  @Test
  void dataFrameGetsNoCommitThatWasPendingWhenItWasLoaded() {
    table.upsert(0);
    Steps.Pause pause = steps.pauseAt(ProtocolStep.WRITE_STARTED);
    CompletableFuture<String> slow = Steps.background(() -> table.upsert(100));
    String pending = pause.arrival();
    table.upsert(1);
    List<Row> then = table.expected();
    Dataset<Row> loaded = table.read();
    pause.resume();
    Steps.result(slow);
    table.upsert(2);

    archive();

    assertThat(table.guarded().timeline().find(pending)).isEmpty();
    assertThat(loaded.collectAsList()).containsExactlyInAnyOrderElementsOf(then);
  }

  @Test
  void onlyTheFirstQueryOfADataFrameReadsTheArchive() {
    LongStream.range(0, 4).forEach(table::upsert);
    Dataset<Row> loaded = table.read();
    archive();
    loaded.count();

    AtomicInteger failuresLeft = TestDisk.fail("open", ".*/timeline/history/.*", 1);

    assertThat(loaded.filter("id >= 0").collectAsList())
        .containsExactlyInAnyOrderElementsOf(table.expected());
    assertThat(failuresLeft).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"9", "6"})
  void cachedDataFrameNeedsNoTimeline(String version) throws IOException {
    table.with("hoodie.write.table.version", version).upsert(0);
    Dataset<Row> cached = table.read().cache();
    cached.count();

    FileUtils.deleteDirectory(new File(table.path()));

    assertThat(cached.filter("id = 0").collectAsList()).isEqualTo(table.expected());
    cached.unpersist();
  }

  @Test
  void writeRunsAgainIfAPlanInItsViewIsArchived() {
    table.with(TestTable.TYPE, MOR).upsert(0);
    table.upsert(0);
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      String compaction = stock.scheduleCompaction(Option.empty()).get();
      LongStream.range(100, 103).forEach(table::upsert);
      TestDisk.listen(
          (operation, path) -> {
            if (operation.equals("open")
                && path.endsWith(".compaction.requested")
                && isInHudi("upsert")) {
              TestDisk.listen(TestDisk.Listener.NONE);
              Steps.result(
                  Steps.background(
                      () -> {
                        stock.compact(compaction, true);
                        return archive();
                      }));
            }
          });

      table.upsert(100);

      assertThat(table.guarded().timeline().find(compaction)).isEmpty();
    }
    table.assertSound();
  }

  /** Gives each new key a commit and a file group of its own. Returns the keys. */
  private long[] insertOneByOne(long first) {
    long[] keys = LongStream.range(first, first + COMMITS).toArray();
    LongStream.of(keys).forEach(table::upsert);
    return keys;
  }

  /**
   * Archives when the listing has looked up one old commit, and is about to look up a later one.
   *
   * @param method the method of Hudi that lists the timeline
   */
  private void archiveDuringTheListingIn(String method, Runnable work) {
    List<String> commits = table.commits().stream().map(commit -> commit.requestedTime()).toList();
    List<String> old = commits.subList(commits.size() - COMMITS, commits.size() - 2);
    TreeSet<String> seen = new TreeSet<>();
    TestDisk.listen(
        new TestDisk.Listener() {
          @Override
          public void before(String operation, String path) {}

          @Override
          public void beforeEntry(String file) {
            String commit = file.replaceAll(".*/(\\d+)(_\\d+)?\\.(delta)?commit", "$1");
            if (old.contains(commit)
                && isInHudi(method)
                && seen.add(commit)
                && seen.lower(commit) != null) {
              TestDisk.listen(NONE);
              Steps.result(Steps.background(ArchiverRaceTest.this::archive));
            }
          }
        });

    work.run();

    assertThat(table.commits()).noneMatch(commit -> old.contains(commit.requestedTime()));
  }

  private static boolean isInHudi(String method) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getMethodName().equals(method)
                            && frame.getClassName().startsWith("org.apache.hudi")));
  }

  /** Leaves two commits on the timeline. */
  private boolean archive() {
    TestTable archiver = new TestTable(table.path());
    table.options().forEach(archiver::with);
    try (SparkRDDWriteClient<Object> stock = archiver.archivingEarly().stockClient()) {
      stock.archive();
    }
    return true;
  }
}
