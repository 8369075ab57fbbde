package io.giveway.table.internal.adapter.storage;

import io.giveway.table.internal.config.TableProperties;
import io.giveway.table.internal.runtime.FileCache;
import io.giveway.table.internal.runtime.Threshold;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathFilter;
import org.apache.hudi.storage.StoragePathInfo;

/**
 * Hudi's storage, which reads each completed instant and each plan only once per JVM. Such a file
 * comes from the cache if this object's latest listing of the timeline showed it with the same
 * length and modification time. Listings are never cached.
 */
public final class TimelineStorage extends FencedStorage {
  private static final Pattern NEVER_CHANGED =
      Pattern.compile("\\d+_\\d+\\.[a-z]+|\\d+\\.(clustering|compaction)\\.requested");

  private record Version(long length, long modified) {}

  private volatile Map<String, Version> listed = Map.of();

  private TimelineStorage(String table, StorageConfiguration<?> conf) {
    super(table, conf);
  }

  /** Opens a table with freshly read properties. Its timeline is listed on first use. */
  public static HoodieTableMetaClient open(StorageConfiguration<?> conf, HoodieWriteConfig config) {
    HoodieTableMetaClient.Builder table =
        HoodieTableMetaClient.builder()
            .setConf(conf)
            .setBasePath(config.getBasePath())
            .setConsistencyGuardConfig(config.getConsistencyGuardConfig())
            .setTimeGeneratorConfig(config.getTimeGeneratorConfig())
            .setFileSystemRetryConfig(config.getFileSystemRetryConfig());
    boolean plain =
        conf.getString(HoodieStorageConfig.HOODIE_STORAGE_CLASS.key()).isEmpty()
            && !config.getConsistencyGuardConfig().isConsistencyCheckEnabled()
            && !config.getFileSystemRetryConfig().isFileSystemActionRetryEnable();
    return TableProperties.open(
        plain ? table.setStorage(new TimelineStorage(config.getBasePath(), conf)) : table);
  }

  @Override
  public List<StoragePathInfo> listDirectEntries(StoragePath folder, StoragePathFilter filter)
      throws IOException {
    List<StoragePathInfo> files = super.listDirectEntries(folder, filter);
    if (folder.getName().equals(HoodieTableMetaClient.TIMELINEFOLDER_NAME)) {
      Map<String, Version> versions = new HashMap<>();
      for (StoragePathInfo file : files) {
        String name = file.getPath().getName();
        if (NEVER_CHANGED.matcher(name).matches()
            && !Threshold.CACHED_INSTANT_BYTES.isPassedBy(file.getLength())) {
          versions.put(
              folder + StoragePath.SEPARATOR + name,
              new Version(file.getLength(), file.getModificationTime()));
        }
      }
      listed = versions;
    }
    return files;
  }

  @Override
  public InputStream open(StoragePath path) throws IOException {
    Version version = listed.get(path.toString());
    if (version == null) {
      return super.open(path);
    }
    FileCache.Key<byte[]> key = new FileCache.Key<>(byte[].class, path, version);
    byte[] bytes = FileCache.get().find(key).orElse(null);
    if (bytes == null) {
      try (InputStream in = super.open(path)) {
        bytes = in.readAllBytes();
      }
      if (bytes.length == version.length()) {
        FileCache.get().add(key, bytes, bytes.length);
      }
    }
    return new ByteArrayInputStream(bytes);
  }
}
