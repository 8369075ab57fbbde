package io.giveway.table.internal.files;

import io.giveway.parquet.internal.columns.ColumnFile;
import io.giveway.parquet.internal.columns.FileKeys;
import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import io.giveway.table.internal.runtime.FileCache;
import io.giveway.table.internal.runtime.Threshold;
import java.io.IOException;
import java.util.Optional;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * The footers and record keys of base files that this JVM has written or read. A file's name is
 * never used for other rows, so an entry cannot go stale. Which files are live is not known here.
 */
public final class BaseFileCache {
  /** The approximate heap size of the footer's objects for one column chunk. */
  private static final int CHUNK_BYTES = 800;

  /** The cached footer and record keys of one file. */
  public record Entry(ParquetMetadata footer, FileKeys keys) {
    private long heapBytes() {
      long bytes = keys.heapBytes();
      for (BlockMetaData group : footer.getBlocks()) {
        bytes += (long) CHUNK_BYTES * group.getColumns().size();
      }
      for (String text : footer.getFileMetaData().getKeyValueMetaData().values()) {
        bytes += text == null ? 0 : text.length();
      }
      return bytes;
    }
  }

  private BaseFileCache() {}

  public static Optional<Entry> known(StoragePath file, long length) {
    return FileCache.get().find(key(file, length));
  }

  /**
   * Returns the footer and the keys of a file, from the cache or else from storage.
   *
   * @throws UnsupportedLayoutException if only Parquet's own reader can read the keys
   */
  public static Entry read(HoodieStorage storage, StoragePath file, long length)
      throws IOException {
    Entry entry = known(file, length).orElse(null);
    if (entry == null) {
      try (ColumnFile columns = new ColumnFile(new StorageFile(storage, file), length)) {
        int keys = ColumnFile.indexOf(columns.schema(), HoodieRecord.RECORD_KEY_METADATA_FIELD);
        if (keys < 0) {
          throw new UnsupportedLayoutException("a file without meta fields");
        }
        entry = new Entry(columns.footer(), new FileKeys(columns.read(keys)));
      }
      put(file, length, entry);
    }
    return entry;
  }

  public static void put(StoragePath file, long length, Entry entry) {
    if (!Threshold.CACHED_KEYS_BYTES.isPassedBy(entry.heapBytes())) {
      forget(file, length);
      FileCache.get().add(key(file, length), entry, entry.heapBytes());
    }
  }

  /** Opens the file, with its cached footer if there is one. */
  public static ColumnFile open(HoodieStorage storage, StoragePath file, long length) {
    return known(file, length)
        .map(entry -> new ColumnFile(new StorageFile(storage, file), length, entry.footer()))
        .orElseGet(() -> new ColumnFile(new StorageFile(storage, file), length));
  }

  /** Frees the entry of a file that a newer version has replaced. */
  public static void forget(StoragePath file, long length) {
    FileCache.get().remove(key(file, length));
  }

  private static FileCache.Key<Entry> key(StoragePath file, long length) {
    return new FileCache.Key<>(Entry.class, file, length);
  }
}
