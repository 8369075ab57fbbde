package io.giveway.clustering.internal.strategy.catchup;

import io.giveway.clustering.internal.state.PreparedGroup;
import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.FileSplice;
import io.giveway.parquet.internal.columns.KeySet;
import io.giveway.parquet.internal.columns.RowShredder;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.changes.BaseFileKeys;
import io.giveway.table.internal.changes.ChangedKeys;
import io.giveway.table.internal.files.BaseFileCache;
import io.giveway.table.internal.files.Calendar;
import io.giveway.table.internal.runtime.MemoryBudget;
import io.giveway.table.internal.runtime.Threshold;
import io.giveway.table.internal.table.Mergers;
import io.giveway.table.internal.util.Failures;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Compares a file group with the slice that was read. It compares states instead of replaying
 * commits, so rollbacks, compaction, cleaning and ordering fields need no special handling.
 */
final class SliceDiff {

  private static final int KEY = HoodieRecord.RECORD_KEY_META_FIELD_ORD;

  private static final int ORIGIN = HoodieRecord.FILENAME_META_FIELD_ORD;

  private final TableState state;
  private final HoodieStorage storage;
  private final MessageType schema;
  private final AtomicLong used = new AtomicLong();

  private final MemoryBudget.Reservation memory;

  /** The changes would fit, but other clustering of this process has the memory for now. */
  static final class MemoryTaken extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  SliceDiff(TableState state, MemoryBudget.Reservation memory) {
    this.memory = memory;
    this.state = state;
    this.storage = state.hudi.getStorage();
    this.schema = state.shredder().schema();
  }

  /** Throws {@link UnsupportedLayoutException} if all changes read so far take too much heap. */
  SliceChange of(PreparedGroup.Source read, FileSlice slice) throws IOException {
    ChangedKeys changed = changedKeys(read, slice);
    SliceChange change = state.isPlain(slice) ? byColumn(slice, changed) : null;
    return change != null ? change : byReader(slice, changed);
  }

  private ChangedKeys changedKeys(PreparedGroup.Source read, FileSlice slice) throws IOException {
    PreparedGroup.Source now = Sources.describe(state.now, slice);
    HoodieTableConfig table = state.now.metaClient().getTableConfig();
    if (table.getTableType() == HoodieTableType.COPY_ON_WRITE) {
      return Mergers.areCustom(table, state.table.config())
          ? ChangedKeys.ALL
          : restampedKeys(read, slice.getBaseFile().get());
    }
    if (!now.logs().containsAll(read.logs())) { // guard: lost-logs
      return ChangedKeys.ALL;
    }
    // A compaction can change a row and keep its sequence number.
    if (!now.base().equals(read.base())) { // guard: compacted-rows
      return ChangedKeys.ALL;
    }
    return now.stamp().isEmpty() && read.stamp().isEmpty()
        ? ChangedKeys.of(
            state.reader().keysIn(slice, log -> !read.logs().contains(log.getFileName())))
        : ChangedKeys.ALL;
  }

  private ChangedKeys restampedKeys(PreparedGroup.Source read, HoodieBaseFile base)
      throws IOException {
    try {
      try {
        return ChangedKeys.of(
            new BaseFileKeys(storage)
                .changed(
                    new StoragePath(base.getStoragePath().getParent(), read.base()),
                    read.baseBytes(),
                    base));
      } catch (IOException | HoodieIOException e) {
        if (Failures.find(e, FileNotFoundException.class).isEmpty()) {
          throw e;
        }
        // The cleaner or a rollback has deleted the old file.
        return newerKeys(FSUtils.getCommitTime(read.base()), base);
      }
    } catch (UnsupportedLayoutException leftToHudisReader) {
      return ChangedKeys.ALL;
    }
  }

  /** Finds the changed keys without the old file: newer rows have a later commit time. */
  private ChangedKeys newerKeys(String read, HoodieBaseFile base) throws IOException {
    if (!state.now.hasCommitted(read)) { // guard: undone-base
      return ChangedKeys.ALL;
    }
    try (ColumnFile file = BaseFileCache.open(storage, base.getStoragePath(), base.getFileSize())) {
      Column keys = BaseFileKeys.keys(file, base.getStoragePath(), base.getFileSize());
      reserve(2 * keys.heapBytes());
      Column times =
          file.read(ColumnFile.indexOf(file.schema(), HoodieRecord.COMMIT_TIME_METADATA_FIELD));
      KeySet written = new KeySet();
      KeySet live = new KeySet();
      for (int row = 0; row < keys.rows(); row++) {
        live.add(BaseFileKeys.text(keys, row));
        if (BaseFileKeys.text(times, row).compareTo(read) > 0) {
          written.add(BaseFileKeys.text(keys, row));
        }
      }
      return new ChangedKeys(written, live);
    }
  }

  /** Returns null if the file's layout or columns differ from those of the prepared files. */
  private @Nullable SliceChange byColumn(FileSlice slice, ChangedKeys changed) throws IOException {
    HoodieBaseFile base = slice.getBaseFile().get();
    try (ColumnFile file = BaseFileCache.open(storage, base.getStoragePath(), base.getFileSize())) {
      if (file.obstacle().isPresent() || !Calendar.PROLEPTIC.suits(file.footer())) {
        return null;
      }
      FileSplice source;
      try {
        source = new FileSplice(file, schema);
      } catch (UnsupportedLayoutException otherColumns) {
        return null;
      }
      Column keys = BaseFileKeys.keys(file, base.getStoragePath(), base.getFileSize());
      int[] positions =
          IntStream.range(0, keys.rows()).filter(row -> changed.contains(keys, row)).toArray();
      reserve((long) ((double) source.heapBytes() * positions.length / Math.max(1, keys.rows())));
      List<Column> rows = new ArrayList<>(source.read(positions));
      rows.set(
          ORIGIN,
          Column.constant(schema.getColumns().get(ORIGIN), slice.getFileId(), positions.length));
      return new SliceChange(changed, rows, keys.rows());
    }
  }

  private SliceChange byReader(FileSlice slice, ChangedKeys changed) throws IOException {
    RowShredder<IndexedRecord> shredder = state.shredder();
    Function<InternalRow, IndexedRecord> toAvro = state.reader().toAvro();
    long total = 0;
    long reserved = 0;
    try (ClosableIterator<InternalRow> rows = state.reader().rows(slice)) {
      for (; rows.hasNext(); total++) {
        InternalRow row = rows.next();
        if (changed.isWritten(row.getString(KEY))) {
          shredder.add(toAvro.apply(row));
          long taken = shredder.heapBytes();
          reserve(taken - reserved);
          reserved = taken;
        }
      }
    }
    return new SliceChange(changed, shredder.take(), total);
  }

  private void reserve(long bytes) {
    if (Threshold.CHANGES_HEAP_BYTES.isPassedBy(used.addAndGet(bytes))) {
      throw new UnsupportedLayoutException(
          "more changed rows than fit in %d MB of the driver's heap; give it more memory, or lower %s"
              .formatted(
                  Threshold.CHANGES_HEAP_BYTES.limit() >> 20,
                  HoodieClusteringConfig.PLAN_STRATEGY_MAX_BYTES_PER_OUTPUT_FILEGROUP.key()));
    }
    if (!memory.tryGrowTo(used.get())) {
      throw new MemoryTaken();
    }
  }
}
