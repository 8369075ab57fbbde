package io.giveway.testing;

import io.giveway.table.internal.runtime.Observer;
import io.giveway.table.internal.runtime.ProtocolStep;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BiConsumer;

/**
 * The service through which tests follow the protocol. It passes each event on to what a test has
 * set. It is registered in {@code config/test-observer}, apart from the test classes, because it
 * loads only on a class path that has Giveway too.
 */
public final class TestObserver implements Observer {
  private static final Observer NONE = new Observer() {};

  private static volatile Observer steps = NONE;
  private static volatile BiConsumer<Enum<?>, String> setbacks = NONE::setBack;
  private static volatile Duration ahead = Duration.ZERO;

  public static void follow(Observer next) {
    steps = next;
  }

  public static void onStep(BiConsumer<ProtocolStep, String> listener) {
    follow(
        new Observer() {
          @Override
          public void reached(ProtocolStep step, String instant) {
            listener.accept(step, instant);
          }
        });
  }

  public static void stopFollowing() {
    steps = NONE;
  }

  public static void onSetback(BiConsumer<Enum<?>, String> listener) {
    setbacks = listener;
  }

  /** Runs an action while the clocks of all tables are ahead. */
  public static void after(Duration time, Runnable action) {
    ahead = time;
    try {
      action.run();
    } finally {
      ahead = Duration.ZERO;
    }
  }

  @Override
  public void reached(ProtocolStep step, String instant) {
    steps.reached(step, instant);
  }

  @Override
  public void paused(ProtocolStep step, String instant, Duration pause)
      throws InterruptedException {
    steps.paused(step, instant, pause);
  }

  @Override
  public void setBack(Enum<?> kind, String reason) {
    setbacks.accept(kind, reason);
  }

  @Override
  public Instant now(String table) {
    return Instant.now().plus(ahead);
  }
}
