package io.giveway.clustering.internal.config;

import io.giveway.table.internal.util.Folder;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.apache.hudi.storage.StoragePath;

/** Looks for files that show that Giveway has used a table, even if the table is not enabled. */
record TableTraces(String table, Configuration hadoop) {
  boolean hasState() {
    return !names(".giveway").isEmpty();
  }

  boolean hasMarkers() {
    return names(".tmp").stream().anyMatch(name -> name.endsWith(".reject"));
  }

  private List<String> names(String folder) {
    StoragePath path = new StoragePath(table, HoodieTableMetaClient.METAFOLDER_NAME + "/" + folder);
    return new Folder(
            HoodieStorageUtils.getStorage(path, HadoopFSUtils.getStorageConf(hadoop)), path)
        .names();
  }
}
