package io.giveway.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Replays histories on both of their tables, several at a time, and goes on after a failure. */
final class Harness {
  /** One fewer than Spark has slots: each replay can make one task stand still. */
  private static final int THREADS = 3;

  private static final Duration LONGEST_REPLAY = Duration.ofMinutes(15);

  private final Path folder;
  private final List<String> failures = new CopyOnWriteArrayList<>();
  private final Map<String, Long> exercised = new ConcurrentSkipListMap<>();

  Harness(Path folder) {
    this.folder = folder;
  }

  /** Starts no further history after the time given. Returns what was exercised, and how often. */
  Map<String, Long> run(List<History> histories, List<Table.Side> sides, Duration time)
      throws IOException, InterruptedException {
    TestSpark.session();
    Instant end = Instant.now().plus(time);
    Map<History, Boolean> started = Collections.synchronizedMap(new IdentityHashMap<>());
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    Interleaver.install();
    try {
      List<Future<?>> replays = new ArrayList<>();
      for (History history : histories) {
        for (Table.Side side : sides) {
          replays.add(
              threads.submit(
                  () -> {
                    if (started.computeIfAbsent(history, unused -> Instant.now().isBefore(end))) {
                      replay(history, side);
                    }
                  }));
        }
      }
      for (Future<?> replay : replays) {
        replay.get(LONGEST_REPLAY.toSeconds(), TimeUnit.SECONDS);
      }
    } catch (ExecutionException | TimeoutException e) {
      throw new AssertionError("A replay hangs, or cannot be closed", e);
    } finally {
      threads.shutdownNow();
      Interleaver.uninstall();
    }
    System.out.println("differential: exercised " + exercised);
    assertThat(failures).as("differences; the output has their histories").isEmpty();
    return exercised;
  }

  private void replay(History history, Table.Side side) {
    String name = "%s-%d-%s".formatted(history.configuration().mode(), history.seed(), side);
    Instant began = Instant.now();
    List<Throwable> differences = new ArrayList<>();
    try (Replay replay = new Replay(history, side, folder.resolve(name))) {
      try {
        replay.run().forEach((what, count) -> exercised.merge(what, count, Long::sum));
      } catch (Exception
          | AssertionError e) { // Spark throws checked exceptions without declaring them.
        differences.add(new AssertionError("step " + replay.position(), e));
      }
      differences.addAll(0, replay.differences());
      if (!differences.isEmpty()) {
        report(name, history.describe(replay.position()), differences);
        return;
      }
    }
    exercised.merge(side + " tables", 1L, Long::sum);
    System.out.printf(
        "differential: %s agrees, %d s%n",
        name, Duration.between(began, Instant.now()).toSeconds());
    FileUtils.deleteQuietly(folder.resolve(name).toFile());
  }

  private void report(String name, String history, List<Throwable> differences) {
    StringBuilder report = new StringBuilder();
    for (Throwable difference : differences) {
      String line =
          "%s DIFFERS: %s: %s"
              .formatted(
                  name,
                  difference.getMessage(),
                  ExceptionUtils.getRootCauseMessage(difference).replaceAll("\\s+", " "));
      failures.add(line);
      report.append("differential: ").append(line).append('\n');
    }
    report.append(history).append('\n');
    differences.forEach(difference -> report.append(ExceptionUtils.getStackTrace(difference)));
    System.out.println(report);
  }
}
