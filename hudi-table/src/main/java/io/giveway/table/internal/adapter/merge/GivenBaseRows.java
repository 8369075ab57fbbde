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

/**
 * Hudi's reader context for Spark, in which a base file has only some rows, which are already read.
 */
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

  /** A log block in Parquet comes through here too. */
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
    HudiRelease.current().mergeByKey(files, getHasLogFiles());
    return files.getFileRecordIterator(file, start, length, stored, wanted, storage);
  }

  @Override
  public ClosableIterator<InternalRow> mergeBootstrapReaders(
      ClosableIterator<InternalRow> skeleton,
      HoodieSchema skeletonSchema,
      ClosableIterator<InternalRow> data,
      HoodieSchema dataSchema,
      List<Pair<String, Object>> partition) {
    throw new UnsupportedOperationException("The rows of a bootstrapped file are never given");
  }
}
