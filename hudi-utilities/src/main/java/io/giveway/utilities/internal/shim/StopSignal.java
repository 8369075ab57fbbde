package io.giveway.utilities.internal.shim;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.util.SignalUtils;

/**
 * Turns the first SIGTERM or SIGINT into a request to stop. A shutdown hook cannot do this, because
 * Spark's own hook would abort the running batch.
 */
public final class StopSignal implements AutoCloseable {
  private final CountDownLatch asked = new CountDownLatch(1);

  public StopSignal() {
    for (String signal : List.of("TERM", "INT")) {
      // If the handler returns false, Spark passes the signal on to the JVM's own handler.
      SignalUtils.register(
          signal,
          () -> {
            boolean first = !isAsked();
            close();
            return first;
          });
    }
  }

  public boolean isAsked() {
    return asked.getCount() == 0;
  }

  /** Waits for the given time or until a stop is requested. An interrupt also requests a stop. */
  public void pause(Duration time) {
    try {
      asked.await(time.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      close();
    }
  }

  /** Requests a stop. Any later signal ends the process, as usual. */
  @Override
  public void close() {
    asked.countDown();
  }
}
