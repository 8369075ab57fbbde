package io.giveway.spark.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.testing.Leftovers;
import io.giveway.testing.OpenUploads;
import io.giveway.testing.S3Call;
import io.giveway.testing.S3Clients;
import io.giveway.testing.TestS3;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The recoverable writer on a real S3 server. */
@Tag("slow")
class S3WriterTest extends RecoverableWriterContract {
  private final Map<String, Long> sizes = new ConcurrentHashMap<>();
  private final List<List<Long>> completed = new CopyOnWriteArrayList<>();

  @Override
  protected Configuration hadoop() {
    return TestS3.hadoop();
  }

  @Override
  protected String newFolder() throws IOException {
    return TestS3.newFolder();
  }

  @Override
  protected List<?> unlisted() throws IOException {
    return List.copyOf(OpenUploads.in(folder.toString()).values());
  }

  @BeforeEach
  void watchParts() {
    TestS3.listen(this::watch, request -> {});
  }

  /** SeaweedFS takes parts of any size, where S3 refuses a short one unless it is the last. */
  @AfterEach
  void onlyTheLastPartIsShortAndNoLocalPartIsLeft() {
    TestS3.listen(request -> {}, request -> {});
    assertThat(completed)
        .allMatch(parts -> parts.stream().limit(parts.size() - 1).allMatch(size -> size >= PART));
    assertThat(openParts()).isZero();
  }

  @Test
  void partThatFailsInTheBackgroundBarsTheCommit() throws IOException {
    byte[] data = bytes(3);
    FileState state = persisted(file, data);
    RecoverableStream stream = writer.recover(state);
    TestS3.listen(failing("UploadPart", Integer.MAX_VALUE), request -> {});
    stream.write(bytes(PART));
    assertThatThrownBy(stream::persist).hasMessageContainingAll("Part 1 of", "mine 1");
    watchParts();
    assertThatThrownBy(stream::closeForCommit).hasMessageContaining("has failed");
    writer.recoverForCommit(state).commit();
    assertOnlyFile(data);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UploadPart", "CompleteMultipartUpload"})
  void replyThatIsLostCostsNothing(String request) throws IOException {
    TestS3.listen(any -> {}, failing(request, 1));
    byte[] data = bytes(PART + 1);
    writer.recoverForCommit(persisted(file, data)).commit();
    assertOnlyFile(data);
  }

  @Test
  void uploadThatALifecycleRuleAbortedIsNamed() throws IOException {
    FileState state = persisted(file, bytes(PART + 1));
    TestS3.fs()
        .getWriteOperationHelper()
        .abortMultipartCommit(TestS3.fs().pathToKey(file), state.upload().id());
    assertThatThrownBy(() -> writer.recover(state))
        .hasMessageContainingAll("mine 1", "lifecycle rule");
    assertThatThrownBy(() -> writer.recoverForCommit(state).commitAfterRecovery())
        .hasMessageContainingAll("mine 1", "lifecycle rule");
  }

  @Test
  void tailsGoWithTheirStatesAndThePartWithItsStream() throws IOException {
    try (RecoverableStream stream = writer.open(file)) {
      stream.write(1);
      FileState older = stream.persist();
      stream.persist();
      FileState retained = stream.persist();
      writer.release(older);
      assertThat(Leftovers.files(folder.toString(), hadoop())).hasSize(2);
      writer.discardUnknown("mine", List.of(retained));
      assertThat(Leftovers.files(folder.toString(), hadoop()))
          .singleElement()
          .asString()
          .endsWith(retained.upload().findTail().orElseThrow().name());
      assertThat(openParts()).isEqualTo(new File("/proc/self/fd").exists() ? 1 : 0);
    }
  }

  @Test
  void partsGrowSoThatAFileStaysWithinTheirNumber() throws IOException {
    assertThat(IntStream.rangeClosed(1, 10_000).mapToLong(PartSizes.from(PART)::of).sum())
        .isGreaterThan(3L << 40);
    writer = new S3Writer(TestS3.fs(), folder, new PartSizes(PART, 1, 2));
    byte[] data = bytes(3 * PART);
    FileState full = persisted(file, data);
    try (RecoverableStream stream = writer.recover(full)) {
      assertThatThrownBy(() -> stream.write(1))
          .hasMessageContainingAll("mine 1", "limit of 2 parts");
    }
    writer.recoverForCommit(full).commit();
    assertOnlyFile(data);
  }

  @Test
  void tailIsUploadedAgainIfAStrayStreamTakesItsNumber() throws IOException {
    byte[] data = bytes(PART + 3);
    FileState state = persisted(file, data);
    RecoverableStream stray = writer.recover(state);
    AtomicBoolean due = new AtomicBoolean(true);
    TestS3.listen(
        this::watch,
        reply -> {
          if (reply.is("UploadPart") && due.getAndSet(false)) {
            Uncheck.run(
                () -> {
                  stray.write(bytes(PART - 3));
                  stray.close();
                });
          }
        });

    writer.recoverForCommit(state).commit();
    assertThat(completed).hasSize(2);
    assertOnlyFile(data);
  }

  @Test
  void refusedCommitOfAnAbandonedStateLeavesTheLongerOneWhole() throws IOException {
    byte[] data = bytes(2 * PART + 5);
    FileState longer = persisted(file, data);
    // S3 forgets a part that is uploaded again. SeaweedFS would still list it.
    FileState shorter = persisted(new org.apache.hadoop.fs.Path(folder, "mine 2"), bytes(PART + 5));
    FileState abandoned =
        longer.with(
            new FileState.Upload(
                longer.upload().id(), shorter.upload().parts(), longer.upload().tail()));

    assertThatThrownBy(() -> writer.recoverForCommit(abandoned).commit())
        .hasMessageContaining("does not match");
    writer.recoverForCommit(longer).commit();
    writer.discardUnknown("mine", List.of());
    assertOnlyFile(data);
  }

  private void watch(S3Call request) {
    if (request.is("UploadPart")) {
      sizes.put(request.upload() + request.part(), request.size());
    } else if (request.is("CompleteMultipartUpload")) {
      completed.add(
          new TreeSet<>(request.etags().keySet())
              .stream()
                  .map(part -> sizes.getOrDefault(request.upload() + part, (long) PART))
                  .toList());
    }
  }

  private static Consumer<S3Call> failing(String kind, int times) {
    AtomicInteger left = new AtomicInteger(times);
    return request -> {
      if (request.is(kind) && left.getAndDecrement() > 0) {
        throw S3Clients.timeout();
      }
    };
  }

  /** They have no name in any folder, so only Linux shows them. */
  private static long openParts() {
    return Stream.of(Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0]))
        .filter(
            descriptor -> {
              try {
                return Files.readSymbolicLink(descriptor.toPath())
                    .toString()
                    .contains("giveway-part-");
              } catch (IOException closedSince) {
                return false;
              }
            })
        .count();
  }
}
