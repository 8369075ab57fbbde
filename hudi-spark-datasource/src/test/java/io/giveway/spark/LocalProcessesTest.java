package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.testing.Feed;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** On the file system that users get, which the other tests replace. */
class LocalProcessesTest extends TableTestBase {
  private final Configuration hadoop = spark.sparkContext().hadoopConfiguration();

  @BeforeEach
  void useHadoopsDisk() throws IOException {
    // These add files of defaults when they are first used, which makes Hadoop read core-site.xml
    // again.
    List.of(
            org.apache.hadoop.mapreduce.Job.getInstance().getConfiguration(),
            new org.apache.hadoop.hdfs.HdfsConfiguration(),
            new org.apache.hadoop.yarn.conf.YarnConfiguration())
        .forEach(Configuration::clear);
    hadoop.unset("fs.file.impl");
    fillCache(false);
    table
        .with("hoodie.metadata.enable", "true")
        .without("hoodie.time.generator.max_expected_clock_skew_ms");
  }

  @AfterEach
  void useTheTestsDisk() throws IOException {
    hadoop.set("fs.file.impl", TestDisk.class.getName());
    fillCache(true);
  }

  /** A stream that still runs can put the other disk back into Hadoop's cache at any moment. */
  private void fillCache(boolean withTestDisk) throws IOException {
    while ((FileSystem.getLocal(hadoop) instanceof TestDisk) != withTestDisk) {
      FileSystem.getLocal(hadoop).close(); // Takes it out of the cache.
    }
  }

  @Test
  void givewayStartsNoProcessAndStockHudiStaysAsItIs() throws IOException {
    table.loaded();
    Feed feed = new Feed(folder, table);
    StreamingQuery query = feed.add(1).start();
    query.processAllAvailable();
    assertThat(
            processesOf(
                () -> {
                  feed.add(2, 6);
                  query.processAllAvailable();
                  table.upsert(3, 106);
                  table.write(Map.of(TestTable.OPERATION, "bulk_insert"), 7);
                  assertKind(table.run(table.schedule("a")), PlanOutcome.Kind.COMMITTED);
                }))
        .isEmpty();
    assertThat(
            table.guarded(Map.of()).config().getTimeGeneratorConfig().getMaxExpectedClockSkewMs())
        .isOne();
    assertThat(
            table.commits().stream()
                .flatMap(done -> Stream.of(done.requestedTime(), done.getCompletionTime()))
                .toList())
        .isSorted()
        .doesNotHaveDuplicates();
    table.assertSound();

    assertThat(hadoop.get("fs.file.impl")).isNull();
    TestTable stock = new TestTable(folder.resolve("stock")).without(TestTable.STRATEGY_OPTION);
    assertThat(processesOf(stock::loaded).isEmpty())
        .isEqualTo(org.apache.hadoop.io.nativeio.NativeIO.isAvailable());
  }

  /** The commands that were started for files of this test. */
  private List<String> processesOf(Runnable work) throws IOException {
    Path events = folder.resolve("events.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.ProcessStart");
      recording.start();
      work.run();
      recording.dump(events);
    }
    return RecordingFile.readAllEvents(events).stream()
        .map(event -> event.getString("command"))
        .filter(command -> command.contains(folder.toString()))
        .toList();
  }
}
