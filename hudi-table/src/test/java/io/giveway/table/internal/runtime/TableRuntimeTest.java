package io.giveway.table.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.lock.TableLock;
import io.giveway.testing.TestObserver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.storage.StoragePath;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the life cycle of a table's runtime, and the memory that all tables share. */
class TableRuntimeTest {
  private static final Configuration HADOOP = new Configuration();

  @TempDir Path folder;

  @Test
  void allSpellingsOfAPathHaveOneRuntime() throws IOException {
    Path table = Files.createDirectory(folder.resolve("table"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), table);

    assertThat(
            Stream.of(table + "/", table.toUri().toString(), link.toString())
                .map(path -> TableRuntime.of(path, HADOOP)))
        .containsOnly(TableRuntime.of(table.toString(), HADOOP));
  }

  @Test
  void endsWhenIdleAndTakesOnlyItsOwnFilesOutOfTheCache() {
    TableRuntime runtime = runtime();
    FileCache.Key<String> own = cached(runtime.path() + "/a/file");
    FileCache.Key<String> neighbours = cached(runtime.path() + "2/a/file");
    assertThat(runtime.endIfIdle()).isFalse();

    assertThat(endsAfterIdleTime(runtime)).isTrue();

    assertThat(TableRuntime.all()).doesNotContain(runtime);
    assertThat(FileCache.get().find(own)).isEmpty();
    assertThat(FileCache.get().find(neighbours)).isPresent();
  }

  @Test
  void livesWhileItsLockIsHeldOrAHeartbeatRuns() throws IOException {
    Files.createDirectories(folder.resolve(".hoodie"));
    TableRuntime runtime = runtime();
    TableLock lock = TableLock.of(folder.toString(), HADOOP, Duration.ofSeconds(1));

    assertThat(lock.tryLock(Duration.ofSeconds(1))).isTrue();
    assertThat(endsAfterIdleTime(runtime)).isFalse();
    lock.unlock();
    try (TableRuntime.Use unused = runtime.every(Duration.ofHours(1), "beat", () -> {})) {
      assertThat(endsAfterIdleTime(runtime)).isFalse();
    }

    assertThat(endsAfterIdleTime(runtime)).isTrue();
    assertThat(lock.tryLock(Duration.ofSeconds(1))).as("a lock outlives the runtime").isTrue();
    lock.unlock();
  }

  @Test
  void heartbeatGoesOnAfterAFailureAndBesideOneThatHangs() throws InterruptedException {
    Semaphore stuck = new Semaphore(0);
    CountDownLatch beats = new CountDownLatch(3);
    try (TableRuntime.Use hanging =
            runtime().every(Duration.ofMillis(1), "hang", stuck::acquireUninterruptibly);
        TableRuntime.Use failing =
            runtime()
                .every(
                    Duration.ofMillis(20),
                    "beat",
                    () -> {
                      beats.countDown();
                      throw new IOException("injected");
                    })) {
      assertThat(beats.await(1, TimeUnit.MINUTES)).isTrue();
    } finally {
      stuck.release();
    }
  }

  @Test
  void sortsAndTurnsShareOnePartOfTheHeap() throws InterruptedException {
    try (MemoryBudget.Reservation turn = new MemoryBudget.Reservation()) {
      try (MemoryBudget.Reservation sort = new MemoryBudget.Reservation()) {
        sort.await(MemoryBudget.CLUSTERING_BYTES - (1 << 20));
        assertThat(turn.tryGrowTo(1 << 20)).isTrue();
        assertThat(turn.tryGrowTo(2 << 20)).isFalse();
      }
      assertThat(turn.tryGrowTo(2 << 20)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 64})
  void allPartsStayWithinTwoThirdsOfTheHeapHoweverManyFilesAreWritten(int writers) {
    List<Object> open = Stream.generate(Object::new).limit(writers).toList();
    MemoryBudget.openWriters().addAll(open);
    // A splice holds the rows that it replaces, their successors, and pages.
    long ofOneWriter =
        2 * Threshold.ROW_BUFFER_BYTES.limit()
            + Threshold.KEPT_PAGES_BYTES.limit()
            + Threshold.WHOLE_CHUNK_BYTES.limit();
    open.forEach(MemoryBudget.openWriters()::remove);

    assertThat(writers * ofOneWriter + MemoryBudget.CLUSTERING_BYTES + MemoryBudget.CACHE_BYTES)
        .isLessThan(Runtime.getRuntime().maxMemory() * 2 / 3);
  }

  private TableRuntime runtime() {
    return TableRuntime.of(folder.toString(), HADOOP);
  }

  private static boolean endsAfterIdleTime(TableRuntime runtime) {
    AtomicBoolean ended = new AtomicBoolean();
    TestObserver.after(TableRuntime.IDLE_TIME, () -> ended.set(runtime.endIfIdle()));
    return ended.get();
  }

  private static FileCache.Key<String> cached(String path) {
    FileCache.Key<String> key = new FileCache.Key<>(String.class, new StoragePath(path), 1);
    FileCache.get().add(key, "content", 1);
    return key;
  }
}
