package io.giveway.clustering.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.timeline.Timeline;
import io.giveway.testing.Samples;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sample of a hold: a timeline with a pending write, and a later commit with a savepoint. */
class HoldFormatTest {
  private static final String HOLD = "20260301115959999999";
  private static final String COMMIT = "20260301120005000";

  @TempDir private File table;
  private HoodieTableMetaClient metaClient;

  @BeforeEach
  void copySample() throws IOException {
    metaClient = Samples.emptyTable(table);
    FileUtils.copyDirectory(Samples.FOLDER.resolve("hold").toFile(), timelineFolder());
  }

  @Test
  void storedHoldStaysWhileItsSavepointDoes() {
    assertThat(savepoints()).containsExactly(HOLD, COMMIT);
    assertThat(savepoints()).filteredOn(ArchiveHolds::isHold).containsExactly(HOLD);
    assertThat(ArchiveHolds.nextChange(timeline())).isEmpty();
  }

  @Test
  void storedHoldIsDeletedAfterItsSavepoint() throws IOException {
    for (File file : timelineFolder().listFiles()) {
      if (file.getName().matches(COMMIT + ".*savepoint.*")) {
        FileUtils.delete(file);
      }
    }

    ArchiveHolds.nextChange(timeline()).orElseThrow().run();

    assertThat(savepoints()).isEmpty();
  }

  private File timelineFolder() {
    return new File(table, ".hoodie/timeline");
  }

  private Timeline timeline() {
    return new Timeline(HoodieTableMetaClient.reload(metaClient));
  }

  private List<String> savepoints() {
    return metaClient
        .reloadActiveTimeline()
        .getSavePointTimeline()
        .getInstantsAsStream()
        .map(HoodieInstant::requestedTime)
        .toList();
  }
}
