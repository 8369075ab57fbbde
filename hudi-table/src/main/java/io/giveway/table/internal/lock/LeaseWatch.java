package io.giveway.table.internal.lock;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Measures, by this process's clock alone, how long a rival's lease has not changed. */
final class LeaseWatch {
  private @Nullable Object watched;
  private long since;

  /** Returns how long the lease has been in this state. A different state restarts the count. */
  Duration stillFor(Object state) {
    if (!state.equals(watched)) {
      watched = state;
      since = System.nanoTime();
    }
    return Duration.ofNanos(System.nanoTime() - since);
  }
}
