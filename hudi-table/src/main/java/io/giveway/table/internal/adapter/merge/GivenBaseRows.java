package io.giveway.table.internal.adapter.merge;

import io.giveway.table.internal.adapter.HudiRelease;
import java.io.IOException;
import java.util.List;
import org.apache.hudi.BaseSparkInternalRecordContext;
import org.apache.hudi.BaseSparkInternalRowReaderContext;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.common.util.collection.Pair;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.spark.sql.catalyst.InternalRow;

/** Hudi's reader context for Spark, which returns the given rows in place of a base file's. */
final class GivenBaseRows extends BaseSparkInternalRowReaderContext {
  private final HoodieReaderContext<InternalRow> files;
  private final String base;
  private final List<InternalRow> rows;

  GivenBaseRows(
      HoodieReaderContext<InternalRow> files,
      HoodieTableConfig table,
      String base,
      List<InternalRow> rows) {
    super(
        files.getStorageConfiguration(),
        table,
        (BaseSparkInternalRecordContext) files.getRecordContext());
    this.files = files;
    this.base = base;
    this.rows = rows;
  }

  /** Hudi also calls this method for log blocks in Parquet format. */
  @Override
  public ClosableIterator<InternalRow> getFileRecordIterator(
      StoragePath file,
      long start,
      long length,
      HoodieSchema stored,
      HoodieSchema wanted,
      HoodieStorage storage)
      throws IOException {
    if (file.getName().equals(base)) {
      return ClosableIterator.wrap(rows.iterator());
    }
    files.setSchemaHandler(getSchemaHandler());
    HudiRelease.current().mergeByKey(files, this);
    return files.getFileRecordIterator(file, start, length, stored, wanted, storage);
  }

  @Override
  public ClosableIterator<InternalRow> mergeBootstrapReaders(
      ClosableIterator<InternalRow> skeleton,
      HoodieSchema skeletonSchema,
      ClosableIterator<InternalRow> data,
      HoodieSchema dataSchema,
      List<Pair<String, Object>> partition) {
    throw new UnsupportedOperationException(
        "Unexpected bootstrapped file. Please report this bug.");
  }
}
