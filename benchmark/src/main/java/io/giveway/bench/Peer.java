package io.giveway.bench;

import java.util.Map;

/**
 * Delta or Iceberg, with the settings that suit a stream of merges.
 *
 * @param properties the table's
 * @param rewrite the SQL of a sorted rewrite, with {@code TABLE} for the table's name
 */
record Peer(
    String provider, Map<String, String> conf, Map<String, String> properties, String rewrite) {
  static Peer delta(Contender contender, String folder) {
    String delta = "spark.databricks.delta.";
    return new Peer(
        "delta",
        Map.of(
            "spark.sql.extensions",
            "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog",
            "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.sql.warehouse.dir",
            folder,
            // The default goes through Hadoop's FileContext, which is slower and is not counted.
            "spark.delta.logStore.file.impl",
            "io.delta.storage.LocalLogStore",
            delta + "snapshotPartitions",
            "1",
            delta + "merge.materializeSource",
            "none",
            delta + "merge.repartitionBeforeWrite.enabled",
            "false"),
        Map.of("delta.enableDeletionVectors", String.valueOf(contender.mergesOnRead())),
        "OPTIMIZE TABLE ZORDER BY (customer)");
  }

  static Peer iceberg(Contender contender, String folder) {
    return new Peer(
        "iceberg",
        Map.of(
            "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
            "spark.sql.catalog.peer", "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.peer.type", "hadoop",
            "spark.sql.catalog.peer.warehouse", folder,
            "spark.sql.defaultCatalog", "peer"),
        Map.of(
            "format-version", contender.mergesOnRead() ? "3" : "2",
            "write.merge.mode", contender.mergesOnRead() ? "merge-on-read" : "copy-on-write",
            "write.merge.isolation-level", "snapshot",
            "write.distribution-mode", "none",
            "write.merge.distribution-mode", "none",
            "write.spark.fanout.enabled", "true",
            "write.parquet.compression-level", "1"),
        "CALL peer.system.rewrite_data_files(table => 'TABLE', strategy => 'sort', sort_order => 'customer')");
  }
}
