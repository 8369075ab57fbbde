package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.rewrite.GroupSorter;
import io.giveway.clustering.internal.state.PreparedGroup;
import io.giveway.parquet.internal.columns.RowShredder;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.adapter.merge.ColumnWriters;
import io.giveway.table.internal.changes.SliceReader;
import io.giveway.table.internal.write.BaseFileWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.HoodieSchemaConversionUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StoragePath;
import org.apache.spark.sql.catalyst.InternalRow;

/** Writes the first version of a prepared group's files, on the driver or in a task. */
final class SortedFiles implements Serializable {
  private static final long serialVersionUID = 1L;
  private final HoodieTableMetaClient metaClient;
  private final HoodieWriteConfig config;
  private final HoodieSchema schema;
  private final StoragePath folder;

  SortedFiles(TableState state, StoragePath folder) {
    this.metaClient = state.now.metaClient();
    this.config = state.table.config();
    this.schema = state.rowSchema();
    this.folder = folder;
  }

  static StoragePath newFile(StoragePath folder) {
    return new StoragePath(folder, UUID.randomUUID() + HoodieFileFormat.PARQUET.getFileExtension());
  }

  /** Writes already sorted rows to one file, or to none if there are no rows. */
  List<PreparedGroup.File> write(Iterator<InternalRow> rows, SliceReader reader)
      throws IOException {
    if (!rows.hasNext()) {
      return List.of();
    }
    StoragePath path = newFile(folder);
    Function<InternalRow, IndexedRecord> toAvro = reader.toAvro();
    BaseFileWriter<IndexedRecord> writer =
        new BaseFileWriter<>(metaClient.getStorage(), path, config, shredder());
    try (Closeable unfinished = writer::abandon) {
      while (rows.hasNext()) {
        writer.write(toAvro.apply(rows.next()));
      }
      writer.close();
    }
    long bytes = metaClient.getStorage().getPathInfo(path).getLength();
    return List.of(new PreparedGroup.File(path.getName(), bytes));
  }

  /**
   * Sorts base files by column, into files of equal numbers of rows.
   *
   * @throws UnsupportedLayoutException if Spark has to sort them
   */
  List<PreparedGroup.File> sort(List<FileSlice> slices, List<String> sortBy, int outputs)
      throws IOException, InterruptedException {
    GroupSorter sorter =
        new GroupSorter(
            metaClient.getStorage(),
            config,
            slices.stream().map(slice -> slice.getBaseFile().get().getPath()).toList(),
            HoodieSchemaConversionUtils.convertHoodieSchemaToStructType(schema));
    sorter.keepOrigins(shredder(), slices.stream().map(FileSlice::getFileId).toList());
    return sorter.sort(sortBy, outputs, () -> newFile(folder), () -> false).stream()
        .map(file -> new PreparedGroup.File(file.path().getName(), file.bytes()))
        .toList();
  }

  private RowShredder<IndexedRecord> shredder() {
    return ColumnWriters.avroShredder(
        schema, config, metaClient.getStorageConf().unwrapAs(Configuration.class));
  }
}
