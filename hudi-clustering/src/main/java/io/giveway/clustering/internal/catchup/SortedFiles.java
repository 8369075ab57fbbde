package io.giveway.clustering.internal.catchup;

import io.giveway.clustering.internal.changes.SliceReader;
import io.giveway.clustering.internal.columns.Calendar;
import io.giveway.clustering.internal.columns.Column;
import io.giveway.clustering.internal.columns.ColumnFileWriter;
import io.giveway.clustering.internal.columns.FileLayout;
import io.giveway.clustering.internal.columns.KeyFooter;
import io.giveway.clustering.internal.columns.RowShredder;
import io.giveway.clustering.internal.columns.UnsupportedLayoutException;
import io.giveway.clustering.internal.merge.BaseFileWriter;
import io.giveway.clustering.internal.merge.ColumnWriters;
import io.giveway.clustering.internal.rewrite.GroupFiles;
import io.giveway.clustering.internal.rewrite.SortedGroup;
import io.giveway.clustering.internal.state.PreparedGroup;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.HoodieSchemaConversionUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.spark.sql.catalyst.InternalRow;

/** Writes the first files of a prepared group, in any JVM. */
final class SortedFiles implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int ORIGIN = HoodieRecord.FILENAME_META_FIELD_ORD;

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

  /** One file of rows that are in their order, or none if there is no row. */
  List<PreparedGroup.File> write(Iterator<InternalRow> rows, SliceReader reader)
      throws IOException {
    List<PreparedGroup.File> files = new ArrayList<>();
    if (rows.hasNext()) {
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
      files.add(
          new PreparedGroup.File(
              path.getName(), metaClient.getStorage().getPathInfo(path).getLength()));
    }
    return files;
  }

  /**
   * Sorts base files by column, into files of equal numbers of rows.
   *
   * @throws UnsupportedLayoutException if Spark has to sort them
   */
  List<PreparedGroup.File> sort(List<FileSlice> slices, List<String> sortBy, int outputs)
      throws IOException, InterruptedException {
    RowShredder<IndexedRecord> shredder = shredder();
    List<ColumnDescriptor> columns = shredder.schema().getColumns();
    FileLayout layout = FileLayout.of(config, metaClient.getStorageConf());
    GroupFiles sources =
        new GroupFiles(
            metaClient.getStorage(),
            slices.stream().map(slice -> slice.getBaseFile().get().getPath()).toList(),
            HoodieSchemaConversionUtils.convertHoodieSchemaToStructType(schema));
    sources.widenTo(shredder.schema());
    if (sources.calendar() != Calendar.PROLEPTIC) {
      throw new UnsupportedLayoutException("old dates in a calendar that their files do not state");
    }
    Map<String, String> footer = shredder.footerKeys();
    Column origins = new Column(columns.get(ORIGIN));
    List<Long> counts = sources.rowsOfEach();
    for (int i = 0; i < slices.size(); i++) {
      origins.addAll(
          Column.constant(
              columns.get(ORIGIN), slices.get(i).getFileId(), Math.toIntExact(counts.get(i))));
    }
    int total = origins.rows();
    int fileRows = (int) ((total + outputs - 1L) / outputs);
    int rowGroups = (int) (1 + sources.pageBytes() / outputs / layout.rowGroupBytes());
    List<PreparedGroup.File> files = new ArrayList<>();
    try (SortedGroup rows = new SortedGroup(sources, sortBy, (long) outputs * rowGroups)) {
      for (int from = 0, to; from < total; from = to) {
        to = Math.min(total, from + fileRows);
        StoragePath path = newFile(folder);
        try (ColumnFileWriter out =
            new ColumnFileWriter(metaClient.getStorage(), path, shredder.schema(), layout)) {
          for (int first = from, end; first < to; first = end) {
            end = Math.min(to, first + 1 + fileRows / rowGroups);
            out.startRowGroup(end - first);
            for (int column = 0; column < columns.size(); column++) {
              out.write(
                  column == ORIGIN
                      ? rows.reorder(origins, first, end)
                      : rows.column(column, first, end));
            }
            out.endRowGroup();
          }
          files.add(
              new PreparedGroup.File(
                  path.getName(),
                  rows.finish(out, path, from, to, keys -> KeyFooter.of(footer, keys, config))));
        }
      }
    }
    return files;
  }

  private RowShredder<IndexedRecord> shredder() {
    return ColumnWriters.avroShredder(
        schema, config, metaClient.getStorageConf().unwrapAs(Configuration.class));
  }
}
