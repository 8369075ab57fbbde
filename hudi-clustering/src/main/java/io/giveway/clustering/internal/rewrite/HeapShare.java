package io.giveway.clustering.internal.rewrite;

import io.giveway.clustering.internal.columns.UnsupportedLayoutException;
import io.giveway.clustering.internal.util.Threshold;
import java.util.concurrent.Semaphore;

/** A part of the third of this JVM's heap that all groups being sorted by column share. */
public final class HeapShare implements AutoCloseable {
  public static final long MAX_BYTES = Threshold.SORT_HEAP_BYTES.usual();
  private static final Semaphore KILOBYTES = new Semaphore((int) (MAX_BYTES >> 10), true);

  private final int kilobytes;

  /** Waits until other groups leave that much room. */
  HeapShare(long bytes) throws InterruptedException {
    if (Threshold.SORT_HEAP_BYTES.isPassedBy(bytes)) {
      throw new UnsupportedLayoutException(
          "a group that may need %d MB of heap, where %d MB are allowed"
              .formatted(bytes >> 20, Threshold.SORT_HEAP_BYTES.limit() >> 20));
    }
    kilobytes = (int) (Math.min(bytes, MAX_BYTES) >> 10);
    KILOBYTES.acquire(kilobytes);
  }

  @Override
  public void close() {
    KILOBYTES.release(kilobytes);
  }
}
