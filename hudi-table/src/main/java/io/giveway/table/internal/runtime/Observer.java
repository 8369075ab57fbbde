package io.giveway.table.internal.runtime;

import java.time.Duration;
import java.time.Instant;
import java.util.ServiceLoader;
import java.util.concurrent.TimeUnit;

/**
 * Lets a test follow the protocol, hold it at a step, and supply a table's clock. A test provides
 * one as a Java service. The bundle contains none, so in production the defaults apply.
 */
public interface Observer {
  static Observer get() {
    return Registry.shared(
        Observer.class,
        () ->
            ServiceLoader.load(Observer.class, Observer.class.getClassLoader())
                .findFirst()
                .orElse(new Observer() {}));
  }

  /** Called on the thread that reaches the step. */
  default void reached(ProtocolStep step, String instant) {}

  /** Called for a step of a polling loop, and waits until the loop may poll again. */
  default void paused(ProtocolStep step, String instant, Duration pause)
      throws InterruptedException {
    reached(step, instant);
    TimeUnit.MILLISECONDS.sleep(pause.toMillis());
  }

  /** Called when work has failed, or falls back to a slower path. */
  default void setBack(Enum<?> kind, String reason) {}

  default Instant now(String table) {
    return Instant.now();
  }
}
