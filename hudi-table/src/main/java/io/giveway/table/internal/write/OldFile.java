package io.giveway.table.internal.write;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.ColumnFileWriter;
import io.giveway.parquet.internal.columns.FileKeys;
import io.giveway.parquet.internal.columns.FileSplice;
import io.giveway.parquet.internal.columns.RowEdits;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.config.SpliceOptions;
import io.giveway.table.internal.files.BaseFileCache;
import io.giveway.table.internal.files.StorageFile;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.Threshold;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.ConfigUtils;
import org.apache.hudi.common.util.StringUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/** The base file that a merge replaces. */
public final class OldFile implements Closeable {

  private final StoragePath path;
  private final long length;
  private final BaseFileCache.Entry known;
  private final ColumnFile file;
  private final FileSplice splice;
  private final int nameColumn;

  private OldFile(HoodieStorage storage, HoodieBaseFile base, BaseFileWriter<?> next)
      throws IOException {
    path = base.getStoragePath();
    length = base.getFileSize() > 0 ? base.getFileSize() : storage.getPathInfo(path).getLength();
    known = BaseFileCache.read(storage, path, length);
    if (!next.keepsCalendarOf(known.footer())) { // guard: splice-calendar
      throw new UnsupportedLayoutException("old dates in another calendar");
    }
    file = new ColumnFile(new StorageFile(storage, path), length, known.footer());
    splice = new FileSplice(file, next.schema());
    nameColumn = ColumnFile.indexOf(next.schema(), HoodieRecord.FILENAME_METADATA_FIELD);
  }

  /**
   * Opens the file for a splice.
   *
   * @throws UnsupportedLayoutException with the reason why Hudi has to merge all its rows
   */
  public static OldFile open(
      HoodieStorage storage,
      HoodieWriteConfig config,
      @Nullable HoodieBaseFile base,
      BaseFileWriter<?> next)
      throws IOException {
    if (base == null) {
      throw new UnsupportedLayoutException("a file group without a base file");
    }
    if (base.getBootstrapBaseFile().isPresent()
        || !base.getFileName().endsWith(HoodieFileFormat.PARQUET.getFileExtension())) {
      throw new UnsupportedLayoutException("a bootstrapped file or one of another format");
    }
    // A column that was dropped and added again looks in an old file like the new one.
    if (!StringUtils.isNullOrEmpty(config.getInternalSchema())) {
      throw new UnsupportedLayoutException("schema on read");
    }
    if (config.allowOperationMetadataField()) {
      throw new UnsupportedLayoutException("the operation meta field");
    }
    if (!config.getWriteStatusClassName().equals(SpliceOptions.WRITE_STATUS)
        || ConfigUtils.isTrackingEventTimeWatermark(config.getProps())) {
      throw new UnsupportedLayoutException("a write status that must see every row");
    }
    return new OldFile(storage, base, next);
  }

  public FileKeys keys() {
    return known.keys();
  }

  ParquetMetadata footer() {
    return known.footer();
  }

  Map<String, String> footerKeys() {
    return known.footer().getFileMetaData().getKeyValueMetaData();
  }

  /** Reads the rows at these ascending positions. The later edits must use the same positions. */
  public List<Column> read(int[] positions) throws IOException {
    if (Threshold.ROW_BUFFER_BYTES.isPassedBy(
        (long) ((double) splice.heapBytes() * positions.length / Math.max(1, keys().rows())))) {
      throw new UnsupportedLayoutException("more changed rows than fit in memory");
    }
    return splice.read(positions);
  }

  public Column readField(String field) throws IOException {
    return file.read(ColumnFile.indexOf(file.schema(), field));
  }

  void spliceInto(ColumnFileWriter out, RowEdits edits, List<Column> fresh, String name)
      throws IOException {
    try (splice) {
      splice.writeTo(out, edits, fresh, Map.of(nameColumn, name));
    }
    ProtocolStep.FILE_SPLICED.reach(FSUtils.getCommitTime(name));
    BaseFileCache.forget(path, length);
  }

  @Override
  public void close() throws IOException {
    splice.close();
  }
}
