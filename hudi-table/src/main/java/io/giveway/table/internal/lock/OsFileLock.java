package io.giveway.table.internal.lock;

import com.fasterxml.jackson.databind.JsonNode;
import io.giveway.table.internal.util.Json;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.jspecify.annotations.Nullable;

/**
 * A lock of the operating system on a file, which ends with the process that holds it.
 *
 * <p>The lock also ends when other code in that process closes the file, as a backup would. So the
 * holder names itself in a holder file ({@code note}). A rival that gets the OS lock backs off
 * while the named process is running. A rival that cannot tell, in another container or on another
 * host, replaces the holder file, and the old holder then finds that it has lost the lock.
 */
final class OsFileLock implements ProcessLock {

  private final Path file;

  private final Path note;

  /** The content of the holder file, while this process believes that it holds the lock. */
  private @Nullable JsonNode noted;

  private @Nullable FileChannel channel;
  private @Nullable Object identity;

  OsFileLock(Path file) {
    this.file = file;
    this.note = file.resolveSibling("lock-holder");
  }

  @Override
  public ProcessLock through(FileSystem fs, Duration lease) {
    return this;
  }

  @Override
  public boolean tryAcquire() throws IOException {
    if (channel == null) {
      // Not mkdirs: with an empty .hoodie, Hudi would treat a deleted table as a broken one.
      file.toFile().getParentFile().mkdir();
      channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      identity = identity();
    }
    try {
      if (channel.tryLock() == null) {
        return false;
      }
    } catch (OverlappingFileLockException heldThroughAnotherClassLoader) {
      // The channel stays open: closing it would free that holder's lock too.
      return false;
    }
    boolean taken = false;
    try {
      taken = isSameFile() && leaveNote();
      return taken;
    } finally {
      if (!taken) {
        release();
      }
    }
  }

  @Override
  public boolean isHeld() throws IOException {
    if (noted != null && !noted.equals(readNote())) { // guard: lock-note
      return false;
    }
    return isSameFile();
  }

  @Override
  public void release() throws IOException {
    try (FileChannel unused = channel) {
      if (noted != null && noted.equals(readNote())) {
        Files.deleteIfExists(note);
      }
    } finally {
      channel = null;
      noted = null;
    }
  }

  @Override
  public Optional<LockHold> holder() throws IOException {
    return LockHold.of(readNote()).filter(hold -> !hold.hasEnded());
  }

  @Override
  public Duration pollInterval() {
    return Duration.ofMillis(10);
  }

  /** Writes the holder file. Returns false if the last holder lost only its OS lock, and runs. */
  private boolean leaveNote() throws IOException {
    if (LockHold.of(readNote())
        .filter(LockHold::isOfRunningRival)
        .isPresent()) { // guard: lock-freed
      return false;
    }
    byte[] content =
        Json.bytes(
            Json.versioned(LockHold.ofThisProcess()).put("hold", UUID.randomUUID().toString()));
    Files.deleteIfExists(note); // Another user may own it.
    noted = Json.parse(content);
    Files.write(note, content);
    return true;
  }

  private JsonNode readNote() throws IOException {
    try {
      return Json.parse(Files.readAllBytes(note));
    } catch (NoSuchFileException free) {
      return Json.object();
    }
  }

  /** Returns whether the locked file still exists. An overwrite of the whole table deletes it. */
  private boolean isSameFile() throws IOException {
    return identity != null && identity.equals(identity());
  }

  private @Nullable Object identity() throws IOException {
    try {
      return Objects.requireNonNullElse(
          Files.readAttributes(file, BasicFileAttributes.class).fileKey(), file);
    } catch (NoSuchFileException deleted) {
      return null;
    }
  }
}
