package io.giveway.spark.internal.read;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Comparator;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.DataSourceReadOptions;
import org.apache.hudi.cdc.HoodieCDCFileIndex;
import org.apache.hudi.common.table.timeline.HoodieInstant;

/**
 * Refuses a CDC query that would pass over a write. Such a query picks commits by their requested
 * time, so its reader goes on behind the latest one, and never sees an older write that commits
 * later.
 */
final class OvertakenWrites {
  private OvertakenWrites() {}

  static void requireNone(HoodieCDCFileIndex index) {
    Settings options = Settings.of(ScalaCollections.map(index.options()));
    String begin =
        options
            .text(DataSourceReadOptions.START_COMMIT().key())
            .filter(StringUtils::isNumeric)
            .orElse("");
    String end = options.text(DataSourceReadOptions.END_COMMIT().key()).orElse("9");
    Timeline now = new Timeline(index.metaClient());
    String last =
        now.completed().stream()
            .filter(commit -> commit.requestedTime().compareTo(end) <= 0)
            .sorted(Comparator.comparing(HoodieInstant::requestedTime).reversed())
            .filter(commit -> !Timeline.isTableService(now.metadata(commit)))
            .map(HoodieInstant::requestedTime)
            .findFirst()
            .orElse("");
    for (HoodieInstant write : now.pendingWrites()) {
      String time = write.requestedTime();
      if (time.compareTo(begin) > 0 && time.compareTo(last) < 0) { // guard: overtaken-changes
        throw new GivewayException(
            "The CDC query of %s would return the changes of write %s, but not those of the older write %s, which is still pending. Repeat it once that write has ended, or end the range before it."
                .formatted(index.metaClient().getBasePath(), last, time));
      }
    }
  }
}
