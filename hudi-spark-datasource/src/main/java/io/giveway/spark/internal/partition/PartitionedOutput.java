package io.giveway.spark.internal.partition;

import io.giveway.spark.PartitionCommitPolicy;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The table or folder whose partitions are committed, and the policies specific to it. */
public interface PartitionedOutput {
  String path();

  List<String> partitionColumns();

  /** Decodes one folder name of a partition's path into the partition value. */
  String partitionValue(String written);

  PartitionCommitPolicy metastore();

  /**
   * Returns the clustering policy. It is never interrupted, and ends soon after {@code stopped}.
   */
  PartitionCommitPolicy cluster(BooleanSupplier stopped);

  /** Returns the saved ID of the latest delivered event, or the empty string. */
  String delivered();

  void saveDelivered(String id);
}
