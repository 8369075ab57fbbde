package io.giveway.spark.internal.read;

import io.giveway.table.internal.adapter.scan.IncrementalScans;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.shim.ScalaCollections;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.DataSourceReadOptions;
import org.apache.hudi.cdc.HoodieCDCFileIndex;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.cdc.HoodieCDCExtractor;
import org.apache.hudi.common.table.log.InstantRange;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.config.HoodieWriteConfig;

/**
 * Keeps a CDC stream from skipping a write. Its offsets are completion times, but Hudi picks a
 * batch's commits by when they were requested. If a plan or a rollback completes during a write,
 * the offset passes that write's requested time, and no batch gets it.
 */
final class ChangeBatches {
  private ChangeBatches() {}

  static void correct(HoodieCDCFileIndex index) {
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
