package io.giveway.clustering.internal.config;

import io.giveway.clustering.GivewayException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.ConfigUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.apache.hudi.storage.StoragePath;

/** Reads and changes a table's {@code hoodie.properties}. */
public final class TableProperties {
  private final HoodieStorage storage;
  private final StoragePath folder;

  public TableProperties(String table, Configuration hadoop) {
    this.folder = new StoragePath(table, HoodieTableMetaClient.METAFOLDER_NAME);
    this.storage = HoodieStorageUtils.getStorage(folder, HadoopFSUtils.getStorageConf(hadoop));
  }

  public static TableProperties of(HoodieEngineContext context, HoodieWriteConfig config) {
    return new TableProperties(
        config.getBasePath(), context.getStorageConf().unwrapAs(Configuration.class));
  }

  /** Empty if there is no table. */
  public Optional<Settings> read() {
    String file = HoodieTableConfig.HOODIE_PROPERTIES_FILE;
    String backup = HoodieTableConfig.HOODIE_PROPERTIES_FILE_BACKUP;
    try {
      // During an update only the backup exists, and after it only the file again.
      for (String name : List.of(file, backup, file)) {
        if (storage.exists(new StoragePath(folder, name))) {
          return Optional.of(
              Settings.of(ConfigUtils.fetchConfigs(storage, folder, file, backup, 5, 200)));
        }
      }
      return Optional.empty();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read the properties in " + folder, e);
    }
  }

  /** Without properties if there is no table. */
  public HoodieTableConfig tableConfig() {
    HoodieTableConfig table = new HoodieTableConfig();
    read().ifPresent(stored -> table.getProps().putAll(stored.asMap()));
    return table;
  }

  /** Refuses a path that is no table. */
  public Settings require() {
    return read()
        .orElseThrow(
            () ->
                new GivewayException(
                    "%s is not a Hudi table: it has no .hoodie/hoodie.properties. Give the table's base path, the folder that holds .hoodie."
                        .formatted(folder.getParent())));
  }

  /** Changes the file in one step. The caller holds the table lock. */
  public void update(Map<String, String> set, Set<String> delete) {
    HoodieTableConfig.updateAndDeleteProps(storage, folder, TypedProperties.fromMap(set), delete);
  }

  /** The fields of the record key, which may be none. Throws if there is no table. */
  public List<String> requireKeyFields() {
    return require()
        .text(HoodieTableConfig.RECORDKEY_FIELDS.key())
        .map(Settings::split)
        .orElse(List.of());
  }
}
