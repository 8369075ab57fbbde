package io.giveway.table.internal.runtime;

import com.google.common.collect.MapMaker;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.Semaphore;

/**
 * Divides the heap that Giveway may use in one process, whatever the number of its tables: a tenth
 * for caches, a third for clustering and a fifth for writing and merging files. That leaves more
 * than a third to Spark and Hudi. Clustering cannot take the memory that writes need.
 */
public final class MemoryBudget {
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  static final long CACHE_BYTES = Math.min(HEAP / 10, 512L << 20);
  static final long CLUSTERING_BYTES = Math.min(HEAP / 3, 4L << 30);
  static final long FILES_BYTES = HEAP / 5;

  /** The log records that one reader of a file slice holds before it spills to disk. */
  public static final long MERGE_BYTES =
      Math.min(FILES_BYTES / Math.max(4, Runtime.getRuntime().availableProcessors()), 512L << 20);

  private final Semaphore clusteringKilobytes = new Semaphore((int) (CLUSTERING_BYTES >> 10), true);

  /** Weak, since Hudi drops a writer without closing it when a task fails. */
  private final Set<Object> writers =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  private MemoryBudget() {}

  /** Returns the open base file writers. They share {@link #FILES_BYTES} equally. */
  public static Set<Object> openWriters() {
    return get().writers;
  }

  /** Returns a writer's current share divided by {@code parts}, and at most {@code most} bytes. */
  static long partOfWriter(int parts, long most) {
    return Math.min(FILES_BYTES / Math.max(1, openWriters().size()) / parts, most);
  }

  private static MemoryBudget get() {
    return Registry.shared(MemoryBudget.class, MemoryBudget::new);
  }

  /** Clustering memory that is reserved for one sort, or for the changed rows of one turn. */
  public static final class Reservation implements AutoCloseable {
    private final Semaphore free = get().clusteringKilobytes;
    private int kilobytes;

    /** Waits until other clustering has left room. The reservation must be empty. */
    public synchronized void await(long bytes) throws InterruptedException {
      int wanted = (int) (Math.min(bytes, CLUSTERING_BYTES) >> 10);
      free.acquire(wanted);
      kilobytes += wanted;
    }

    /** Grows to that size without waiting. Returns false if other clustering holds the memory. */
    public synchronized boolean tryGrowTo(long bytes) {
      int more = (int) Math.max(0, (Math.min(bytes, CLUSTERING_BYTES) >> 10) - kilobytes);
      boolean granted = free.tryAcquire(more);
      kilobytes += granted ? more : 0;
      return granted;
    }

    /** Releases the memory. The reservation can then be used again. */
    @Override
    public synchronized void close() {
      free.release(kilobytes);
      kilobytes = 0;
    }
  }
}
