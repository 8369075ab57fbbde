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
 * The health of a table's streamer, which stores it in a status file for the {@code status}
 * command. The component names are the JSON field names, and so are API.
 *
 * @param name the table's name, with its database if it has one
 * @param state running, stopped or failed
 * @param lag how many files, messages or commits are waiting
 * @param rows the total over all runs of the streamer, as is {@code rejects}
 * @param lastCommitMs when the streamer last committed, or 0
 * @param seenMs when the streamer wrote this status
 * @param failure why the streamer failed, or an empty string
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

  /** A running streamer rewrites its status file at least this often. */
  public static final Duration HEARTBEAT = Duration.ofMinutes(1);

  private static final String FILE = "health";

  /** Reads the status file. Returns empty if no streamer has run. */
  public static Optional<StreamerHealth> read(HoodieStorage storage, String table) {
    Folder folder = folder(storage, table);
    // The file is overwritten in place, so a read may find it empty.
    return Stream.generate(() -> folder.read(FILE))
        .limit(folder.modified(FILE).isEmpty() ? 0 : 50)
        .filter(json -> json.has("state"))
        .findFirst()
        .map(json -> Json.checked(json, StreamerHealth.class, "The streamer's status file"));
  }

  public void write(HoodieStorage storage, String table) {
    folder(storage, table).write(FILE, Json.versioned(this));
  }

  private static Folder folder(HoodieStorage storage, String table) {
    return new Folder(storage, new StoragePath(table, TableLock.FOLDER + "/writers/streamer"));
  }
}
