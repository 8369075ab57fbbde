package io.giveway.table.internal.runtime;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * The sizes above which Giveway takes another code path. Each counts how often this JVM has
 * exceeded it, so that a test can prove which path ran. A test lowers a threshold with the system
 * property {@code giveway.threshold.<key>}.
 */
public enum Threshold {
  /** The partitions or files that the driver lists, reads or records at once, without a job. */
  DRIVER_FILES("driverFiles", 256),
  /** The files of a clean that the driver deletes and removes from the metadata table. */
  CLEANED_FILES("cleanedFiles", 4096),
  /** The bytes of base files that one task, or the driver, handles for a small batch. */
  TASK_BYTES("taskBytes", 64L << 20),
  /** The heap for the rows of one row group, or for the rows that a splice replaces. */
  ROW_BUFFER_BYTES("rowBufferBytes", () -> MemoryBudget.partOfWriter(3, 128L << 20)),
  /** The heap for sorting by column. Spark sorts a group that needs more. */
  SORT_HEAP_BYTES("sortHeapBytes", MemoryBudget.CLUSTERING_BYTES),
  /** The heap for keeping all columns of a sort. Above it, each row group decodes them again. */
  KEPT_COLUMNS_BYTES("keptColumnsBytes", MemoryBudget.CLUSTERING_BYTES),
  /** The heap for the changed rows of one turn. */
  CHANGES_HEAP_BYTES("changesHeapBytes", MemoryBudget.CLUSTERING_BYTES / 2),
  /** A splice decodes the pages of a file up to this size only once. */
  KEPT_PAGES_BYTES("keptPagesBytes", () -> MemoryBudget.partOfWriter(6, 32L << 20)),
  /** A splice never holds a larger column chunk in memory at once. */
  WHOLE_CHUNK_BYTES("wholeChunkBytes", () -> MemoryBudget.partOfWriter(6, 64L << 20)),
  /** A file, or its page indexes, up to this size are fetched in one request. */
  LOADED_FILE_BYTES("loadedFileBytes", 16L << 20),
  /** The cached keys and footer of one file. One file must not evict all others. */
  CACHED_KEYS_BYTES("cachedKeysBytes", MemoryBudget.CACHE_BYTES / 2),
  /** A file of the timeline up to this size is cached. */
  CACHED_INSTANT_BYTES("cachedInstantBytes", 1L << 20),
  /** A timeline of this many files surely fits in one page of 1,000 entries on S3 and HDFS. */
  ONE_PAGE_FILES("onePageFiles", 500),
  /** The files and column ranges of one table that are kept from one commit to the next. */
  KNOWN_ENTRIES("knownEntries", 100_000),
  /** A sorted file up to this size is sorted again whenever a neighbour is. */
  CHEAP_FILE_BYTES("cheapFileBytes", 8L << 20);

  private static final String PROPERTY = "giveway.threshold.";

  private final String key;

  @SuppressWarnings("ImmutableEnumChecker") // The suppliers keep no state.
  private final LongSupplier usual;

  Threshold(String key, long usual) {
    this(key, () -> usual);
  }

  Threshold(String key, LongSupplier usual) {
    this.key = key;
    this.usual = usual;
  }

  /** Returns how often this JVM has exceeded each threshold, by key. Omits counts of zero. */
  public static Map<String, Long> passed() {
    Map<String, Long> counts = new TreeMap<>();
    Stream.of(values())
        .filter(threshold -> threshold.passes() > 0)
        .forEach(threshold -> counts.put(threshold.key, threshold.passes()));
    return counts;
  }

  public String key() {
    return key;
  }

  public String property() {
    return PROPERTY + key;
  }

  public long limit() {
    return Long.getLong(property(), usual.getAsLong());
  }

  public long passes() {
    return count().get();
  }

  /** Returns whether the size is above the limit, and counts each time that it is. */
  public boolean isPassedBy(long size) {
    long limit = limit();
    if (size > limit && count().getAndIncrement() == 0) {
      LoggerFactory.getLogger(Threshold.class)
          .info("This process has passed the threshold {}: {} is over {}", key, size, limit);
    }
    return size > limit;
  }

  private AtomicLong count() {
    return Registry.shared(Threshold.class, ConcurrentHashMap<Threshold, AtomicLong>::new)
        .computeIfAbsent(this, unused -> new AtomicLong());
  }
}
