package io.giveway.spark.internal.ingest;

import io.giveway.table.internal.lock.TableLock;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hudi.storage.HoodieStorage;
import org.apache.hudi.storage.StoragePath;

/**
 * How the streamer of a table fares. It notes that in the table, for {@code status}. The
 * components' names are those of its JSON, and so are API.
 *
 * @param name the table's, with its database if it has one
 * @param state running, stopped or failed
 * @param lag the files, messages or commits that wait
 * @param rows those written by all its runs, like {@code rejects}
 * @param lastCommitMs when it last committed, or 0
 * @param seenMs when it wrote this note
 * @param failure why it has failed, or empty text
 */
public record StreamerHealth(
    String name,
    String state,
    long lag,
    long rows,
    long rejects,
    long lastCommitMs,
    long seenMs,
    String failure) {
  public static final String RUNNING = "running";
  public static final String STOPPED = "stopped";
  public static final String FAILED = "failed";

  /** A streamer that runs writes its note at least so often. */
  public static final Duration HEARTBEAT = Duration.ofMinutes(1);

  private static final String NOTE = "health";

  /** Empty if no streamer has run. */
  public static Optional<StreamerHealth> read(HoodieStorage storage, String table) {
    Folder folder = folder(storage, table);
    // The note is written in place, so a read may meet it empty.
    return Stream.generate(() -> folder.read(NOTE))
        .limit(folder.modified(NOTE).isEmpty() ? 0 : 50)
        .filter(note -> note.has("state"))
        .findFirst()
        .map(note -> Json.checked(note, StreamerHealth.class, "The streamer's note of its health"));
  }

  public void write(HoodieStorage storage, String table) {
    folder(storage, table).write(NOTE, Json.versioned(this));
  }

  private static Folder folder(HoodieStorage storage, String table) {
    return new Folder(storage, new StoragePath(table, TableLock.FOLDER + "/writers/streamer"));
  }
}
