package io.giveway.clustering.internal.columns;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.giveway.clustering.internal.util.Threshold;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The footers and record keys of base files that this JVM has written or read. A file's name is
 * never used for other rows, so an entry cannot go stale. Which files are live is not known here.
 */
public final class BaseFileCache {
  public static final long MAX_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 10, 512L << 20);

  /** About what the footer's objects for one chunk take. */
  private static final int CHUNK_BYTES = 800;

  /** What is known of one file. */
  public record Entry(ParquetMetadata footer, FileKeys keys) {
    private int kilobytes() {
      long bytes = keys.heapBytes();
      for (BlockMetaData group : footer.getBlocks()) {
        bytes += (long) CHUNK_BYTES * group.getColumns().size();
      }
      for (String text : footer.getFileMetaData().getKeyValueMetaData().values()) {
        bytes += text == null ? 0 : text.length();
      }
      return (int) (bytes >> 10) + 1;
    }
  }

  private record Key(@Nullable String host, String path, long length) {
    Key(StoragePath file, long length) {
      this(file.toUri().getAuthority(), file.toUri().getPath(), length);
    }
  }

  private static final Cache<Key, Entry> FILES =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_BYTES >> 10)
          .weigher((Key key, Entry entry) -> entry.kilobytes())
          .expireAfterAccess(1, TimeUnit.HOURS)
          .build();

  private BaseFileCache() {}

  public static Optional<Entry> known(StoragePath file, long length) {
    return Optional.ofNullable(FILES.getIfPresent(new Key(file, length)));
  }

  /**
   * The footer and the keys of a file, from the cache or else from storage.
   *
   * @throws UnsupportedLayoutException if only Parquet's own reader can read the keys
   */
  public static Entry read(HoodieStorage storage, StoragePath file, long length)
      throws IOException {
    Entry entry = FILES.getIfPresent(new Key(file, length));
    if (entry == null) {
      try (ColumnFile columns = new ColumnFile(storage, file, length)) {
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
    if (!Threshold.CACHED_KEYS_BYTES.isPassedBy((long) entry.kilobytes() << 10)) {
      FILES.put(new Key(file, length), entry);
    }
  }

  /** The file, with its footer if that is known. */
  public static ColumnFile open(HoodieStorage storage, StoragePath file, long length) {
    return known(file, length)
        .map(entry -> new ColumnFile(storage, file, length, entry.footer()))
        .orElseGet(() -> new ColumnFile(storage, file, length));
  }

  /** Makes room, for a file that has a newer version. */
  public static void forget(StoragePath file, long length) {
    FILES.invalidate(new Key(file, length));
  }
}
