package io.giveway.table.internal.adapter.merge;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.RowEdits;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.table.Mergers;
import io.giveway.table.internal.write.BaseFileWriter;
import io.giveway.table.internal.write.OldFile;
import java.io.IOException;
import java.util.Properties;
import org.apache.hudi.common.engine.HoodieReaderContext;
import org.apache.hudi.common.engine.TaskContextSupplier;
import org.apache.hudi.common.model.CompactionOperation;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieOperation;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieUpsertException;
import org.apache.hudi.io.FileGroupReaderBasedMergeHandle;
import org.apache.hudi.table.HoodieTable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Hudi's compaction of a file slice, changed to encode only the rows that the logs modify. Log
 * blocks may refer to rows by position, so Hudi's reader still reads all rows. It returns them in
 * file order, and each is matched with its position in the base file.
 */
public final class SplicingCompactionHandle<T, I, K, O>
    extends FileGroupReaderBasedMergeHandle<T, I, K, O> {

  private static final int KEY = HoodieRecord.RECORD_KEY_META_FIELD_ORD;
  private static final int SEQUENCE = HoodieRecord.COMMIT_SEQNO_METADATA_FIELD_ORD;

  private record Base(OldFile file, Column sequences, BaseFileWriter<?> writer) {}

  private final RowEdits.Builder edits = new RowEdits.Builder();

  /** Null if the file is not spliced, or once all further rows are appended. */
  private @Nullable Base base;

  /** The first row of the base file that is not yet kept, replaced or deleted. */
  private int next;

  /** Hudi calls it by reflection. */
  public SplicingCompactionHandle(
      HoodieWriteConfig config,
      String instant,
      HoodieTable<T, I, K, O> table,
      CompactionOperation operation,
      TaskContextSupplier task,
      HoodieReaderContext<T> reader,
      String latestInstant,
      HoodieRecord.HoodieRecordType type) {
    super(config, instant, table, operation, task, reader, latestInstant, type);
  }

  @Override
  public void doMerge() {
    OldFile old = null;
    try {
      try {
        BaseFileWriter<?> writer = ColumnWriters.of(fileWriter, config, storage);
        if (Mergers.hasOwnMerger(getHoodieTableMetaClient().getTableConfig())) {
          throw new UnsupportedLayoutException("a record merger that may change a row in place");
        }
        old = OldFile.open(storage, config, baseFileToMerge, writer);
        base = new Base(old, old.readField(HoodieRecord.COMMIT_SEQNO_METADATA_FIELD), writer);
        MergeStatus.setReason(writeStatus, MergeStatus.SPLICED);
      } catch (UnsupportedLayoutException e) {
        MergeStatus.setReason(writeStatus, e.reason());
      }
      super.doMerge();
      endEdits();
    } catch (IOException | RuntimeException e) {
      ColumnWriters.abandon(fileWriter, old, e);
      throw new HoodieUpsertException("Cannot compact file group " + fileId, e);
    }
  }

  @Override
  protected void writeToFile(
      HoodieKey key,
      HoodieRecord<T> record,
      HoodieSchema schema,
      Properties options,
      boolean keepsMeta)
      throws IOException {
    Base from = base;
    int row = from == null ? -1 : find(from, record);
    if (from == null || row < 0) {
      endEdits();
      super.writeToFile(key, record, schema, options, keepsMeta);
      return;
    }
    for (; next < row; next++) {
      edits.delete(next);
    }
    if (record.getOperation() != null) { // guard: splice-compaction
      from.writer().replaceAt(edits.moved(row));
      super.writeToFile(key, record, schema, options, keepsMeta);
      edits.replace(row);
    }
    next++;
  }

  /** Returns the base file row that a record corresponds to, or -1 to append the record. */
  private int find(Base from, HoodieRecord<T> record) {
    if (HoodieOperation.isInsert(record.getOperation())
        || (record.getOperation() != null && from.writer().isBufferFull())
        || !(record.getData() instanceof InternalRow data)) {
      return -1;
    }
    Column keys = from.file().keys().column();
    for (int row = next; row < keys.rows(); row++) {
      // A key can be in a file twice. The sequence number tells which row has stayed.
      if (has(keys, row, data, KEY)
          && (record.getOperation() != null || has(from.sequences(), row, data, SEQUENCE))) {
        return row;
      }
    }
    return -1;
  }

  private static boolean has(Column column, int row, InternalRow data, int field) {
    int value = column.valueOf(row);
    if (value == Column.NULL || data.isNullAt(field)) {
      return false;
    }
    int start = column.values().start(value);
    return UTF8String.fromBytes(column.values().bytes(), start, column.values().end(value) - start)
        .equals(data.getUTF8String(field));
  }

  /** Deletes the base file's remaining rows. Any that Hudi still writes are appended. */
  private void endEdits() {
    if (base != null) {
      for (; next < base.file().keys().rows(); next++) {
        edits.delete(next);
      }
      base.writer().follow(base.file(), edits.build());
      base = null;
    }
  }
}
