package io.giveway.clustering.internal.plan;

import io.giveway.clustering.internal.table.Timeline;

/** The data work of one plan. One thread calls {@link #write}, then at most one of the endings. */
public interface Rewrite extends AutoCloseable {
  /** Writes the new files, and returns when all are complete. */
  void write();

  /** Makes a running {@link #write} throw soon. Any thread may call it; it never cuts a commit. */
  void cancel();

  /** After {@link #write} has thrown: waits for its tasks. False if some may still be running. */
  boolean stop();

  /** Completes the instant. The caller holds the lock, and the plan has passed its gate. */
  void commit(Timeline now);

  @Override
  void close();
}
