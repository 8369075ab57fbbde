package io.giveway.spark.internal.stream;

import io.giveway.clustering.GivewayException;
import io.giveway.clustering.internal.Json;
import io.giveway.clustering.internal.Scala;
import io.giveway.clustering.internal.config.FileOptions;
import io.giveway.clustering.internal.config.PartitionOptions;
import io.giveway.clustering.internal.config.Settings;
import io.giveway.spark.PartitionCommitPolicy;
import io.giveway.spark.internal.partition.Output;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;

/** The file sink's folder, as partition commit sees it. */
record FolderOutput(
    SparkSession spark,
    String path,
    List<String> partitionColumns,
    Settings settings,
    CheckpointFolder stored)
    implements Output {
  private static final String DELIVERED = "delivered";

  @Override
  public PartitionCommitPolicy metastore() {
    String name =
        settings
            .text(FileOptions.METASTORE_TABLE.key())
            .orElseThrow(
                () ->
                    new GivewayException(
                        "Policy metastore needs the table that lies over the folder. Create it, and name it in %s."
                            .formatted(FileOptions.METASTORE_TABLE.key())));
    return event -> {
      CatalogStorageFormat storage =
          spark.sessionState().catalog().getTableMetadata(table(name)).storage();
      URI location = new org.apache.hadoop.fs.Path(path + "/" + event.partition()).toUri();
      CatalogTablePartition partition =
          new CatalogTablePartition(
              Scala.immutable(event.values()),
              storage.copy(
                  scala.Option.apply(location),
                  storage.inputFormat(),
                  storage.outputFormat(),
                  storage.serde(),
                  storage.compressed(),
                  storage.properties()),
              Scala.immutable(Map.of()),
              System.currentTimeMillis(),
              -1,
              scala.Option.empty());
      spark
          .sessionState()
          .catalog()
          .createPartitions(table(name), Scala.seq(List.of(partition)), true);
      spark.catalog().refreshTable(name);
    };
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

  private TableIdentifier table(String name)
      throws org.apache.spark.sql.catalyst.parser.ParseException {
    return spark.sessionState().sqlParser().parseTableIdentifier(name);
  }
}
