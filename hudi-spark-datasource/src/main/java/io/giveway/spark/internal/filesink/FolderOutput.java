package io.giveway.spark.internal.filesink;

import io.giveway.clustering.GivewayException;
import io.giveway.spark.PartitionCommitPolicy;
import io.giveway.spark.internal.config.FileOptions;
import io.giveway.spark.internal.config.PartitionOptions;
import io.giveway.spark.internal.partition.PartitionedOutput;
import io.giveway.spark.internal.query.CheckpointFolder;
import io.giveway.spark.internal.shim.Catalyst;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.util.Json;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Adapts the file sink's folder for partition commit. */
record FolderOutput(
    SparkSession spark,
    String path,
    List<String> partitionColumns,
    Settings settings,
    CheckpointFolder stored)
    implements PartitionedOutput {
  private static final String DELIVERED = "delivered";

  @Override
  public String partitionValue(String written) {
    return Catalyst.partitionValue(written);
  }

  @Override
  public PartitionCommitPolicy metastore() {
    String key = FileOptions.METASTORE_TABLE.key();
    String name =
        settings.require(
            key,
            "Policy metastore needs a catalog table whose location is the output folder. Create it, and name it in %s."
                .formatted(key));
    return event ->
        Catalyst.addPartition(
            spark, name, event.values(), new Path(path + "/" + event.partition()).toUri());
  }

  @Override
  public PartitionCommitPolicy cluster(BooleanSupplier stopped) {
    throw new GivewayException(
        "Policy cluster needs a Hudi table. Remove it from %s; rolling files are already large."
            .formatted(PartitionOptions.POLICIES.key()));
  }

  @Override
  public String delivered() {
    return stored.names().contains(DELIVERED) ? stored.read(DELIVERED).path("id").asText() : "";
  }

  @Override
  public void saveDelivered(String id) {
    stored.delete(DELIVERED);
    stored.write(DELIVERED, Json.versioned().put("id", id));
  }
}
