package io.giveway.table.internal.lock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.giveway.table.internal.config.LockChoice;
import io.giveway.table.internal.config.Settings;
import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.runtime.TableRuntime;
import io.giveway.table.internal.shim.S3Objects;
import io.giveway.table.internal.util.Json;
import io.giveway.testing.Jvm;
import io.giveway.testing.Leftovers;
import io.giveway.testing.S3Call;
import io.giveway.testing.S3Clients;
import io.giveway.testing.Samples;
import io.giveway.testing.TestS3;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.client.transaction.lock.StorageBasedLockProvider;
import org.apache.hudi.client.transaction.lock.models.StorageLockData;
import org.apache.hudi.client.transaction.lock.models.StorageLockFile;
import org.apache.hudi.exception.HoodieIOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The default lock on a real S3 server. Each {@link S3Lock} stands for a process. */
@Timeout(value = 2, unit = TimeUnit.MINUTES)
@Tag("slow")
class S3LockTest {
  private static final Duration LEASE = Duration.ofSeconds(1);
  private static final Duration LONG = Duration.ofHours(1);

  private S3Objects s3;
  private Path table;
  private Path file;

  @BeforeEach
  void makeFolder() throws IOException {
    s3 = S3Objects.of(TestS3.fs());
    table = new Path(TestS3.newFolder());
    file = new Path(table, S3Lock.FILE);
  }

  @AfterEach
  void stopListening() {
    TestS3.listen(call -> {}, call -> {});
  }

  @Test
  void neverHasTwoHolders() {
    AtomicInteger holders = new AtomicInteger();
    List<Integer> seen = new CopyOnWriteArrayList<>();
    IntStream.range(0, 4)
        .parallel()
        .forEach(
            process ->
                Uncheck.run(
                    () -> {
                      S3Lock lock = lock(LONG);
                      S3Lock rival = lock(LONG); // The other threads meet a hold only by chance.
                      for (int holds = 0; holds < 10; ) {
                        if (lock.tryAcquire()) {
                          holders.incrementAndGet();
                          assertThat(rival.tryAcquire()).isFalse();
                          assertThat(lock.isHeld()).isTrue();
                          seen.add(holders.getAndDecrement());
                          lock.release();
                          holds++;
                        }
                      }
                    }));

    assertThat(seen).hasSize(40).containsOnly(1);
  }

  @Test
  void leaseOutlastsItsDurationWhileItIsRenewed() throws IOException {
    S3Lock holder = lock(LEASE.multipliedBy(2));
    S3Lock rival = lock(LEASE);
    assertThat(holder.tryAcquire()).isTrue();

    await().during(LEASE.multipliedBy(3)).until(() -> !rival.tryAcquire());

    assertThat(rival.holder()).isPresent();
    holder.release();
    assertThat(rival.holder()).isEmpty();
    assertThat(rival.tryAcquire()).isTrue();
    rival.release();
  }

  @Test
  void stalledHolderLosesItsLeaseAndLeavesTheNewHolderAlone() throws IOException {
    S3Lock stalled = lock(LEASE);
    S3Lock rival = lock(LONG);
    synchronized (stalled) { // Its renewal waits for this monitor.
      assertThat(stalled.tryAcquire()).isTrue();
      await().atMost(Duration.ofMinutes(1)).until(rival::tryAcquire);
    }

    assertThat(stalled.isHeld()).isFalse();
    stalled.release();

    assertThat(lock(LONG).tryAcquire()).isFalse();
    assertThat(rival.isHeld()).isTrue();
    rival.release();
  }

  @Test
  void commitThatIsDecidedIsThereForTheNextHolderAndOneThatIsNotNeverComes() throws IOException {
    S3Lock stalled = lock(LEASE);
    S3Lock rival = lock(LONG);
    Path decided = new Path(table, ".hoodie/timeline/1_2.commit");
    Path late = new Path(table, ".hoodie/timeline/3_4.commit");
    AtomicBoolean once = new AtomicBoolean(true);
    List<Boolean> foundByRival = new ArrayList<>();
    TestS3.listen(
        call -> {
          if (call.toString().contains("1_2.commit") && once.getAndSet(false)) {
            await().pollInSameThread().atMost(Duration.ofMinutes(1)).until(rival::tryAcquire);
            foundByRival.add(Uncheck.get(() -> s3.get(decided)).isPresent());
          }
        },
        call -> {});

    synchronized (stalled) { // Its renewal waits for this monitor.
      assertThat(stalled.tryAcquire()).isTrue();
      assertThat(stalled.commit(decided, new byte[] {1})).isTrue();
      assertThat(stalled.commit(late, new byte[] {2})).isFalse();
    }

    assertThat(foundByRival).containsExactly(true);
    assertThat(s3.get(late)).isEmpty();
    assertThat(TestS3.fs().listStatus(file.getParent())).hasSize(1);
    stalled.release();
    rival.release();
  }

  @Test
  void holderWhoseClockIsBehindKeepsItsLease() throws IOException {
    put(
        "{\"version\":1,\"owner\":\"slow\",\"expired\":false,\"validUntil\":1,\"leaseMs\":3600000}"
            .getBytes(UTF_8));

    assertThat(lock(LEASE).tryAcquire()).isFalse();
  }

  @Test
  void writeThatLandsWithoutAReplyIsRecognised() throws IOException {
    S3Lock lock = lock(LONG);

    loseNextReply();
    assertThatThrownBy(lock::tryAcquire).isInstanceOf(IOException.class);
    assertThat(lock.tryAcquire()).isTrue();
    loseNextReply();
    assertThatThrownBy(lock::isHeld).isInstanceOf(IOException.class);
    assertThat(lock.isHeld()).isTrue();
    lock.release();

    assertThat(stored().isExpired()).isTrue();
  }

  /** The SDK has retried a write that had succeeded, or the write raced with another. */
  @ParameterizedTest
  @CsvSource({"412, PreconditionFailed", "409, ConditionalRequestConflict"})
  void refusalIsCheckedAgainstTheObject(int status, String code) throws IOException {
    S3Lock lock = lock(LONG);

    TestS3.listen(once(() -> S3Clients.refusal(status, code)), call -> {});
    assertThat(lock.tryAcquire()).isFalse();
    TestS3.listen(call -> {}, once(() -> S3Clients.refusal(status, code)));
    assertThat(lock.tryAcquire()).isTrue();
    TestS3.listen(once(() -> S3Clients.refusal(status, code)), call -> {});
    assertThat(lock.isHeld()).isTrue();
    lock.release();
  }

  @Test
  void excludesHudisStorageBasedLockAndIsExcludedByIt() throws Exception {
    S3Lock givewayLock = lock(LONG);
    try (StorageBasedLockProvider stockLock = HudiStorageLock.on(s3, table)) {
      assertThat(givewayLock.tryAcquire()).isTrue();
      assertThat(stockLock.tryLock()).isFalse();
      givewayLock.release();

      assertThat(stockLock.tryLock()).isTrue();
      assertThat(givewayLock.tryAcquire()).isFalse();
      stockLock.unlock();

      assertThat(givewayLock.tryAcquire()).isTrue();
      givewayLock.release();
    }
  }

  @Test
  void leaseOfHudisIsTakenOverOnceItsTimeHasPassed() throws IOException {
    put(
        StorageLockFile.toByteArray(
            new StorageLockData(false, System.currentTimeMillis() - 1000, "dead")));
    S3Lock lock = lock(LONG);

    assertThat(lock.tryAcquire()).isTrue();
    lock.release();
  }

  @Test
  void leaseOfVersionOneIsRead() throws IOException {
    put(
        Files.readAllBytes(
            Jvm.ROOT.resolve("hudi-clustering/src/test/formats/v1/table_lock.json")));
    S3Lock lock = lock(LONG);

    assertThat(lock.tryAcquire()).isFalse();
    await().atMost(Duration.ofMinutes(1)).until(lock::tryAcquire);
    lock.release();
  }

  @Test
  void decidedCommitOfVersionOneIsFinished() throws IOException {
    put(Samples.text("table_lock-commit.json").getBytes(StandardCharsets.UTF_8));
    s3.putIf(new Path(file.getParent(), "commit-9c1f"), Optional.empty(), new byte[] {7});
    S3Lock lock = lock(LONG);

    await().atMost(Duration.ofMinutes(1)).until(lock::tryAcquire);

    assertThat(s3.get(new Path(table, ".hoodie/timeline/1_2.commit")).orElseThrow().content())
        .containsExactly(7);
    lock.release();
  }

  @Test
  void eachHoldUsesTheFileSystemAndTheLeaseOfWhoeverTakesIt() throws IOException {
    Configuration hadoop = TestS3.hadoop();
    hadoop.setBoolean("fs.s3a.impl.disable.cache", true);
    hadoop.set("fs.s3a.secret.key", "expired");
    hadoop.setInt("fs.s3a.attempts.maximum", 1);
    TableLock early = TableLock.of(table.toString(), hadoop, LEASE);
    assertThatThrownBy(() -> early.tryLock(LEASE)).isInstanceOf(HoodieIOException.class);

    for (Duration lease : List.of(LONG, LONG.multipliedBy(2))) {
      TableLock lock = TableLock.of(table.toString(), TestS3.hadoop(), lease);
      assertThat(lock.tryLock(LEASE)).isTrue();
      lock.confirm();
      lock.unlock();
      byte[] stored = S3Objects.of(TestS3.fs()).get(file).orElseThrow().content();
      assertThat(Json.parse(stored).path("leaseMs").asLong()).isEqualTo(lease.toMillis());
      FileSystem.closeAll();
    }
  }

  @Test
  void otherContentIsNamed() throws IOException {
    put("locked".getBytes(UTF_8));

    assertThatThrownBy(lock(LONG)::tryAcquire)
        .hasMessageContainingAll(file.toString(), "delete it");
  }

  @ParameterizedTest
  @ValueSource(strings = {"If-None-Match", "If-Match"})
  void storeThatIgnoresAConditionIsRefused(String header) throws IOException {
    Configuration hadoop = TestS3.hadoop();
    String path =
        table.toString().replace("giveway", "giveway-other"); // A bucket that no test has probed.
    TestS3.listen(call -> call.headers().remove(header), call -> {});

    assertThatThrownBy(() -> LockChoice.check(Settings.of(Map.of()), URI.create(path), hadoop))
        .hasMessageContainingAll("ignores", TableOptions.LOCK.key(), "HiveMetastore", "DynamoDB");
    assertThat(Leftovers.files(path, hadoop)).isEmpty();
  }

  private S3Lock lock(Duration lease) {
    return new S3Lock(TableRuntime.of("test"), s3, table, lease);
  }

  private void put(byte[] content) throws IOException {
    assertThat(s3.putIf(file, Optional.empty(), content)).isPresent();
  }

  private StorageLockFile stored() throws IOException {
    return HudiStorageLock.parse(s3.get(file).orElseThrow());
  }

  private static void loseNextReply() {
    TestS3.listen(call -> {}, once(S3Clients::timeout));
  }

  private static Consumer<S3Call> once(Supplier<RuntimeException> failure) {
    AtomicBoolean due = new AtomicBoolean(true);
    return call -> {
      if (call.is("PutObject") && due.getAndSet(false)) {
        throw failure.get();
      }
    };
  }
}
