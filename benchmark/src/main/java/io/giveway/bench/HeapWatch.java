package io.giveway.bench;

import io.giveway.table.internal.util.Threads;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Samples the heap that is in use after a full collection, while a condition holds. */
final class HeapWatch implements AutoCloseable {
  private final NavigableMap<Long, Double> megabytes = new ConcurrentSkipListMap<>();
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.daemons("heap"));

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until it is closed.
  HeapWatch(BooleanSupplier wanted) {
    thread.scheduleWithFixedDelay(
        () -> {
          if (wanted.getAsBoolean()) {
            megabytes.put(System.currentTimeMillis(), liveMegabytes());
          }
        },
        0,
        100,
        TimeUnit.MILLISECONDS);
  }

  static double liveMegabytes() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum()
        / 1e6;
  }

  /** Returns the greatest sample between two times, or 0 if there is none. */
  double most(long from, long to) {
    return megabytes.subMap(from, to).values().stream().reduce(0.0, Math::max);
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
