package io.giveway.spark.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.giveway.testing.Leftovers;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store's writer promises. */
public abstract class RecoverableWriterContract {
  protected static final int PART = 5 << 20;

  protected Path folder;
  protected Path file;
  protected RecoverableWriter writer;
  private final Random random = new Random(3);

  protected abstract Configuration hadoop();

  protected abstract String newFolder() throws IOException;

  /** What the store holds beside its files. */
  protected List<?> unlisted() throws IOException {
    return List.of();
  }

  @BeforeEach
  final void makeWriter() throws IOException {
    folder = new Path(newFolder());
    file = new Path(folder, "day=1%3A2/mine 1");
    writer = RecoverableWriter.of(folder, hadoop());
  }

  @Test
  void closeWithNoDataPublishesNothingAndItsCommitAnEmptyFile() throws IOException {
    writer.open(new Path(folder, "mine 0")).close();
    writer.discardUnknown("mine", List.of());
    writer.open(file).closeForCommit().commit();
    assertOnlyFile();
  }

  @Test
  void nothingIsVisibleBeforeTheCommit() throws IOException {
    byte[] first = bytes(PART + 10);
    byte[] second = bytes(20);
    RecoverableStream stream = writer.open(file);
    stream.write(first);
    stream.persist();
    stream.write(second);
    Committer committer = stream.closeForCommit();
    assertThat(Leftovers.files(folder.toString(), hadoop())).allMatch(name -> name.startsWith("."));
    committer.commit();
    assertOnlyFile(first, second);
    assertThatThrownBy(committer::commit).hasMessageContainingAll("mine 1", "commitAfterRecovery");
    assertThatThrownBy(() -> writer.open(file)).hasMessageContaining("never replaced");
  }

  @Test
  void commitAfterPersistHasExactlyThePersistedBytesBesideAStreamThatWritesOn() throws IOException {
    byte[] kept = bytes(100);
    RecoverableStream stray = writer.open(file);
    stray.write(kept);
    FileState state = stray.persist();
    writer.recoverForCommit(state).commit();
    catchThrowable(
        () -> {
          try (stray) {
            stray.write(bytes(PART));
          }
        });
    assertOnlyFile(kept);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void recoveryFromAnyStateAlsoTwiceDiscardsWhatCameLater(int from) throws IOException {
    List<byte[]> chunks = List.of(bytes(0), bytes(7), bytes(PART - 7), bytes(9), bytes(PART));
    List<FileState> states = new ArrayList<>();
    try (RecoverableStream stream = writer.open(file)) {
      for (byte[] chunk : chunks) {
        stream.write(chunk);
        states.add(FileState.fromBytes(stream.persist().toBytes()));
      }
    }
    try (RecoverableStream first = writer.recover(states.get(from))) {
      first.write(bytes(PART));
      first.persist();
    }
    RecoverableStream second = writer.recover(SerializationUtils.clone(states.get(from)));
    assertThat(second.position()).isEqualTo(states.get(from).length());
    byte[] more = bytes(PART + 1);
    second.write(more);
    second.closeForCommit().commit();
    assertOnlyFile(
        Stream.concat(chunks.stream().limit(from + 1), Stream.of(more)).toArray(byte[][]::new));
  }

  @Test
  void shortTailSurvivesACommitStraightAfterRecoveryAndTheCommitCanBeRepeated() throws IOException {
    byte[] data = bytes(PART + 3);
    FileState closed = writer.recover(persisted(file, data)).closeForCommit().state();
    writer.recoverForCommit(closed).commitAfterRecovery();
    writer.recoverForCommit(closed).commitAfterRecovery();
    assertOnlyFile(data);
  }

  @Test
  void writeAfterCloseAndResumeAfterCommitAreRefused() throws IOException {
    RecoverableStream stream = writer.open(file);
    stream.write(1);
    Committer committer = stream.closeForCommit();
    assertThatThrownBy(() -> stream.write(2)).hasMessageContainingAll("mine 1", "is closed");
    committer.commit();
    assertThatThrownBy(() -> writer.recover(committer.state()))
        .hasMessageContainingAll("mine 1", "already committed");
    assertOnlyFile(new byte[] {1});
  }

  @Test
  void stateThatDoesNotMatchTheDataIsRefused() throws IOException {
    FileState empty = persisted(file, bytes(0));
    List<FileState> branches = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      try (RecoverableStream stream = writer.recover(empty)) {
        stream.write(bytes(PART + 5));
        branches.add(stream.persist());
      }
    }
    assertThatThrownBy(() -> writer.recoverForCommit(branches.get(0)).commit())
        .hasMessageContainingAll("mine 1", "does not match");
    writer.recoverForCommit(branches.get(1)).commit();
    assertThatThrownBy(() -> writer.recoverForCommit(branches.get(0)).commitAfterRecovery())
        .hasMessageContaining("does not match");
  }

  @Test
  void onlyOurOwnUnknownFilesAreDiscarded() throws IOException {
    byte[] data = bytes(5);
    FileState retained = persisted(file, data);
    FileState unknown = persisted(new Path(folder, "mine 2"), data);
    FileState foreign = persisted(new Path(folder, "theirs"), data);
    writer.discardUnknown("mine", List.of(retained));
    assertThatThrownBy(() -> writer.recover(unknown))
        .isInstanceOf(FileNotFoundException.class)
        .hasMessageContaining("mine 2");
    writer.recover(foreign).close();
    writer.discardUnknown("theirs", List.of());
    writer.recoverForCommit(retained).commit();
    assertOnlyFile(data);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void seededWritesPersistsAndCrashesGiveTheBytesOfAnArray(long seed) throws IOException {
    Random dice = new Random(seed);
    ByteArrayOutputStream model = new ByteArrayOutputStream();
    RecoverableStream stream = writer.open(file);
    FileState state = stream.persist();
    for (int step = 0; step < 16; step++) {
      int kind = dice.nextInt(5);
      if (kind < 3) {
        byte[] data =
            bytes(
                kind == 0
                    ? dice.nextInt(50)
                    : Math.max(0, PART - model.size() % PART + dice.nextInt(3) - 1));
        stream.write(data);
        model.write(data);
      } else if (kind == 3) {
        FileState older = state;
        state = stream.persist();
        writer.release(older);
      } else {
        stream.close();
        stream = writer.recover(state);
        byte[] all = model.toByteArray();
        model.reset();
        model.write(all, 0, (int) state.length());
      }
    }
    stream.closeForCommit().commit();
    assertOnlyFile(model.toByteArray());
  }

  protected final FileState persisted(Path path, byte[] data) throws IOException {
    try (RecoverableStream stream = writer.open(path)) {
      stream.write(data);
      return stream.persist();
    }
  }

  protected final byte[] bytes(int count) {
    byte[] data = new byte[count];
    random.nextBytes(data);
    return data;
  }

  /** The file has these bytes, and nothing else is left. */
  protected final void assertOnlyFile(byte[]... chunks) throws IOException {
    try (InputStream in = file.getFileSystem(hadoop()).open(file)) {
      for (byte[] chunk : chunks) {
        assertThat(Arrays.mismatch(in.readNBytes(chunk.length), chunk)).isEqualTo(-1);
      }
      assertThat(in.read()).isEqualTo(-1);
    }
    assertThat(Leftovers.files(folder.toString(), hadoop())).containsExactly("day=1%3A2/mine 1");
    assertThat(unlisted()).isEmpty();
  }
}
