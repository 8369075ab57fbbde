package io.giveway.spark.internal.write;

import io.giveway.spark.internal.service.Counters;
import io.giveway.table.internal.adapter.batch.BatchClient;
import io.giveway.table.internal.adapter.batch.HudiBatch;
import io.giveway.table.internal.adapter.batch.StagedCommit;
import io.giveway.table.internal.adapter.merge.MergeStatus;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.hudi.DataSourceUtils;
import org.apache.hudi.client.HoodieWriteResult;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Writes a batch of any size and operation with Hudi's own Spark jobs. */
record SparkBatchWriter(Supplier<JavaRDD<HoodieRecord<Object>>> records, Counters counters)
    implements BatchWriter {
  @Override
  public StagedCommit write(HudiBatch batch) {
    HoodieWriteResult result = batch.asRows() ? batch.writeAsRows() : run(batch);
    List<Tuple2<HoodieWriteStat, @Nullable String>> files =
        result
            .getWriteStatuses()
            .map(
                file ->
                    new Tuple2<>(StagedCommit.statOf(file), MergeStatus.reason(file).orElse(null)))
            .collect();
    counters.addMerges(files.stream().map(Tuple2::_2).filter(Objects::nonNull).toList());
    return StagedCommit.of(
        batch, files.stream().map(Tuple2::_1).toList(), result.getPartitionToReplaceFileIds());
  }

  @SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signature.
  private HoodieWriteResult run(HudiBatch batch) {
    BatchClient client = batch.client();
    String instant = batch.instant();
    return switch (batch.operation()) {
      case DELETE, DELETE_PREPPED -> new HoodieWriteResult(client.delete(batch.keys(), instant));
      case DELETE_PARTITION -> client.deletePartitions(batch.partitions(), instant);
      default ->
          DataSourceUtils.doWriteOperation(
              client, (JavaRDD) records.get(), instant, batch.operation(), false);
    };
  }
}
