package io.giveway.clustering.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.clustering.internal.turn.TurnFile;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.lock.LockHold;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.timeline.Timeline;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import io.giveway.testing.Samples;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.avro.model.HoodieClusteringStrategy;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.apache.hudi.storage.StoragePath;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The released samples of what a table keeps. */
class StoredFormatsTest {
  private static final String PLAN = "20260301120000000";
  private static final String WRITE = "20260301120005000";

  @Test
  void marker() {
    assertThat(new RejectMarkers(folder("markers")).of(PLAN))
        .containsExactly(
            new RejectMarker(
                PLAN + ".replacement.inflight.reject", Optional.of(WRITE), List.of("day=1/f1-0")));
  }

  @Test
  void withdrawnPlan(@TempDir File table) throws IOException {
    HoodieTableMetaClient metaClient = Samples.emptyTable(table);
    FileUtils.copyDirectoryToDirectory(
        Samples.FOLDER.resolve("withdrawn").toFile(), new File(table, ".hoodie/.giveway"));

    Plan plan = new Timeline(metaClient).plan(PLAN).orElseThrow();

    assertThat(Plan.describe(plan.fileGroups())).isEqualTo("file group day=1/f1-0");
  }

  @Test
  void owner() {
    // The sample's own time-out is some centuries, and wins over the reader's.
    assertThat(new PlanOwners(folder("owners"), Duration.ZERO, Instant::now).find(PLAN))
        .contains(new PlanOwners.Owner("app-1 (process 42@host)", true));
  }

  @Test
  void history() {
    assertThat(new PlanHistory(folder("history")).find(PLAN))
        .contains(PlanOutcome.gaveWay(PLAN, WRITE, "touched file group day=1/f1-0"));
  }

  @Test
  void enabledTable() {
    String path = Samples.FOLDER.resolve("enabled").toString();
    Settings table = new TableProperties(path, new Configuration()).require();

    assertThat(Enablement.isEnabled(table)).isTrue();
    assertThat(Enablement.displaced(table))
        .isEqualTo(Map.of("hoodie.write.concurrency.mode", "SINGLE_WRITER"));
    assertThat(
            TableSetup.ofWrite(path, new Configuration(), Map.of(), Map.of())
                .orElseThrow()
                .overrides())
        .containsAllEntriesOf(Enablement.recorded(table));
    assertThat(Enablement.recorded(table).values())
        .filteredOn(value -> value.startsWith("io.giveway."))
        .hasSize(4)
        .allSatisfy(Class::forName);
  }

  @Test
  void backlog() {
    assertThat(new HotPartitions(folder(""), 1).entries())
        .containsExactly(
            new HotPartitions.Entry(
                "day=1", 3, "f1-0", PLAN, Instant.parse("2026-03-01T12:00:00Z").toEpochMilli()));
  }

  @Test
  void clusteredFiles() {
    HoodieClusteringStrategy order =
        HoodieClusteringStrategy.newBuilder()
            .setStrategyClassName("Sorter")
            .setStrategyParams(Map.of("sort", "id"))
            .build();
    assertThat(new ClusteredFiles(folder("clustered")).sizes("day=1", order))
        .isEqualTo(Map.of("f2-0", 4096L));
  }

  @Test
  void preparedGroupAndTurn() {
    PreparedGroups groups = new PreparedGroups(folder(""), Instant::now);
    PreparedGroup.Source source =
        new PreparedGroup.Source(
            "f1-0",
            "f1-0_0-0-0_" + PLAN + ".parquet",
            4000,
            List.of(".f1-0_20260301120004000.log.1_0-0-0"),
            "");

    assertThat(groups.all())
        .containsExactly(
            new PreparedGroup(
                "g1",
                "day=1",
                "o1",
                "\"null\"",
                "",
                WRITE,
                4096,
                List.of(source),
                List.of(new PreparedGroup.File("s1.parquet", 3000))));
    assertThat(groups.hasOwner("g1")).isTrue();
    assertThat(new TurnFile(folder(""), Instant::now).current()).contains("t1");
    assertThat(new TurnFile(folder(""), Instant::now).lastPause())
        .contains(new TurnFile.Pause(640, 1772366400000L));
  }

  @Test
  void lockHolder() {
    assertThat(Json.read(folder("").read("lock-holder"), LockHold.class))
        .isEqualTo(new LockHold("42@host", 1772366400000L, 0));
  }

  private static Folder folder(String name) {
    StoragePath path = new StoragePath(Samples.FOLDER.resolve(name).toString());
    return new Folder(
        HoodieStorageUtils.getStorage(path, HadoopFSUtils.getStorageConf(new Configuration())),
        path);
  }
}
