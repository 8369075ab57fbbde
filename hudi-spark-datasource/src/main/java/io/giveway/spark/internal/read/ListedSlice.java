package io.giveway.spark.internal.read;

import io.giveway.table.internal.shim.ScalaCollections;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hudi.HoodiePartitionFileSliceMapping;
import org.apache.hudi.SparkAdapterSupport$;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.storage.StoragePath;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;

/**
 * One file slice as Hudi hands it to Spark.
 *
 * @param files the names of its base file and its log files
 */
record ListedSlice(
    PartitionDirectory entry, String partition, List<String> files, boolean hasLogs) {
  static ListedSlice of(PartitionDirectory entry, StoragePath table) {
    StoragePath first = new StoragePath(entry.files().head().getPath().toUri());
    String partition = FSUtils.getRelativePartitionPath(table, first.getParent());
    if (!(entry.values() instanceof HoodiePartitionFileSliceMapping mapping)) {
      return new ListedSlice(entry, partition, List.of(first.getName()), false);
    }
    FileSlice slice = mapping.getSlice(FSUtils.getFileIdFromFilePath(first)).get();
    List<String> files = new ArrayList<>();
    slice.getBaseFile().ifPresent(base -> files.add(base.getFileName()));
    slice.getLogFiles().forEach(log -> files.add(log.getFileName()));
    return new ListedSlice(entry, slice.getPartitionPath(), files, slice.hasLogFiles());
  }

  /** Returns the entry for a scan that takes the partition columns from the files. */
  PartitionDirectory withoutPartitionValues() {
    InternalRow values = InternalRow.empty();
    if (entry.values() instanceof HoodiePartitionFileSliceMapping mapping) {
      String id = FSUtils.getFileIdFromFileName(files.get(0));
      values =
          (InternalRow)
              SparkAdapterSupport$.MODULE$
                  .sparkAdapter()
                  .createPartitionFileSliceMapping(
                      values, ScalaCollections.immutable(Map.of(id, mapping.getSlice(id).get())));
    }
    return entry.copy(values, entry.files());
  }

  long bytes() {
    return entry.files().head().getLen();
  }
}
