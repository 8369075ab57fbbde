package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.shim.JobPriority;
import java.io.IOException;
import java.util.List;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.common.data.HoodieData;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFailedWritesCleaningPolicy;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.CleanerUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.metadata.HoodieTableMetadataWriter;
import org.apache.hudi.table.HoodieSparkCopyOnWriteTable;

/**
 * A table of either type as Hudi's cleaner gets it. A clean is recorded in the metadata table under
 * the table lock, for which batches wait. So that is done on the driver, or else by few tasks.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures.
final class CleanedTable extends HoodieSparkCopyOnWriteTable<Object> {
  private static final long serialVersionUID = 1L;

  /** Hudi would start a task for each deleted file, in each of several stages. */
  private static final class FewTasks extends DriverContext {
    FewTasks(HoodieEngineContext spark, HoodieWriteConfig table) {
      super(spark, table);
    }

    @Override
    public <T> HoodieData<T> parallelize(List<T> data, int parallelism) {
      return super.parallelize(
          data, Math.min(parallelism, getJavaSparkContext().defaultParallelism()));
    }
  }

  CleanedTable(
      HoodieWriteConfig config, HoodieEngineContext context, HoodieTableMetaClient metaClient) {
    super(config, new FewTasks(context, config), metaClient);
  }

  @Override
  public HoodieCleanMetadata clean(HoodieEngineContext context, String instant) {
    JobPriority before = JobPriority.of(context);
    try {
      return super.clean(context, instant);
    } finally {
      before.restore();
    }
  }

  /** Hudi has just taken the lock, and keeps it to the end of the clean. */
  @Override
  protected Option<HoodieTableMetadataWriter> getMetadataWriter(
      String instant, HoodieFailedWritesCleaningPolicy policy, boolean streaming, boolean detect) {
    JobPriority.raise(getContext());
    return DriverMetadata.serves(this) && !Threshold.CLEANED_FILES.isPassedBy(filesOf(instant))
        ? Option.of(DriverMetadata.open(this, instant))
        : super.getMetadataWriter(instant, policy, streaming, detect);
  }

  private long filesOf(String time) {
    HoodieInstant clean =
        metaClient.createNewInstant(
            HoodieInstant.State.REQUESTED, HoodieTimeline.CLEAN_ACTION, time);
    try {
      return CleanerUtils.getCleanerPlan(metaClient, clean)
          .getFilePathsToBeDeletedPerPartition()
          .values()
          .stream()
          .mapToLong(List::size)
          .sum();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read " + clean, e);
    }
  }
}
