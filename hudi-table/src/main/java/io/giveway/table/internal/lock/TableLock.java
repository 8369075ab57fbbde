package io.giveway.table.internal.lock;

import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.runtime.TableRuntime;
import io.giveway.table.internal.shim.S3Objects;
import io.giveway.table.internal.util.Failures;
import java.io.IOException;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.hudi.exception.HoodieLockException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The lock of one table in this JVM: first among its threads, then among processes.
 *
 * <p>Hudi builds a new provider for nearly every hold, and shares some between threads. So the
 * state is kept once per table, and a hold belongs to the thread that took it. Each hold uses its
 * caller's file system and lease duration, since an earlier file system may be closed or have other
 * credentials.
 */
public final class TableLock {
  /** Giveway's own folder in a table. */
  public static final String FOLDER = ".hoodie/.giveway";

  private static final Logger LOG = LoggerFactory.getLogger(TableLock.class);

  /** The file system and the lease duration of one caller. */
  private record Access(FileSystem fs, Duration lease) {}

  /** What all threads share. Only the holder of {@link #threads} changes it. */
  private static final class State {
    final ReentrantLock threads = new ReentrantLock(true);
    volatile ProcessLock processes;
    Access access;
    TableRuntime.Use hold = () -> {};
    final AtomicLong timesTaken = new AtomicLong();

    State(ProcessLock processes, Access access) {
      this.processes = processes;
      this.access = access;
    }
  }

  private final String table;
  private final Access access;
  private final Function<TableRuntime, ProcessLock> first;

  private TableLock(String table, Access access, Function<TableRuntime, ProcessLock> first) {
    this.table = table;
    this.access = access;
    this.first = first;
  }

  /** Returns the lock of a table. All forms of the table's path share one lock. */
  public static TableLock of(String table, Configuration hadoop, Duration lease) {
    try {
      FileSystem fs = new Path(table).getFileSystem(hadoop);
      Path base = fs.makeQualified(new Path(table));
      return new TableLock(
          TableRuntime.of(table, hadoop).path(),
          new Access(fs, lease),
          runtime ->
              "file".equals(base.toUri().getScheme())
                  ? new OsFileLock(Paths.get(runtime.path(), FOLDER, "lock"))
                  : S3Objects.serves(base.toUri(), hadoop)
                      ? new S3Lock(runtime, S3Objects.of(fs), base, lease)
                      : new LeaseLock(runtime, fs, new Path(base, FOLDER + "/leases"), lease));
    } catch (IOException e) {
      throw new HoodieIOException("Cannot open the lock of " + table, e);
    }
  }

  /** Counts this JVM's lock acquisitions. On local disk they bypass Hadoop's file system. */
  public static long timesTaken() {
    return TableRuntime.all().stream()
        .flatMap(runtime -> runtime.findPart(State.class).stream())
        .mapToLong(state -> state.timesTaken.get())
        .sum();
  }

  /** Waits for the lock. An interrupt is kept for later, since Hudi's retries would swallow it. */
  public boolean tryLock(Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    ReentrantLock threads = state().threads;
    return Failures.uninterrupted(
        () -> {
          try {
            return threads.tryLock(timeout.toNanos(), TimeUnit.NANOSECONDS)
                && (threads.getHoldCount() > 1 || excludeProcesses(deadline));
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new HoodieException("Interrupted while waiting for the lock of " + table, e);
          }
        });
  }

  /** Ends a hold of the calling thread. From any other thread it does nothing. */
  public void unlock() {
    ReentrantLock threads = state().threads;
    if (!threads.isHeldByCurrentThread()) { // guard: lock-owner
      return;
    }
    try {
      if (threads.getHoldCount() == 1) {
        Failures.uninterrupted(this::release);
      }
    } finally {
      threads.unlock();
    }
  }

  /** Throws unless the calling thread still has the lock. Called just before a commit. */
  public void confirm() {
    try {
      if (!(state().threads.isHeldByCurrentThread()
          && state().processes.isHeld())) { // guard: lock-confirm
        throw lost(table);
      }
    } catch (IOException e) {
      throw new HoodieIOException("Cannot confirm the lock of " + table, e);
    }
  }

  /** Creates the file of a commit. */
  public interface Fence {
    void commit(byte[] content) throws IOException;
  }

  /** Returns a fence if this thread holds the lease of the file's table. Takes a qualified path. */
  public static Optional<Fence> fence(Path file) {
    for (TableRuntime table : TableRuntime.all()) {
      State state = table.findPart(State.class).orElse(null);
      if (state != null
          && state.threads.isHeldByCurrentThread()
          && state.processes instanceof ExpiringLock lease
          && file.toString().startsWith(table.path() + "/.hoodie/")) {
        return Optional.of(
            content -> {
              ProtocolStep.COMMIT_FENCING.reach(file.getName());
              if (!lease.commit(file, content)) {
                throw lost(table.path());
              }
            });
      }
    }
    return Optional.empty();
  }

  private static HoodieLockException lost(String table) {
    return new HoodieLockException(
        "The lock of %s was lost before the commit, so nothing was committed. If this process stalls for long, raise hoodie.giveway.lock.lease.ms."
            .formatted(table));
  }

  public Optional<LockHold> holder() {
    try {
      return state().processes.through(access.fs(), access.lease()).holder();
    } catch (IOException e) {
      throw new HoodieIOException("Cannot read the lock of " + table, e);
    }
  }

  private State state() {
    TableRuntime runtime = TableRuntime.of(table);
    return runtime.part(State.class, () -> new State(first.apply(runtime), access));
  }

  private boolean excludeProcesses(long deadline) throws InterruptedException {
    State state = state();
    boolean acquired = false;
    try {
      if (!access.equals(state.access)) { // guard: lock-access
        state.processes = state.processes.through(access.fs(), access.lease());
        state.access = access;
      }
      ProcessLock processes = state.processes;
      acquired = processes.tryAcquire();
      while (!acquired && System.nanoTime() - deadline < 0) {
        TimeUnit.MILLISECONDS.sleep(processes.pollInterval().toMillis());
        acquired = processes.tryAcquire();
      }
      if (acquired) {
        state.timesTaken.incrementAndGet();
        state.hold = TableRuntime.of(table).use();
      }
      return acquired;
    } catch (IOException e) {
      throw new HoodieIOException("Cannot take the lock of " + table, e);
    } finally {
      if (!acquired) {
        state.threads.unlock();
      }
    }
  }

  private boolean release() {
    State state = state();
    state.hold.close();
    try {
      state.processes.release();
      return true;
    } catch (IOException e) {
      LOG.warn("Cannot release the lock of {}; it will expire by itself", table, e);
      return false;
    }
  }
}
