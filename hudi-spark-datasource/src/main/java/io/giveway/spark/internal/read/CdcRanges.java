package io.giveway.spark.internal.read;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.adapter.scan.IncrementalScans;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hudi.DataSourceReadOptions;
import org.apache.hudi.cdc.HoodieCDCFileIndex;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.cdc.HoodieCDCExtractor;
import org.apache.hudi.common.table.log.InstantRange;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.config.HoodieWriteConfig;

/** Stops Hudi's CDC queries and streams from skipping a write. */
final class CdcRanges {
  private CdcRanges() {}

  /**
   * Makes a stream's batch pick its commits by completion time, which is what its offsets are.
   * Stock Hudi picks them by requested time: if a plan or a rollback completes during a write, the
   * offset passes that write's requested time, and no batch gets the write.
   */
  static void correctBatch(HoodieCDCFileIndex index) {
    HoodieTableMetaClient metaClient = index.metaClient();
    Settings options = Settings.of(ScalaCollections.map(index.options()));
    if (!hasCompletionOffsets(metaClient, options)) {
      return;
    }
    String end = options.text(DataSourceReadOptions.END_COMMIT().key()).orElseThrow();
    InstantRange offsets =
        InstantRange.builder()
            .startInstant(options.text(DataSourceReadOptions.START_COMMIT().key()).orElseThrow())
            .endInstant(end)
            .rangeType(index.rangeType())
            .build();
    Set<String> commits =
        metaClient
            .getCommitsTimeline()
            .filterCompletedInstants()
            .getInstantsAsStream()
            .filter(commit -> offsets.isInRange(commit.getCompletionTime()))
            .map(HoodieInstant::requestedTime)
            .collect(Collectors.toSet());
    // Hudi cannot build an exact range of no instants.
    InstantRange.Builder batch =
        commits.isEmpty()
            ? InstantRange.builder()
                .rangeType(InstantRange.RangeType.OPEN_CLOSED)
                .startInstant(end)
                .endInstant(end)
            : InstantRange.builder()
                .rangeType(InstantRange.RangeType.EXACT_MATCH)
                .explicitInstants(commits);
    IncrementalScans.setExtractor(index, new HoodieCDCExtractor(metaClient, batch.build(), false));
  }

  /**
   * Refuses a query that would skip a pending write. A query picks commits by requested time, so
   * its reader continues after the latest one, and never sees an older write that commits later.
   */
  static void requireNoOvertakenWrite(HoodieCDCFileIndex index) {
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

  /** Either option makes Hudi's source use requested times, as for table version 6. */
  private static boolean hasCompletionOffsets(HoodieTableMetaClient metaClient, Settings options) {
    return metaClient
            .getTableConfig()
            .getTableVersion()
            .greaterThanOrEquals(HoodieTableVersion.EIGHT)
        && Stream.of(
                DataSourceReadOptions.STREAMING_READ_TABLE_VERSION().key(),
                HoodieWriteConfig.WRITE_TABLE_VERSION.key())
            .flatMap(key -> options.text(key).stream())
            .allMatch(
                version -> Integer.parseInt(version) >= HoodieTableVersion.EIGHT.versionCode());
  }
}
