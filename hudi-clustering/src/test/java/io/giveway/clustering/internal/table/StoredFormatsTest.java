package io.giveway.clustering.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.Enablement;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.clustering.internal.config.TableProperties;
import io.giveway.clustering.internal.config.TableSetup;
import io.giveway.testing.Samples;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.avro.model.HoodieClusteringStrategy;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.apache.hudi.storage.StoragePath;
import org.junit.jupiter.api.Test;

/** The released samples of what a table keeps. */
class StoredFormatsTest {
  private static final String PLAN = "20260301120000000";
  private static final String WRITE = "20260301120005000";

  @Test
  void marker() {
    assertThat(new Markers(folder("markers")).of(PLAN))
        .containsExactly(
            new Marker(
                PLAN + ".replacement.inflight.reject", Optional.of(WRITE), List.of("day=1/f1-0")));
  }

  @Test
  void owner() {
    // The sample's own time-out is some centuries, and wins over the reader's.
    assertThat(new Owners(folder("owners"), Duration.ZERO).find(PLAN))
        .contains(new Owners.Owner("app-1 (process 42@host)", true));
  }

  @Test
  void history() {
    assertThat(new History(folder("history")).find(PLAN))
        .contains(Outcome.gaveWay(PLAN, WRITE, "touched file group day=1/f1-0"));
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
    assertThat(new Backlog(folder(""), 1).entries())
        .containsExactly(
            new Backlog.Entry("day=1", 3, "f1-0", PLAN, Instant.parse("2026-03-01T12:00:00Z")));
  }

  @Test
  void clusteredFiles() {
    HoodieClusteringStrategy order =
        HoodieClusteringStrategy.newBuilder()
            .setStrategyClassName("Sorter")
            .setStrategyParams(Map.of("sort", "id"))
            .build();
    assertThat(new Clustered(folder("clustered")).sizes("day=1", order))
        .isEqualTo(Map.of("f2-0", 4096L));
  }

  private static Folder folder(String name) {
    StoragePath path = new StoragePath(Samples.FOLDER.resolve(name).toString());
    return new Folder(
        HoodieStorageUtils.getStorage(path, HadoopFSUtils.getStorageConf(new Configuration())),
        path);
  }
}
