package io.giveway.table.internal.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.testing.Jvm;
import io.giveway.testing.LockHolder;
import io.giveway.testing.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.exception.HoodieLockException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The default lock on local disk, among threads and among processes. */
class TableLockTest {
  private static final Duration BRIEFLY = Duration.ofMillis(100);

  @TempDir Path folder;

  @BeforeEach
  void makeTable() throws IOException {
    Files.createDirectories(folder.resolve("table/.hoodie"));
  }

  @Test
  void excludesAnotherProcessUntilThatIsKilled() {
    try (Jvm holder =
        Jvm.start(folder, System.getProperty("java.class.path"), LockHolder.class, table())) {
      assertThat(holder.awaitOutput("holding")).as(holder::toString).isTrue();
      TableLock lock = lock(table());
      assertThat(lock.tryLock(BRIEFLY)).isFalse();
      lock.unlock();
      assertThat(lock.tryLock(BRIEFLY)).as("after an unlock by a stranger").isFalse();

      holder.kill();

      assertThat(lock.tryLock(BRIEFLY)).isTrue();
      lock.unlock();
    }
  }

  @Test
  void onlyItsThreadReleasesItHoweverThePathIsSpelt() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of(table()));
    TableLock lock = lock(table());
    assertThat(lock.tryLock(BRIEFLY)).isTrue();

    for (String spelling : List.of("file://" + table() + "/", link.toString())) {
      Supplier<Boolean> stranger =
          () -> {
            lock(spelling).unlock();
            return lock(spelling).tryLock(BRIEFLY);
          };
      assertThat(Steps.result(Steps.background(stranger))).isFalse();
    }
    lock.confirm();
    lock.unlock();
  }

  @Test
  void holdOnADeletedFileIsNotConfirmed() throws IOException {
    TableLock lock = lock(table());
    assertThat(lock.tryLock(BRIEFLY)).isTrue();

    Files.delete(Path.of(table(), TableLock.FOLDER, "lock"));

    assertThatThrownBy(lock::confirm).isInstanceOf(HoodieLockException.class);
    lock.unlock();
    assertThat(lock.tryLock(BRIEFLY)).isTrue();
    lock.confirm();
    lock.unlock();
  }

  @Test
  void holderKeepsTheLockAfterSomethingInItsProcessHasReadTheFile() {
    try (Jvm holder =
        Jvm.start(
            folder,
            System.getProperty("java.class.path"),
            LockHolder.class,
            table(),
            lockFile().toString())) {
      assertThat(holder.awaitOutput("holding")).as(holder::toString).isTrue();
      TableLock lock = lock(table());
      assertThat(lock.tryLock(BRIEFLY)).isFalse();

      holder.kill();
      assertThat(lock.tryLock(BRIEFLY)).isTrue();
      lock.unlock();
    }
  }

  /** A rival in another container cannot see that the holder is running. */
  @Test
  void holdIsNotConfirmedOnceARivalHasLeftItsNote() throws IOException {
    TableLock lock = lock(table());
    assertThat(lock.tryLock(BRIEFLY)).isTrue();
    Path note = lockFile().resolveSibling("lock-holder");
    Files.writeString(note, "{\"version\":1,\"process\":\"7@elsewhere\",\"sinceMs\":1}");

    assertThatThrownBy(lock::confirm).isInstanceOf(HoodieLockException.class);
    lock.unlock();
    assertThat(note).content().contains("elsewhere");
    assertThat(lock.tryLock(BRIEFLY)).as("once that rival has let go of the file").isTrue();
    lock.unlock();
  }

  private Path lockFile() {
    return Path.of(table(), TableLock.FOLDER, "lock");
  }

  private String table() {
    return folder.resolve("table").toString();
  }

  private static TableLock lock(String table) {
    return TableLock.of(table, new Configuration(), Duration.ofSeconds(1));
  }
}
