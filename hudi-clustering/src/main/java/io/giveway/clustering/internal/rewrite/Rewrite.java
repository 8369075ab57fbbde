package io.giveway.clustering.internal.rewrite;

import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.table.internal.timeline.Timeline;
import java.util.Optional;

/** Turns a plan's files into new ones. It commits nothing. */
public interface Rewrite extends AutoCloseable {
  /** Writes the new files, and returns when all are complete. */
  RewrittenFiles write();

  /** Returns a reason not to commit the files on that timeline, beyond what the gate checks. */
  default Optional<PlanOutcome> objection(Timeline now) {
    return Optional.empty();
  }

  /** Makes a running {@link #write} throw soon. Any thread may call it. */
  void cancel();

  /** Waits for the tasks of a failed {@link #write}. Returns false if some may still be running. */
  boolean stop();

  @Override
  void close();
}
