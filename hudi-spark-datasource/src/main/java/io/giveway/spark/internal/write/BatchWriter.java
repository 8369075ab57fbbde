package io.giveway.spark.internal.write;

import io.giveway.spark.internal.service.Counters;
import io.giveway.table.internal.adapter.batch.HudiBatch;
import io.giveway.table.internal.adapter.batch.StagedCommit;
import io.giveway.table.internal.adapter.batch.Tombstones;
import io.giveway.table.internal.adapter.smallbatch.SmallBatchClient;
import io.giveway.table.internal.config.SpliceOptions;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.shim.SmallRdd;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.api.java.JavaRDD;

/** Writes a batch's files under its pending instant, and commits nothing. */
interface BatchWriter {
  StagedCommit write(HudiBatch batch);

  record Choice(BatchWriter writer, String reason) {}

  /** Chooses a batch's writer. This may compute the batch, which is then not computed again. */
  static Choice choose(HudiBatch batch, Counters counters) {
    HoodieWriteConfig config = batch.client().getConfig();
    int limit = SmallBatchClient.limit(config);
    Optional<Tombstones> deletes = batch.tombstones();
    UnaryOperator<JavaRDD<HoodieRecord<Object>>> whole =
        records -> deletes.map(keys -> keys.addTo(records)).orElse(records);
    BatchWriter spark = new SparkBatchWriter(() -> whole.apply(batch.records()), counters);
    if (batch.operation() != WriteOperationType.UPSERT
        && batch.operation() != WriteOperationType.INSERT) {
      return new Choice(spark, "by Spark, as its operation is " + batch.operation().value());
    } else if (limit == 0) {
      return new Choice(
          spark,
          "by Spark, as %s is 0 or %s is false"
              .formatted(TableOptions.DRIVER_BYTES.key(), TableOptions.SPLICE.key()));
    } else if (!config.getIndexClass().isEmpty()
        && !config.getIndexClass().equals(SpliceOptions.MERGE_ON_READ_INDEX)) {
      return new Choice(spark, "by Spark, as its index is " + config.getIndexClass());
    }
    JavaRDD<HoodieRecord<Object>> kept = batch.client().persistUntilClosed(batch.records());
    // Hudi persists and unpersists the RDD that it is given, so give it a derived RDD.
    BatchWriter large =
        new SparkBatchWriter(() -> whole.apply(kept.map(record -> record)), counters);
    return SmallRdd.collect(kept, limit)
        .flatMap(few -> deletes.isEmpty() ? Optional.of(few) : deletes.get().addTo(few, limit))
        .map(few -> new Choice(new SmallBatchWriter(few, counters), "as a small batch"))
        .orElse(new Choice(large, "by Spark, as it has over %d bytes".formatted(limit)));
  }
}
