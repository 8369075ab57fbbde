package io.giveway.testing;

import java.io.File;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.thrift.TException;

/** A real Hive metastore, embedded in the tests' JVM. */
public final class TestMetastore {
  private TestMetastore() {}

  /** Hudi's options to sync a table of that name with it. */
  public static Map<String, String> options(String table) {
    Map.of(
            "javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true",
            "datanucleus.schema.autoCreateAll", "true",
            "hive.metastore.schema.verification", "false",
            "hive.metastore.warehouse.dir", new File("target/hive").getAbsolutePath(),
            "derby.stream.error.file", new File("target/derby.log").getAbsolutePath())
        .forEach(System::setProperty);
    return Map.of(
        "hoodie.datasource.hive_sync.mode",
        "hms",
        "hoodie.datasource.hive_sync.metastore.uris",
        "",
        "hoodie.datasource.hive_sync.table",
        table);
  }

  public static List<String> partitions(String table) throws TException {
    HiveMetaStoreClient client = new HiveMetaStoreClient(new HiveConf());
    try {
      return client.tableExists("default", table)
          ? client.listPartitionNames("default", table, (short) -1)
          : List.of("no such table");
    } finally {
      client.close();
    }
  }
}
