package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.giveway.clustering.internal.config.Options;
import io.giveway.clustering.internal.plans.PlanRunner;
import io.giveway.clustering.internal.protocol.Reaper;
import io.giveway.clustering.internal.protocol.Rollbacks;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.state.PlanOwners;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Assumes;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestObserver;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ownership, and what writers clear away when no clustering job ever comes back. */
class ReaperTest extends TableTestBase {
  @Test
  void committedPlanThatHudiRollsBackDoesNotStayInflight() {
    String plan = table.loaded().schedule("a");
    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.rollback(plan);
    }

    table.upsert(100);

    table.assertSound();
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAN_REWRITTEN", "PLAN_INDEXED", "PLAN_COMMITTED"})
  @Assumes(
      by = "NewBaseFile",
      that = "Hudi's rollback deletes the files that a plan's write markers name.")
  void deadJobsPlanIsClearedByAWriteElsewhere(ProtocolStep step) {
    table.with("hoodie.metadata.enable", String.valueOf(step == ProtocolStep.PLAN_INDEXED));
    String plan = table.loaded().schedule("a");
    dieAt(step, plan);

    table.upsert(100);

    table.assertSound();
    assertThat(table.fileGroups("a")).isEqualTo(step == ProtocolStep.PLAN_COMMITTED ? 1 : 3);
  }

  @ParameterizedTest
  @EnumSource(names = {"ROLLBACK_SCHEDULED", "ROLLBACK_DONE"})
  void removalThatWasCutOffIsFinished(ProtocolStep step) {
    String plan = table.loaded().schedule("a");
    CompletableFuture<String> write =
        steps.meanwhile(ProtocolStep.PLAN_REWRITTEN, () -> table.upsert(0));
    dieAt(step, plan);

    table.upsert(1);

    table.assertSound();
    assertGaveWay(table.run(plan), Steps.result(write));
  }

  @Test
  void rejectedPlanKeepsItsMarkerForTheGracePeriod() {
    String plan = table.with(Options.GRACE_COMMITS.key(), "2").loaded().schedule("a");
    String write = table.upsert(0);

    table.upsert(1);
    assertThat(table.markers()).hasSize(1);
    table.upsert(100);

    table.assertSound();
    assertGaveWay(table.run(plan), write);
  }

  @Test
  void filesOfAZombieAreFoundAgainIfItsMarkersCannotBeListed() throws IOException {
    String plan = removedPlan();
    String file = "a/late_1-0-1_" + plan + ".parquet";
    FileUtils.touch(new File(table.path(), file));
    FileUtils.touch(
        new File(table.path(), ".hoodie/.temp/" + plan + "/" + file + ".marker.CREATE"));
    Reaper reaper = new Reaper(table.guarded());
    TestDisk.listen(
        new TestDisk.Listener() {
          @Override
          public void before(String operation, String path) {}

          @Override
          public void beforeWalking(String folder) throws IOException {
            TestDisk.listen(NONE);
            throw new IOException("injected: cannot list " + folder);
          }
        });

    assertThatThrownBy(reaper::reap).hasStackTraceContaining("injected");
    reaper.reap();

    assertThat(new File(table.path(), file)).doesNotExist();
    table.assertSound();
  }

  /** Some S3 servers list an empty folder for a while after it was deleted. */
  @Test
  void markerFolderThatIsStillListedIsTriedOnlyOnce() throws IOException {
    File folder = new File(table.path(), ".hoodie/.temp/" + removedPlan());
    AtomicInteger deletions = new AtomicInteger();
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("list") && path.endsWith(folder.getParent())) {
            FileUtils.forceMkdir(folder);
          } else if (operation.equals("delete") && path.endsWith(folder.getPath())) {
            deletions.incrementAndGet();
          }
        });

    new Reaper(table.guarded()).reap();

    assertThat(deletions).hasValue(1);
  }

  private String removedPlan() {
    String plan = table.loaded().schedule("a");
    steps.meanwhile(ProtocolStep.PLAN_REWRITTEN, () -> table.upsert(0));
    assertKind(table.run(plan), PlanOutcome.Kind.GAVE_WAY);
    return plan;
  }

  @Test
  void plansAgeByTheClock() {
    String plan = table.loaded().schedule("a");
    TestObserver.after(Duration.ofDays(30), () -> new Reaper(table.guarded()).reap());

    assertKind(table.run(plan), PlanOutcome.Kind.ABANDONED);
    table.assertSound();
  }

  @Test
  @Tag("smoke")
  void planThatNobodyStartsIsRemovedAtItsAge() {
    String old = table.loaded().schedule("a");
    String young = table.schedule("b");
    table.age(".hoodie/timeline/" + old + ".clustering.requested");

    table.upsert(200);

    assertThat(table.pendingPlans()).containsExactly(young);
  }

  @Test
  void liveJobsPlanIsNeitherRolledBackNorRunTwice() {
    String plan = table.with(Options.GRACE_COMMITS.key(), "0").loaded().schedule("a");
    Steps.Pause rewritten = steps.pauseAt(ProtocolStep.PLAN_REWRITTEN);
    CompletableFuture<PlanOutcome> outcome = Steps.background(() -> table.run(plan));
    rewritten.arrival();

    assertKind(table.run(plan), PlanOutcome.Kind.BUSY);
    assertKind(
        new PlanRunner(table.guarded()).purge(PlanOutcome.died(plan)), PlanOutcome.Kind.BUSY);
    String write = table.upsert(0);

    assertThat(table.pendingPlans()).containsExactly(plan);
    rewritten.resume();
    assertGaveWay(Steps.result(outcome), write);
    table.assertSound();
  }

  @Test
  void ownerKeepsItsHeartbeat() {
    String plan = table.loaded().with(TableOptions.HEARTBEAT.key(), "1000").schedule("a");
    steps.at(
        ProtocolStep.PLAN_REWRITTEN,
        instant -> {
          // For longer than one beat lasts.
          PlanOwners owners = table.guarded().owners();
          await().during(Duration.ofMillis(2500)).until(() -> owners.isAlive(plan));
        });

    assertKind(table.run(plan), PlanOutcome.Kind.COMMITTED);
  }

  @Test
  void ownerThatWasTakenForDeadCannotCommitAndSweepsItsFiles() {
    String plan = table.loaded().schedule("a");
    CompletableFuture<List<String>> pending =
        steps.meanwhile(
            ProtocolStep.PLAN_CLAIMED,
            () -> {
              table.age(".hoodie/.giveway/owners/" + plan);
              table.upsert(100);
              return table.pendingPlans();
            });

    assertKind(table.run(plan), PlanOutcome.Kind.ABANDONED);
    assertThat(Steps.result(pending)).isEmpty();
    table.assertSound();
  }

  @Test
  void deadWriteHoldsPlansBackUntilAWriterRollsItBack() {
    table.with("hoodie.clean.automatic", "false").with(Options.GATE_WAIT.key(), "0").loaded();
    steps.at(
        ProtocolStep.WRITE_CHECKED,
        instant -> {
          throw new ThreadDeath();
        });
    assertThatThrownBy(() -> table.upsert(100)).isInstanceOf(ThreadDeath.class);
    String dead = table.guarded().timeline().pendingWrites().get(0).requestedTime();
    new Rollbacks(table.guarded()).leaveToExpire(dead);
    table.age(".hoodie/.heartbeat/" + dead);

    assertGaveWay(table.run(table.schedule("a")), dead);
    GuardedTable patient = table.guarded(Map.of(Options.GATE_WAIT.key(), "60000"));
    assertKind(PlanRunner.inWriter(patient).run(table.schedule("a")), PlanOutcome.Kind.COMMITTED);
    table.assertSound();
  }

  /** A write that was rolled back as it began still makes its instant inflight. */
  @Test
  void overwriteThatHasLostItsRequestedFileIsNoPlan() throws IOException {
    String plan = table.loaded().schedule("a");
    Files.createFile(
        Path.of(table.path(), ".hoodie/timeline/30000101000000000.replacecommit.inflight"));

    assertThat(table.pendingPlans()).containsExactly(plan);
  }
}
