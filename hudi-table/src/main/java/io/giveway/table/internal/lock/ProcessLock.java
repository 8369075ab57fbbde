package io.giveway.table.internal.lock;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;

/** Excludes other processes. {@link TableLock} lets only one thread at a time call it. */
interface ProcessLock {
  /**
   * Returns this lock, not held, with another client of the store and another lease duration. The
   * result keeps what this object knows of rivals and of its own last hold.
   */
  ProcessLock through(FileSystem fs, Duration lease);

  /** Takes the lock if that needs no waiting. */
  boolean tryAcquire() throws IOException;

  /** Returns whether this process, which took the lock, still has it. */
  boolean isHeld() throws IOException;

  /** Gives up this process's hold, and never another's. */
  void release() throws IOException;

  /** How long to wait between two tries. */
  Duration pollInterval();

  /** Returns the holder, for display. Any thread may call this, and it changes nothing. */
  Optional<LockHold> holder() throws IOException;
}
