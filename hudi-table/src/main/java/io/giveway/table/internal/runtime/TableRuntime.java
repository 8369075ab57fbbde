package io.giveway.table.internal.runtime;

import io.giveway.table.internal.util.Threads;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.io.function.IORunnable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.exception.HoodieIOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns what this process keeps of one table: its lock, its cached files, its heartbeats and its
 * clock. A runtime ends an hour after its last use, and the next use starts a new one. So look it
 * up whenever you need it, or keep it alive with {@link #use}.
 */
public final class TableRuntime {
  static final Duration IDLE_TIME = Duration.ofHours(1);

  private static final Logger LOG = LoggerFactory.getLogger(TableRuntime.class);

  /** Keeps the runtime alive until it is closed. Closing it again does nothing. */
  public interface Use extends AutoCloseable {
    @Override
    void close();
  }

  private final String path;
  private final Map<Class<?>, Object> parts = new ConcurrentHashMap<>();
  private final Set<String> flags = ConcurrentHashMap.newKeySet();
  private final Set<Object> uses = ConcurrentHashMap.newKeySet();
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, Threads.daemons("giveway-heartbeat"));

  private volatile Instant lastUse = Instant.EPOCH;

  private TableRuntime(String path) {
    this.path = path;
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(1, TimeUnit.MINUTES);
    timer.allowCoreThreadTimeOut(true);
    checkIdleLater();
  }

  /** Returns a table's runtime, for any form of its path. The table need not exist. */
  public static TableRuntime of(String table, Configuration hadoop) {
    try {
      Path base = new Path(table).getFileSystem(hadoop).makeQualified(new Path(table));
      return of(
          "file".equals(base.toUri().getScheme())
              ? new File(base.toUri().getPath()).getCanonicalPath()
              : base.toString());
    } catch (IOException e) {
      throw new HoodieIOException("Cannot open " + table, e);
    }
  }

  /** Returns a table's runtime, given the {@link #path} of an earlier runtime. */
  public static TableRuntime of(String path) {
    return tables()
        .compute(
            path,
            (unused, known) -> {
              TableRuntime runtime = known == null ? new TableRuntime(path) : known;
              runtime.lastUse = runtime.now();
              return runtime;
            });
  }

  public static Collection<TableRuntime> all() {
    return List.copyOf(tables().values());
  }

  /** Returns the table's canonical path. On local disk it has no scheme. */
  public String path() {
    return path;
  }

  /** Returns the time by which the age of the table's heartbeats and plans is measured. */
  public Instant now() {
    return Observer.get().now(path);
  }

  /** Returns the table's one object of that type, and creates it if needed. */
  public <T> T part(Class<T> type, Supplier<T> create) {
    return type.cast(parts.computeIfAbsent(type, unused -> create.get()));
  }

  public <T> Optional<T> findPart(Class<T> type) {
    return Optional.ofNullable(type.cast(parts.get(type)));
  }

  /** Returns named facts about the table, such as that a warning has been logged. */
  public Set<String> flags() {
    return flags;
  }

  public Use use() {
    Object token = new Object();
    uses.add(token);
    return () -> {
      lastUse = now();
      uses.remove(token);
    };
  }

  /**
   * Repeats a task until the result is closed. A failure is logged, and the task runs again.
   *
   * @param purpose completes the log's sentence "Cannot ..."
   */
  public synchronized Use every(Duration interval, String purpose, IORunnable task) {
    Use use = use();
    // A thread for each task, so that a storage call that hangs delays no other heartbeat.
    timer.setCorePoolSize(uses.size());
    Runnable logged =
        () -> {
          try {
            task.run();
          } catch (IOException | RuntimeException e) {
            LOG.warn("{}: cannot {}, and will try again", path, purpose, e);
          }
        };
    Future<?> repeated =
        timer.scheduleWithFixedDelay(
            logged, interval.toNanos(), interval.toNanos(), TimeUnit.NANOSECONDS);
    return () -> {
      repeated.cancel(false);
      use.close();
    };
  }

  /** Ends the runtime if it is idle, and returns whether it has ended. */
  boolean endIfIdle() {
    TableRuntime left =
        tables()
            .computeIfPresent(
                path,
                (unused, known) ->
                    known == this && uses.isEmpty() && !now().isBefore(lastUse.plus(IDLE_TIME))
                        ? null
                        : known);
    if (left != this) {
      timer.shutdown();
      FileCache.get().removeUnder(path);
    }
    return left != this;
  }

  private void checkIdleLater() {
    CompletableFuture.delayedExecutor(IDLE_TIME.toMinutes() / 6, TimeUnit.MINUTES, Runnable::run)
        .execute(
            () -> {
              if (!endIfIdle()) {
                checkIdleLater();
              }
            });
  }

  private static Map<String, TableRuntime> tables() {
    return Registry.shared(TableRuntime.class, ConcurrentHashMap::new);
  }
}
