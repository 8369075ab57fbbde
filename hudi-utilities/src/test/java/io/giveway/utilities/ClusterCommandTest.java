package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.internal.plans.Setback;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Date;
import java.util.List;
import java.util.TimeZone;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.transaction.lock.InProcessLockProvider;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The offline job's modes, lines and exit codes. */
class ClusterCommandTest extends TableTestBase {
  private static final String COMMITTED = "plan T committed: 3 files before, 1 after";

  @Test
  @Tag("smoke")
  void schedulesAndThenHandlesEveryPendingPlan() {
    table.loaded();
    assertThat(cluster().lines(0)).containsExactly("no pending plan");
    assertThat(cluster("-sch").lines(0))
        .containsExactly("plan T scheduled: 3 files", "plan T scheduled: 3 files");
    String write = table.upsert(0);

    Cli job =
        cluster(
            "-tn",
            "t",
            "-pl",
            "2",
            "-ms",
            "local[2]",
            "-sm",
            "1g",
            "-rt",
            "1",
            "-jt",
            "5",
            "-rc",
            "-sc");

    assertThat(job.lines(0)).hasSize(2).endsWith(COMMITTED);
    assertThat(job.out()).contains("gave way: write " + write + " touched file group a/");
    assertThat(cluster("-m", "SCHEDULEANDEXECUTE").lines(0)).containsExactly(COMMITTED);
    assertThat(cluster("-m", "scheduleAndExecute").lines(0))
        .containsExactly(
            "nothing to schedule: the chosen partitions have no files under 300 MB that clustering would improve");
    table.assertSound();
  }

  @Test
  void failOnRejectExitsWithThreeAlsoAfterThePlanIsGone() {
    String plan = table.loaded().schedule("a");
    String other = table.schedule("b");
    table.upsert(0);

    assertThat(cluster("-it", plan, "--fail-on-reject").lines(3))
        .singleElement()
        .asString()
        .startsWith("plan T gave way");
    assertThat(cluster("-it", plan, "--fail-on-reject").lines(3)).hasSize(1);
    assertThat(table.pendingPlans()).containsExactly(other);
    assertThat(cluster("-it", other, "--fail-on-reject").lines(0)).containsExactly(COMMITTED);
  }

  @Test
  void failureExitsWithOneUnlessARetrySucceeds() {
    setbacks.expect(Setback.FAILED_PLAN);
    table.loaded().schedule("a");
    TestDisk.fail("create", ".*\\.parquet", 2);
    assertThat(cluster().lines(1))
        .singleElement()
        .asString()
        .startsWith("plan T failed: ")
        .contains("injected");
    table.assertSound();

    table.schedule("a");

    assertThat(cluster("--retry", "1").lines(0)).hasSize(2).endsWith(COMMITTED);
    table.assertSound();
  }

  @Test
  void deadJobsPlanIsRunAgainAsANewPlan() {
    dieAt(ProtocolStep.PLAN_REWRITTEN, table.loaded().schedule("a"));

    assertThat(cluster("-m", "scheduleAndExecute", "-rc").lines(0))
        .containsExactly("plan T abandoned: its job died", COMMITTED);
    assertThat(table.fileGroups("b")).isEqualTo(3);
    table.assertSound();
  }

  @Test
  void deadPlanThatAWriterRemovesFirstFailsTheJobOnlyIfItIsNamed() {
    table.loaded().schedule("a");
    String dead = table.schedule("b");
    steps.meanwhile(
        ProtocolStep.PLAN_REWRITTEN,
        () -> {
          dieAt(ProtocolStep.PLAN_REWRITTEN, dead);
          return table.upsert(200);
        });

    assertThat(cluster().lines(0)).containsExactly(COMMITTED, "plan T abandoned: its job died");
    assertThat(cluster("-it", dead).lines(1)).containsExactly("plan T abandoned: its job died");
    table.assertSound();
  }

  @Test
  void planThatStockHudiStartedIsLeftAloneUntilTheUserSaysItIsDead() {
    String plan = table.loaded().schedule("a");
    try (SparkRDDWriteClient<Object> stock = table.stockClient()) {
      stock.cluster(plan, false);
    }

    assertThat(cluster().lines(0))
        .singleElement()
        .asString()
        .contains("skipped", "--retry-last-failed-job");
    assertThat(cluster("-rc", "-jt", "3600000").lines(0))
        .singleElement()
        .asString()
        .contains("skipped");
    assertThat(cluster("-rc").lines(0)).endsWith(COMMITTED);
    table.assertSound();
  }

  @Test
  void purgeRemovesAPendingPlanAndNeverACommittedOne() {
    String committed = table.loaded().schedule("a");
    table.run(committed);
    String pending = table.schedule("b");

    assertThat(cluster("-m", "purge_pending_instant", "-it", pending).lines(0))
        .containsExactly("plan T cancelled: purged");
    assertThat(cluster("-m", "purge_pending_instant", "-it", committed).lines(1))
        .containsExactly(COMMITTED);
    table.assertSound();
  }

  @Test
  void optionsComeFromTheFileAndTheFlagsAndCleaningIsOptIn() throws IOException {
    table.loaded();
    Path props =
        Files.writeString(
            folder.resolve("job.properties"),
            "hoodie.clustering.plan.strategy.partition.selected=a\nhoodie.clean.policy=KEEP_LATEST_FILE_VERSIONS\n");

    cluster(
            "-m",
            "scheduleAndExecute",
            "--props",
            props.toString(),
            "--hoodie-conf",
            "hoodie.clustering.plan.strategy.partition.selected=b")
        .lines(0);
    assertThat(List.of(table.fileGroups("a"), table.fileGroups("b"))).containsExactly(3, 1);
    assertThat(table.files()).filteredOn(file -> file.endsWith(".parquet")).hasSize(7);

    cluster("-m", "scheduleAndExecute", "--props", props.toString(), "--skip-clean", "false")
        .lines(0);
    assertThat(table.files()).filteredOn(file -> file.endsWith(".parquet")).hasSize(2);
    table.assertSound();
  }

  @Test
  void wrongCallsExitWithTwoAndChangeNothing() {
    Cli.on(table, "cluster").assertRefused(table.path(), "is not a Hudi table");
    String plan = table.loaded().schedule("a");
    List<String> before = table.files();

    Cli.run("cluster").assertRefused("--base-path");
    Cli.run("cluster", "-sp", "").assertRefused("--base-path");
    Cli.run("cluster", "-sp", "nosuch://x/y").assertRefused("--base-path");
    cluster("--instant").assertRefused("--instant-time");
    cluster("-m", "run").assertRefused("--mode", "purge_pending_instant");
    cluster("-it", "../123").assertRefused("--instant-time ../123", plan);
    cluster("-it", table.commits().get(0).requestedTime()).assertRefused("no clustering plan");
    cluster("-rt", "-1").assertRefused("--retry");
    cluster("--props", "missing.properties").assertRefused("missing.properties");
    cluster("--hoodie-conf", "hoodie.giveway.grace=1")
        .assertRefused("Unknown option hoodie.giveway.grace");
    cluster("--hoodie-conf", "hoodie.write.lock.provider=" + InProcessLockProvider.class.getName())
        .assertRefused("InProcessLockProvider");
    cluster("-m", "schedule", "--hoodie-conf", "hoodie.clustering.plan.strategy.sort.columns=nope")
        .assertRefused("nope");
    assertThat(cluster("--hoodie-conf", "s3cret").err())
        .contains("key=value")
        .doesNotContain("s3cret");
    assertThat(table.files()).isEqualTo(before);
    assertThat(Cli.run("cluster", "--help").lines(0))
        .anyMatch(line -> line.contains("--fail-on-reject"));
  }

  @Test
  void jobFollowsTheTablesTimeZoneAndRefusesATableOfAnother() {
    TestTable local = new TestTable(folder.resolve("local")).loaded();
    TimeZone zone = TimeZone.getDefault();
    try {
      table.with("hoodie.table.timeline.timezone", "UTC").loaded();
      HoodieInstantTimeGenerator.setCommitTimeZone(HoodieTimelineTimeZone.LOCAL);
      TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));

      cluster().lines(0);
      List<String> before = local.files();
      Cli.on(local, "cluster")
          .assertRefused("timezone=LOCAL", table.path(), "separate applications");
      assertThatThrownBy(() -> local.upsert(0)).hasMessageContaining("separate applications");
      Cli.on(local, "status").lines(0);
      assertThat(local.files()).isEqualTo(before);
      assertThat(HoodieInstantTimeGenerator.formatDateBasedOnTimeZone(new Date(0)))
          .startsWith("1970010100");
    } finally {
      TimeZone.setDefault(zone);
      HoodieInstantTimeGenerator.setCommitTimeZone(HoodieTimelineTimeZone.LOCAL);
    }
  }

  private Cli cluster(String... args) {
    return Cli.on(table, "cluster", args);
  }
}
