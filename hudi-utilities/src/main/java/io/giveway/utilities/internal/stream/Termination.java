package io.giveway.utilities.internal.stream;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Turns the first SIGTERM or SIGINT into a request to stop. A shutdown hook will not do: Spark's
 * own would end the round. Java's only other way is in a package that the compiler does not show.
 */
final class Termination implements AutoCloseable {
  private volatile boolean asked;
  private final Map<Object, Object> before = new ConcurrentHashMap<>();
  private final Method handle;

  Termination() {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      this.handle = signal.getMethod("handle", signal, handler);
      Runnable stop = this::close;
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(stop);
      Object ours =
          MethodHandleProxies.asInterfaceInstance(
              handler, MethodHandles.dropArguments(run, 0, signal));
      for (String name : List.of("TERM", "INT")) {
        Object kind = signal.getConstructor(String.class).newInstance(name);
        before.put(kind, handle.invoke(null, kind, ours));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "This JVM does not let a program handle SIGTERM; start it without -Xrs", e);
    }
  }

  boolean isAsked() {
    return asked;
  }

  /** Waits for that long, or until a signal comes. An interrupt counts as one. */
  synchronized void pause(Duration time) {
    try {
      TimeUnit.NANOSECONDS.timedWait(this, isAsked() ? 0 : time.toNanos());
    } catch (InterruptedException e) {
      close();
    }
  }

  /** From here on a signal ends the process, as usual. */
  @Override
  public synchronized void close() {
    asked = true;
    notifyAll();
    try {
      for (Map.Entry<Object, Object> handler : before.entrySet()) {
        handle.invoke(null, handler.getKey(), handler.getValue());
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
