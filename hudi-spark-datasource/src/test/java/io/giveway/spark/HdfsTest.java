package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.plans.Setback;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.spark.internal.config.StreamOptions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.testing.Assumes;
import io.giveway.testing.Feed;
import io.giveway.testing.Jvm;
import io.giveway.testing.LockHolder;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestHdfs;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.exception.HoodieIOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tables on a real HDFS. */
class HdfsTest extends TableTestBase {
  private static final Duration LEASE = Duration.ofSeconds(2);

  @BeforeEach
  void moveTable() {
    table = new TestTable(TestHdfs.newFolder());
  }

  @Test
  void leaseOutlastsItsDurationWhileItsHolderLivesAndRunsOutAfterAKill() {
    try (Jvm holder =
        Jvm.start(folder, System.getProperty("java.class.path"), LockHolder.class, table.path())) {
      assertThat(holder.awaitOutput("holding")).as(holder::toString).isTrue();
      TableLock lock = TableLock.of(table.path(), new Configuration(), LEASE);
      lock.unlock();
      assertThat(lock.tryLock(LEASE.multipliedBy(2))).isFalse();

      holder.kill();

      assertThat(lock.tryLock(Duration.ofMinutes(1))).isTrue();
      lock.confirm();
      lock.unlock();
    }
  }

  @Test
  void planThatLostItsLeaseDoesNotCommitAndLeavesTheNewHolderAlone() {
    setbacks.expect(Setback.FAILED_PLAN);
    String plan = table.with(TableOptions.LOCK_LEASE.key(), "1000").loaded().schedule("a");
    steps.at(ProtocolStep.PLAN_INDEXED, instant -> takeOver());

    PlanOutcome outcome = table.run(plan);

    assertThat(outcome.line()).contains("failed", "was lost before the commit");
    assertThat(table.guarded().timeline().isCompleted(plan)).isFalse();
    table.assertRows();
  }

  @Test
  void batchThatLosesItsLeaseAfterItsCheckDoesNotCommit() {
    table
        .with("hoodie.metadata.enable", "true")
        .with(StreamOptions.RETRIES.key(), "1")
        .with(TableOptions.LOCK_LEASE.key(), "1000")
        .loaded();
    Feed feed = new Feed(folder, table).add(table.rows(0));
    steps.at(ProtocolStep.METADATA_WRITTEN, instant -> takeOver());

    assertThatThrownBy(feed::drain).hasStackTraceContaining("was lost before the commit");

    table.assertRows();
  }

  @Test
  @Assumes(
      by = "FencedStorage",
      that =
          "Hudi creates or renames a commit's file through the storage of the IO factory, on the thread that holds the lock.")
  void batchWriteThatLosesItsLeaseJustBeforeItsCommitFileDoesNotCommit() {
    table
        .with("hoodie.metadata.enable", "true")
        .with(TableOptions.LOCK_LEASE.key(), "1000")
        .loaded();
    steps.at(ProtocolStep.COMMIT_FENCING, file -> takeOver());

    assertThatThrownBy(() -> table.upsert(0)).hasStackTraceContaining("was lost before the commit");

    table.assertRows();
  }

  @Test
  void commitsOfUnknownOutcomeAreLeftUntilTheirHeartbeatsRunOut() {
    setbacks.expect(Setback.FAILED_PLAN);
    table.with(TableOptions.HEARTBEAT.key(), "1000").with(TableOptions.HEARTBEAT_MISSES.key(), "5");
    String plan = table.loaded().schedule("a");
    Consumer<String> timeOut =
        instant -> {
          throw new HoodieIOException("injected: no reply");
        };
    steps.at(ProtocolStep.PLAN_INDEXED, timeOut);
    steps.at(ProtocolStep.WRITE_CHECKED, timeOut);

    assertThat(table.run(plan).line()).contains("may yet take effect");
    assertThatThrownBy(() -> table.upsert(100)).hasMessageContaining("injected");

    Timeline timeline = table.guarded().timeline();
    assertThat(timeline.plans()).hasSize(1);
    String write = timeline.pendingWrites().get(0).requestedTime();
    await().atMost(Duration.ofMinutes(1)).until(() -> new Rollbacks(table.guarded()).isDead(write));
    table.upsert(101);
    table.assertSound();
  }

  @Test
  void appendToAPlannedLogFileRejectsThePlanInTableVersionSix() {
    table.with(TestTable.TYPE, MOR).with("hoodie.write.table.version", "6").loaded().upsert(0);
    String plan = table.schedule("a");

    String write = table.upsert(0);
    table.guarded().markers().remove(plan);

    assertGaveWay(table.run(plan), write);
    table.assertSound();
  }

  /** What a rival does once it has seen the lease stand still. */
  private void takeOver() {
    try {
      org.apache.hadoop.fs.Path leases =
          new org.apache.hadoop.fs.Path(table.path(), TableLock.FOLDER + "/leases");
      leases
          .getFileSystem(new Configuration())
          .create(new org.apache.hadoop.fs.Path(leases, "lease.1000000"))
          .close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
