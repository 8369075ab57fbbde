package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.adapter.Platform;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.hudi.client.SparkTaskContextSupplier;
import org.apache.spark.TaskContext;

/** Names files as Spark's tasks do, and as Hudi's Java client does outside a task. */
public final class TaskAttempts extends SparkTaskContextSupplier {
  private static final long serialVersionUID = 1L;

  static {
    // Hudi sends this object with every task that writes, so an executor gets here before it opens
    // a file of the metadata table.
    Platform.pinMetadataSchema();
  }

  @Override
  public Supplier<Integer> getPartitionIdSupplier() {
    return () ->
        Objects.requireNonNullElseGet(DriverContext.bucket().get(), TaskContext::getPartitionId);
  }

  @Override
  public Supplier<Integer> getStageIdSupplier() {
    return () -> TaskContext.get() == null ? 0 : TaskContext.get().stageId();
  }

  @Override
  public Supplier<Long> getAttemptIdSupplier() {
    return () -> TaskContext.get() == null ? 0 : TaskContext.get().taskAttemptId();
  }
}
