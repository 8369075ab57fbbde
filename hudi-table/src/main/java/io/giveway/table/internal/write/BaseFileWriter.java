package io.giveway.table.internal.write;

import io.giveway.parquet.internal.columns.Column;
import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.ColumnFileWriter;
import io.giveway.parquet.internal.columns.FileKeys;
import io.giveway.parquet.internal.columns.FileLayout;
import io.giveway.parquet.internal.columns.RowEdits;
import io.giveway.parquet.internal.columns.RowShredder;
import io.giveway.table.internal.adapter.KeyFooter;
import io.giveway.table.internal.files.BaseFileCache;
import io.giveway.table.internal.files.Calendar;
import io.giveway.table.internal.files.StorageFile;
import io.giveway.table.internal.runtime.MemoryBudget;
import io.giveway.table.internal.runtime.Threshold;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.config.HoodieConfig;
import org.apache.hudi.common.config.HoodieStorageConfig;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Writes one base file by column. It creates the file only when it has a row group for it. The file
 * can be the next version of another, and is then given only the rows that differ.
 */
public final class BaseFileWriter<R> {

  /** Up to this size, Parquet's writer also estimates a file's size from its plain values. */
  private static final long MIN_SAMPLE_BYTES = 1 << 20;

  private static final int ROWS_PER_CHECK = 100;

  private final HoodieStorage storage;
  private final StoragePath path;
  private final HoodieConfig config;
  private final FileLayout layout;
  private final RowShredder<R> buffer;
  private final long maxBytes;
  private final int keyColumn;

  private @Nullable ColumnFileWriter out;
  private Column keys;
  private boolean flushSuspended;
  private boolean copiesNumbers;
  private boolean hasAncientValues;
  private int position;
  private @Nullable OldFile old;
  private @Nullable RowEdits edits;

  /** The ratio of stored bytes to plain bytes in the latest row group. */
  private double ratio = 1;

  private boolean full;

  /** How many rows of the old file are in this one. */
  private int keptRows;

  public BaseFileWriter(
      HoodieStorage storage, StoragePath path, HoodieConfig config, RowShredder<R> buffer) {
    MemoryBudget.openWriters().add(this);
    this.storage = storage;
    this.path = path;
    this.config = config;
    this.buffer = buffer;
    layout = StorageFile.layout(config, storage.getConf());
    maxBytes =
        Math.round(
            config.getLongOrDefault(HoodieStorageConfig.PARQUET_MAX_FILE_SIZE)
                * (1
                    + config.getDoubleOrDefault(
                        HoodieStorageConfig.PARQUET_COMPRESSION_RATIO_FRACTION)));
    keyColumn = ColumnFile.indexOf(buffer.schema(), HoodieRecord.RECORD_KEY_METADATA_FIELD);
    keys = new Column(buffer.schema().getColumns().get(keyColumn));
  }

  public String name() {
    return path.getName();
  }

  public MessageType schema() {
    return buffer.schema();
  }

  /** Returns whether pages that are copied from the other file keep the meaning of their dates. */
  boolean keepsCalendarOf(ParquetMetadata other) {
    return Calendar.statedBy(footerKeys()).suits(other)
        || (copiesNumbers && Calendar.UNSTATED.suits(other));
  }

  /** Declares that old dates arrive as unconverted numbers, as in Hudi's merge of Avro records. */
  public void copyNumbers() {
    copiesNumbers = true;
  }

  /** Returns the position of the next row in the file. */
  public int position() {
    return position;
  }

  public boolean canWrite() {
    return !full;
  }

  public void write(R row) throws IOException {
    buffer.add(row);
    position++;
    if (flushSuspended || buffer.rows() % ROWS_PER_CHECK != 0) {
      return;
    }
    long plain = buffer.plainBytes();
    // The first row group comes early enough to show how well the rows compress.
    if (isBufferFull()
        || plain * ratio >= layout.rowGroupBytes()
        || (out == null && old == null && plain >= Math.max(MIN_SAMPLE_BYTES, maxBytes / 2))) {
      flush();
    }
    full = (out == null ? 0 : out.position()) + buffer.plainBytes() * ratio > maxBytes;
  }

  /** Makes the next row replace a row of the old file. It is buffered until {@link #follow}. */
  public void replaceAt(int row) {
    flushSuspended = true;
    position = row;
  }

  public boolean isBufferFull() {
    return Threshold.ROW_BUFFER_BYTES.isPassedBy(buffer.heapBytes());
  }

  /** Starts the file with the old file's rows, edited with the buffered rows. More may follow. */
  public void follow(OldFile file, RowEdits changes) {
    if (changes.firstAdded() != buffer.rows() || out != null) {
      throw new IllegalStateException(
          "Cannot splice %s: its edits expect %d buffered rows and an unopened file, but %d rows are buffered (file opened: %b). Please report this bug."
              .formatted(path, changes.firstAdded(), buffer.rows(), out != null));
    }
    old = file;
    edits = changes;
    flushSuspended = false;
    position = changes.remaining(0, file.keys().rows());
  }

  public void close() throws IOException {
    try (ColumnFileWriter file = open()) {
      flush();
      Map<String, String> own = footerKeys();
      if (copiesNumbers
          && hasAncientValues
          && continuesUnstatedCalendar()) { // guard: unstated-calendar
        own = Calendar.UNSTATED.stated(own);
      }
      Map<String, String> footer =
          old == null
              ? KeyFooter.of(own, keys, config)
              : KeyFooter.next(own, keys, config, old.footerKeys(), keptRows);
      ColumnFileWriter.Written written = file.finish(footer);
      FileKeys index = old != null && keys == old.keys().column() ? old.keys() : new FileKeys(keys);
      BaseFileCache.put(path, written.length(), new BaseFileCache.Entry(written.footer(), index));
    } finally {
      MemoryBudget.openWriters().remove(this);
    }
  }

  /** Cleans up after a failure, so that no file and no open stream is left. */
  public void abandon() throws IOException {
    MemoryBudget.openWriters().remove(this);
    if (out != null) {
      out.close();
    }
  }

  /** Returns whether the file group's last version has old dates in an unknown calendar. */
  private boolean continuesUnstatedCalendar() throws IOException {
    Optional<ParquetMetadata> last = Optional.ofNullable(old).map(OldFile::footer);
    if (last.isEmpty()) {
      String group = FSUtils.getFileIdFromFileName(name()) + "_";
      last =
          storage
              .listDirectEntries(
                  path.getParent(),
                  file -> file.getName().startsWith(group) && file.getName().endsWith(".parquet"))
              .stream()
              .map(StoragePathInfo::getPath)
              .filter(
                  file ->
                      !FSUtils.getCommitTime(file.getName()).equals(FSUtils.getCommitTime(name())))
              .max(Comparator.comparing(file -> FSUtils.getCommitTime(file.getName())))
              .map(file -> ParquetUtils.readMetadata(storage, file));
    }
    return last.flatMap(Calendar::of).filter(Calendar.UNSTATED::equals).isPresent();
  }

  private void flush() throws IOException {
    ColumnFileWriter file = open();
    long start = file.position();
    long plain = buffer.plainBytes();
    List<Column> rows = buffer.take();
    Column newKeys = rows.get(keyColumn);
    if (old != null && edits != null) {
      old.spliceInto(file, edits, rows, name());
      keptRows = edits.remaining(0, old.keys().rows());
      boolean same = keptRows == old.keys().rows() && edits.firstAdded() == newKeys.rows();
      keys = same ? old.keys().column() : edits.applyTo(old.keys().column(), newKeys);
      edits = null;
    } else if (newKeys.rows() > 0) {
      file.writeRowGroup(rows, 0);
      ratio = (double) (file.position() - start) / plain;
      if (old != null && keys == old.keys().column()) { // Others may be reading the old keys.
        keys = new Column(keys.descriptor());
        keys.addAll(old.keys().column());
      }
      keys.addAll(newKeys);
    }
  }

  private ColumnFileWriter open() throws IOException {
    if (out == null) {
      out = new ColumnFileWriter(new StorageFile(storage, path), buffer.schema(), layout);
      out.onEachPage(page -> hasAncientValues |= Calendar.matters(page));
    }
    return out;
  }

  private Map<String, String> footerKeys() {
    return Calendar.ofRecords(storage.getConf().unwrapAs(Configuration.class))
        .statedIfMissing(buffer.footerKeys());
  }
}
