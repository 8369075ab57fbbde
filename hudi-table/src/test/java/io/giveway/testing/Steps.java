package io.giveway.testing;

import static org.awaitility.Awaitility.await;

import io.giveway.table.internal.runtime.Observer;
import io.giveway.table.internal.runtime.ProtocolStep;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hudi.exception.HoodieException;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Orders races at the protocol's steps. Register it as an extension; it resets after each test. */
public final class Steps implements Observer, BeforeEachCallback, AfterEachCallback {
  /** An action that makes its step throw. */
  public static final Consumer<String> FAIL =
      instant -> {
        throw new HoodieException("injected");
      };

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Map<ProtocolStep, Queue<Consumer<String>>> waiting = new ConcurrentHashMap<>();
  private final List<ProtocolStep> reached = new CopyOnWriteArrayList<>();
  private final List<Pause> pauses = new CopyOnWriteArrayList<>();

  /** A thread that is held at a step, or at a file. */
  public static final class Pause {
    private final CompletableFuture<String> arrived = new CompletableFuture<>();
    private final CompletableFuture<Void> resumed = new CompletableFuture<>();

    /** Waits for a thread to arrive, and returns its instant or its file. */
    public String arrival() {
      return result(arrived);
    }

    public void resume() {
      resumed.complete(null);
    }
  }

  /** Holds the next thread that reaches the step. */
  public Pause pauseAt(ProtocolStep step) {
    Pause pause = new Pause();
    pauses.add(pause);
    at(
        step,
        instant -> {
          pause.arrived.complete(instant);
          result(pause.resumed);
        });
    return pause;
  }

  /** Holds the next thread that creates a matching file. Replaces the disk's listener. */
  public Pause pauseAtCreate(String pathPattern) {
    Pause pause = new Pause();
    pauses.add(pause);
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("create")
              && path.matches(pathPattern)
              && pause.arrived.complete(path)) {
            result(pause.resumed);
          }
        });
    return pause;
  }

  /** Runs a rival to its end, on a thread of its own, while the next thread is at the step. */
  public <T> CompletableFuture<T> meanwhile(ProtocolStep step, Supplier<T> rival) {
    CompletableFuture<T> done = new CompletableFuture<>();
    at(step, instant -> start(rival, done).handle((value, failure) -> instant).join());
    return done;
  }

  /** Holds the next thread at the step until it is interrupted. Completes when it has arrived. */
  public CompletableFuture<Void> blockUntilStopped(ProtocolStep step) {
    CompletableFuture<Void> arrived = new CompletableFuture<>();
    at(
        step,
        instant -> {
          arrived.complete(null);
          try {
            new CountDownLatch(1).await(2, TimeUnit.MINUTES);
          } catch (InterruptedException stop) {
            throw new HoodieException("wrapped, as Hudi does", stop);
          }
        });
    return arrived;
  }

  /** Runs an action on the next thread that reaches the step. */
  public void at(ProtocolStep step, Consumer<String> action) {
    waiting.computeIfAbsent(step, key -> new ConcurrentLinkedQueue<>()).add(action);
  }

  public long count(ProtocolStep step) {
    return reached.stream().filter(step::equals).count();
  }

  public void awaitStep(ProtocolStep step) {
    await().atMost(PATIENCE).until(() -> count(step) > 0);
  }

  public static <T> CompletableFuture<T> background(Supplier<T> work) {
    return start(work, new CompletableFuture<>());
  }

  public static <T> T result(CompletableFuture<T> future) {
    return future.copy().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
  }

  @Override
  public void reached(ProtocolStep step, String instant) {
    reached.add(step);
    Consumer<String> action = waiting.getOrDefault(step, new ArrayDeque<>()).poll();
    if (action != null) {
      action.accept(instant);
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    TestObserver.follow(this);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    TestObserver.stopFollowing();
    TestDisk.listen(TestDisk.Listener.NONE);
    resumeAll();
  }

  public void resumeAll() {
    pauses.forEach(Pause::resume);
  }

  private static <T> CompletableFuture<T> start(Supplier<T> work, CompletableFuture<T> done) {
    return done.completeAsync(
        work, task -> new Thread(new ThreadGroup("rival"), task, "rival", 0, false).start());
  }
}
