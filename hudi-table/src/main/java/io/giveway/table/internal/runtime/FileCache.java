package io.giveway.table.internal.runtime;

import com.google.common.cache.CacheBuilder;
import java.util.Optional;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import org.apache.hudi.storage.StoragePath;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what this process has read from the files of its tables, within {@link
 * MemoryBudget#CACHE_BYTES}. It evicts the least recently used entries, of whichever table.
 */
public final class FileCache {
  /**
   * Names one kind of value for one file or folder.
   *
   * @param version distinguishes different contents of the same path, for example by length
   */
  public record Key<T>(Class<T> type, @Nullable String host, String path, Object version) {
    public Key(Class<T> type, StoragePath path, Object version) {
      this(type, path.toUri().getAuthority(), path.toUri().getPath(), version);
    }
  }

  private record Entry(Object value, long bytes) {}

  private final ConcurrentMap<Key<?>, Entry> entries =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MemoryBudget.CACHE_BYTES >> 9)
          .weigher((Key<?> key, Entry entry) -> (int) (entry.bytes() >> 9) + 1)
          .expireAfterAccess(TableRuntime.IDLE_TIME.toMinutes(), TimeUnit.MINUTES)
          .<Key<?>, Entry>build()
          .asMap();

  private FileCache() {}

  public static FileCache get() {
    return Registry.shared(FileCache.class, FileCache::new);
  }

  public <T> Optional<T> find(Key<T> key) {
    return Optional.ofNullable(entries.get(key)).map(entry -> key.type().cast(entry.value()));
  }

  /** Adds a value of that heap size unless the key has one, and returns the key's value. */
  public <T> T add(Key<T> key, T value, long bytes) {
    Entry earlier = entries.putIfAbsent(key, new Entry(value, bytes));
    return earlier == null ? value : key.type().cast(earlier.value());
  }

  /** Updates the heap size of a value that has grown or shrunk. */
  public void resize(Key<?> key, long bytes) {
    Entry entry = entries.get(key);
    if (entry != null) {
      entries.replace(key, entry, new Entry(entry.value(), bytes));
    }
  }

  public void remove(Key<?> key) {
    entries.remove(key);
  }

  void removeUnder(String table) {
    String folder = new StoragePath(table).toUri().getPath() + "/";
    entries.keySet().removeIf(key -> (key.path() + "/").startsWith(folder));
  }
}
