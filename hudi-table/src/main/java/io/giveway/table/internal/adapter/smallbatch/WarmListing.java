package io.giveway.table.internal.adapter.smallbatch;

import io.giveway.table.internal.adapter.ClientFields;
import io.giveway.table.internal.metadata.KnownFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.view.FileSystemViewManager;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieMetadataException;
import org.apache.hudi.metadata.FileSystemBackedTableMetadata;
import org.apache.hudi.metadata.HoodieTableMetadata;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;
import org.apache.hudi.table.HoodieSparkTable;
import org.apache.hudi.table.HoodieTable;

/** Gives Hudi's file system view its files from {@link KnownFiles}. It stays on the driver. */
public final class WarmListing extends FileSystemBackedTableMetadata {
  private static final long serialVersionUID = 1L;

  private final transient HoodieTable<?, ?, ?, ?> table;

  private WarmListing(HoodieTable<?, ?, ?, ?> table) {
    super(
        table.getContext(),
        table.getMetaClient().getTableConfig(),
        table.getStorage(),
        table.getMetaClient().getBasePath().toString());
    this.table = table;
  }

  /** Hudi's table, whose view asks the metadata table only for what is not known. */
  public static HoodieSparkTable<Object> table(
      HoodieWriteConfig config, HoodieEngineContext context, HoodieTableMetaClient metaClient) {
    HoodieSparkTable<Object> table = HoodieSparkTable.create(config, context, metaClient);
    HoodieTableConfig stored = metaClient.getTableConfig();
    // Before version 8 log files grow, and instants have no completion time.
    if (config.isMetadataTableEnabled()
        && stored.isMetadataTableAvailable()
        && stored.getTableVersion().greaterThanOrEquals(HoodieTableVersion.EIGHT)) {
      ClientFields.setViews(
          table,
          FileSystemViewManager.createViewManager(
              context,
              config.getMetadataConfig(),
              config.getViewStorageConfig(),
              config.getCommonConfig(),
              unused -> new WarmListing(table)));
    }
    return table;
  }

  @Override
  public List<StoragePathInfo> getAllFilesInPartition(StoragePath folder) {
    Pair<String, StoragePath> partition =
        Pair.of(FSUtils.getRelativePartitionPath(dataBasePath, folder), folder);
    return listPartitions(List.of(partition)).getOrDefault(partition, List.of());
  }

  @Override
  public Map<Pair<String, StoragePath>, List<StoragePathInfo>> listPartitions(
      List<Pair<String, StoragePath>> partitions) {
    HoodieTableMetaClient metaClient = table.getMetaClient();
    Map<String, Map<String, Long>> known =
        KnownFiles.of(metaClient)
            .files(metaClient, partitions.stream().map(Pair::getLeft).toList(), this::read);
    Map<Pair<String, StoragePath>, List<StoragePathInfo>> listing = new HashMap<>();
    for (Pair<String, StoragePath> partition : partitions) {
      StoragePath folder = partition.getRight();
      long block = table.getStorage().getDefaultBlockSize(folder);
      List<StoragePathInfo> files = new ArrayList<>();
      known
          .getOrDefault(partition.getLeft(), Map.of())
          .forEach(
              (name, size) ->
                  files.add(
                      new StoragePathInfo(
                          new StoragePath(folder, name), size, false, (short) 0, block, 0)));
      listing.put(partition, files);
    }
    return listing;
  }

  @Override
  public List<String> getAllPartitionPaths() throws IOException {
    return table.getTableMetadata().getAllPartitionPaths();
  }

  /** With a new reader, which is at least as recent as the timeline. */
  private Map<String, Map<String, Long>> read(List<String> partitions) {
    Map<String, Map<String, Long>> found = new HashMap<>();
    try (HoodieTableMetadata metadata = table.refreshAndGetTableMetadata()) {
      metadata
          .listPartitions(
              partitions.stream()
                  .map(name -> Pair.of(name, FSUtils.constructAbsolutePath(dataBasePath, name)))
                  .toList())
          .forEach(
              (partition, files) ->
                  found.put(
                      partition.getLeft(),
                      files.stream()
                          .collect(
                              Collectors.toMap(
                                  file -> file.getPath().getName(), StoragePathInfo::getLength))));
      return found;
    } catch (Exception e) {
      throw new HoodieMetadataException("Cannot list partitions " + partitions, e);
    }
  }
}
