package io.giveway.table.internal.config;

import com.google.common.util.concurrent.Uninterruptibles;
import io.giveway.clustering.GivewayException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.ConfigUtils;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.exception.TableNotFoundException;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;

/** Reads and changes a table's {@code hoodie.properties}. */
public final class TableProperties {
  private static final String FILE = HoodieTableConfig.HOODIE_PROPERTIES_FILE;
  private static final String BACKUP = HoodieTableConfig.HOODIE_PROPERTIES_FILE_BACKUP;

  /** How long a job that is alive may take to write the file. */
  private static final long WRITING_MILLIS = 3000;

  private static final long POLL_MILLIS = 100;

  private final HoodieStorage storage;
  private final StoragePath folder;

  public TableProperties(String table, Configuration hadoop) {
    this.folder = new StoragePath(table, HoodieTableMetaClient.METAFOLDER_NAME);
    this.storage = HoodieStorageUtils.getStorage(folder, HadoopFSUtils.getStorageConf(hadoop));
  }

  public static TableProperties of(HoodieEngineContext context, String table) {
    return new TableProperties(table, context.getStorageConf().unwrapAs(Configuration.class));
  }

  /**
   * Opens an existing table. Retries while another job rewrites the properties, because Hudi then
   * finds the file empty and reports that there is no table.
   */
  public static HoodieTableMetaClient open(HoodieTableMetaClient.Builder table) {
    for (long waited = 0; ; waited += POLL_MILLIS) {
      try {
        return table.build();
      } catch (TableNotFoundException e) {
        // For a missing folder, Hudi's message has the path instead.
        if (waited >= WRITING_MILLIS
            || !String.valueOf(e.getMessage()).endsWith("Table does not exist")) {
          throw e;
        }
        Uninterruptibles.sleepUninterruptibly(POLL_MILLIS, TimeUnit.MILLISECONDS);
      }
    }
  }

  /** Returns the properties, or empty if there is no table. */
  public Optional<Settings> read() {
    try {
      // During an update only the backup is complete; after the update, only the file is.
      for (String name : List.of(FILE, BACKUP, FILE)) {
        if (storage.exists(new StoragePath(folder, name))) {
          TypedProperties found =
              ConfigUtils.fetchConfigs(
                  storage, folder, name, name.equals(FILE) ? BACKUP : FILE, 5, 200);
          if (!found.isEmpty()) {
            return Optional.of(Settings.of(found));
          }
        }
      }
      return Optional.empty();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read the properties in " + folder, e);
    }
  }

  /** Returns the table's configuration, which is empty if there is no table. */
  public HoodieTableConfig tableConfig() {
    HoodieTableConfig table = new HoodieTableConfig();
    read().ifPresent(stored -> table.getProps().putAll(stored.asMap()));
    return table;
  }

  /** Returns the properties, or throws if the path is not a table. */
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

  /** Returns the fields of the record key, if any. Throws if there is no table. */
  public List<String> requireKeyFields() {
    return require()
        .text(HoodieTableConfig.RECORDKEY_FIELDS.key())
        .map(Settings::split)
        .orElse(List.of());
  }

  /** Cleans up after a job that died while writing the file. Hudi could not open the table. */
  public void repair() {
    try {
      if (!isUnwritten()) {
        return;
      }
      Uninterruptibles.sleepUninterruptibly(WRITING_MILLIS, TimeUnit.MILLISECONDS);
      if (!isUnwritten()) {
        return;
      }
      StoragePath backup = new StoragePath(folder, BACKUP);
      if (storage.exists(backup)) {
        // The backup stays, in case that job is only slow.
        storage.deleteFile(new StoragePath(folder, FILE));
        try (InputStream in = storage.open(backup);
            OutputStream out = storage.create(new StoragePath(folder, FILE), true)) {
          in.transferTo(out);
        }
        return;
      }
      if (!storage.listFiles(folder).stream()
          .allMatch(TableProperties::holdsNothing)) { // guard: unfinished-table
        return;
      }
      storage.deleteDirectory(folder);
    } catch (IOException e) {
      throw new HoodieIOException("Cannot repair the properties in " + folder, e);
    }
  }

  private boolean isUnwritten() throws IOException {
    try {
      return storage.getPathInfo(new StoragePath(folder, FILE)).getLength() == 0;
    } catch (FileNotFoundException missing) {
      return storage.exists(folder) && !storage.exists(new StoragePath(folder, BACKUP));
    }
  }

  /** Whether the file is an empty properties file, or Hadoop's checksum of the properties. */
  private static boolean holdsNothing(StoragePathInfo file) {
    String name = file.getPath().getName();
    return name.equals(FILE) ? file.getLength() == 0 : name.equals("." + FILE + ".crc");
  }
}
