package io.giveway.clustering.model;

import io.giveway.clustering.model.Scenario.Fate;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.hudi.exception.HoodieIOException;

/** A process of the model: a thread that runs only from one step to the next, when told to. */
final class Actor extends Thread {
  /** Ends an actor without a clean-up: from here on, the disk refuses it. */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1L;
  }

  private final Semaphore turn = new Semaphore(0);
  private final Semaphore yielded = new Semaphore(0);
  private final Runnable program;
  private volatile Fate fate = Fate.GO_ON;
  private volatile Optional<Enum<?>> step = Optional.empty();
  private volatile Optional<Throwable> failure = Optional.empty();
  private volatile boolean waiting;
  private volatile boolean ended;

  Actor(String name, Runnable program) {
    super(name);
    this.program = program;
    setDaemon(true);
  }

  static Optional<Actor> current() {
    return currentThread() instanceof Actor actor ? Optional.of(actor) : Optional.empty();
  }

  @Override
  public void run() {
    try {
      turn.acquireUninterruptibly();
      program.run();
    } catch (Throwable t) {
      failure = Optional.of(t).filter(unused -> !hasCrashed());
    } finally {
      ended = true;
      yielded.release();
    }
  }

  /** Called by the actor: hands control back, and meets its fate when it gets it again. */
  void yieldAt(Optional<Enum<?>> at, boolean mustWait) {
    if (hasCrashed()) {
      throw new Crash();
    }
    step = at;
    waiting = mustWait;
    yielded.release();
    turn.acquireUninterruptibly();
    if (hasCrashed()) {
      throw new Crash();
    }
    if (fate == Fate.FAIL) {
      throw new HoodieIOException(World.INJECTED);
    }
  }

  /** Called by the schedule: lets the actor run to its next step. */
  void advance(Fate next) {
    if (!ended) {
      fate = next;
      turn.release();
      yielded.acquireUninterruptibly();
    }
  }

  boolean isAt(Enum<?> wanted) {
    return !ended && step.equals(Optional.of(wanted));
  }

  boolean isStuck() {
    return ended || waiting;
  }

  boolean hasEnded() {
    return ended;
  }

  boolean hasCrashed() {
    return fate == Fate.CRASH;
  }

  Optional<Throwable> failure() {
    return failure;
  }
}
