package io.giveway.clustering.internal.timeline;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.giveway.clustering.internal.config.TableProperties;
import io.giveway.clustering.internal.util.Threshold;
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
 * Hudi's storage, which reads each completed instant and each plan only once in a JVM. Such a file
 * is served from memory if this object's latest listing of the timeline showed it with the same
 * length and time. Listings are never cached.
 */
public final class TimelineStorage extends FencedStorage {
  private static final int MAX_BYTES = 32 << 20;

  private static final Pattern NEVER_CHANGED =
      Pattern.compile("\\d+_\\d+\\.[a-z]+|\\d+\\.(clustering|compaction)\\.requested");

  private record Version(String path, long length, long modified) {}

  private static final Cache<Version, byte[]> CONTENTS =
      CacheBuilder.newBuilder()
          .maximumWeight(MAX_BYTES)
          .<Version, byte[]>weigher((version, bytes) -> bytes.length + 512)
          .build();

  private volatile Map<String, Version> listed = Map.of();

  private TimelineStorage(String table, StorageConfiguration<?> conf) {
    super(table, conf);
  }

  /** Reads a table's properties anew. Its timeline is listed when it is first asked for. */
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

  /** Hudi lists the timeline with this method. */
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
              new Version(file.getPath().toString(), file.getLength(), file.getModificationTime()));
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
    byte[] bytes = CONTENTS.getIfPresent(version);
    if (bytes == null) {
      try (InputStream in = super.open(path)) {
        bytes = in.readAllBytes();
      }
      if (bytes.length == version.length()) {
        CONTENTS.put(version, bytes);
      }
    }
    return new ByteArrayInputStream(bytes);
  }
}
