package io.giveway.spark.internal.write;

import io.giveway.spark.internal.service.Counters;
import io.giveway.table.internal.adapter.batch.HudiBatch;
import io.giveway.table.internal.adapter.batch.StagedCommit;
import io.giveway.table.internal.adapter.merge.MergeStatus;
import java.util.List;
import java.util.Map;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.model.HoodieRecord;

/** Upserts or inserts records that are on the driver, with two Spark jobs and no shuffle. */
record SmallBatchWriter(List<HoodieRecord<Object>> records, Counters counters)
    implements BatchWriter {
  @Override
  public StagedCommit write(HudiBatch batch) {
    counters.add(Counters.Counter.SMALL_BATCHES);
    List<WriteStatus> written =
        batch.client().writeSmall(batch.operation(), records, batch.instant());
    counters.addMerges(
        written.stream().flatMap(file -> MergeStatus.reason(file).stream()).toList());
    return StagedCommit.of(batch, written.stream().map(StagedCommit::statOf).toList(), Map.of());
  }
}
