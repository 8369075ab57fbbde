package io.giveway.table.internal.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.giveway.table.internal.runtime.TableRuntime;
import io.giveway.testing.TestDisk;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the HDFS lease, with races ordered on local disk. Each lock stands for a process. */
class LeaseLockTest {
  @AfterEach
  void stopListening() {
    TestDisk.listen(TestDisk.Listener.NONE);
  }

  @Test
  void rivalGivesUpIfTheHolderConfirmsBetweenItsListingAndItsCreate(
      @TempDir java.nio.file.Path folder) throws IOException {
    FileSystem disk = new TestDisk();
    disk.initialize(URI.create("file:///"), new Configuration());
    Path leases = new Path(folder.toUri());
    LeaseLock holder = new LeaseLock(TableRuntime.of("test"), disk, leases, Duration.ofMillis(50));
    LeaseLock rival = new LeaseLock(TableRuntime.of("test"), disk, leases, Duration.ofMillis(50));
    List<Boolean> confirmed = new ArrayList<>();
    List<Boolean> taken = new ArrayList<>();

    synchronized (holder) { // Its renewal waits for this monitor, as in a process that stalls.
      assertThat(holder.tryAcquire()).isTrue();
      TestDisk.listen(
          (operation, path) -> {
            if (operation.equals("create") && path.endsWith("/lease.2")) {
              confirmed.add(holder.isHeld());
            }
          });
      await().pollInSameThread().until(() -> taken.add(rival.tryAcquire()) && !confirmed.isEmpty());
    }

    assertThat(confirmed).containsOnly(true);
    assertThat(taken).containsOnly(false);
    assertThat(holder.isHeld()).isTrue();
    holder.release();
    assertThat(rival.tryAcquire()).isTrue();
    rival.release();
  }

  @Test
  void commitOfAHolderThatStallsAfterItsConfirmationNeverLands(@TempDir java.nio.file.Path folder)
      throws IOException {
    Path commit = new Path(folder.resolve("1.commit").toUri());
    Path leases = new Path(folder.resolve("leases").toUri());
    FileSystem disk = FileSystem.getLocal(new Configuration()).getRaw();
    LeaseLock rival = new LeaseLock(TableRuntime.of("test"), disk, leases, Duration.ofMillis(50));
    FileSystem stalling =
        new FilterFileSystem(disk) {
          @Override
          public boolean rename(Path from, Path to) throws IOException {
            await().pollInSameThread().until(rival::tryAcquire);
            return exists(from) && super.rename(from, to); // As HDFS answers.
          }
        };
    LeaseLock holder =
        new LeaseLock(TableRuntime.of("test"), stalling, leases, Duration.ofMillis(50));

    synchronized (holder) { // Its renewal waits for this monitor.
      assertThat(holder.tryAcquire()).isTrue();
      assertThat(holder.commit(commit, new byte[1])).isFalse();
    }

    assertThat(disk.exists(commit)).isFalse();
    assertThat(rival.commit(commit, new byte[1])).isTrue();
    assertThat(disk.exists(commit)).isTrue();
    holder.release();
    rival.release();
  }
}
