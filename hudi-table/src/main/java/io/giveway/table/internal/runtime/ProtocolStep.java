package io.giveway.table.internal.runtime;

import java.time.Duration;
import org.apache.hudi.exception.HoodieException;

/**
 * The named steps of the protocol. Tests stop, fail or kill a process at them; in production
 * nothing observes them.
 */
public enum ProtocolStep {
  /** A write is about to look at its input. */
  WRITE_BEGINS,
  /** A write has planned its scan and built its client. It has no instant yet. */
  WRITE_READY,
  /** A write has its instant and its view of the table. */
  WRITE_STARTED,
  /** A write knows which file groups it updates. Reached only if its view holds a plan. */
  WRITE_LOOKED_UP,
  /** A splice has written the rows of a file, and not yet its footer. */
  FILE_SPLICED,
  /** A write has read a plan's state and chosen the kind of reject marker. */
  WRITE_MARKING,
  /** A write holds the lock and has passed its check. */
  WRITE_CHECKED,
  /** A write or a plan has its log files in the metadata table, whose commit is still pending. */
  METADATA_WRITTEN,
  /** The holder of a lease is about to create the file of a commit. */
  COMMIT_FENCING,
  /** A write has committed. */
  WRITE_COMMITTED,
  /** A drop waits for a running plan to remove itself. */
  WRITE_EVICTING,
  /** An overwrite, a truncation or a restore waits for a write that began before it. */
  WIPE_WAITING,
  /** A write that began after an overwrite, a truncation or a restore waits for it to end. */
  WRITE_FENCED,
  /** A write waits for the turn of a clustering job to end. */
  WRITE_PAUSED,
  /** A group is sorted into files that no manifest lists yet. */
  GROUP_SORTED,
  /** A group's sorted files are in its manifest. */
  GROUP_PREPARED,
  /** A group's files have a next version with the latest changes, which no manifest lists yet. */
  GROUP_CAUGHT_UP,
  /** A job has asked for a turn, and waits for pending writes. */
  TURN_WAITING,
  /** A job has its turn, and has read the last changes of its groups. */
  TURN_TAKEN,
  /** A round is planned, and not yet on the timeline. */
  PLAN_DRAFTED,
  /** A plan is requested. */
  PLAN_SCHEDULED,
  /** A plan has an owner and is inflight. */
  PLAN_CLAIMED,
  /** A plan's new files are written. */
  PLAN_REWRITTEN,
  /** A plan waits for a pending write, outside the lock. */
  PLAN_WAITING,
  /** A plan holds the lock and has passed its gate. */
  PLAN_PASSED,
  /** A plan's commit is in the metadata table, and not yet on the timeline. */
  PLAN_INDEXED,
  /** A plan has committed. */
  PLAN_COMMITTED,
  /** A rollback is requested. */
  ROLLBACK_SCHEDULED,
  /** A plan's files are deleted, and its rollback is still pending. */
  ROLLBACK_SWEPT,
  /** A plan is off the timeline, and its reject markers are still there. */
  ROLLBACK_DONE,
  /** An exactly-once batch has its files, and its commit info is not yet saved. */
  BATCH_WRITTEN,
  /** The batch's commit info is saved, and Spark has not completed the checkpoint. */
  BATCH_STAGED,
  /** Spark has completed the checkpoint, and the batch is about to be published. */
  BATCH_CHECKPOINTED,
  /** The batch is published, and its files in the checkpoint are still there. */
  BATCH_PUBLISHED,
  /** A query has found what an earlier run staged. */
  RESTORING,
  /** A partition's event is stored, and its policies are about to run. */
  PARTITION_DUE,
  /** A batch's rows are in rolling files, and not yet in any completed state. */
  FILES_WRITTEN,
  /** A rolled file is about to be published. */
  FILE_PUBLISHING,
  /** A rolled file is published, and still in the state. */
  FILE_PUBLISHED;

  public void reach(String instant) {
    Observer.get().reached(this, instant);
  }

  /** Reaches this step, and waits for the next iteration of a polling loop. */
  public void pause(String instant) {
    pause(instant, Duration.ofMillis(200));
  }

  public void pause(String instant, Duration pause) {
    try {
      Observer.get().paused(this, instant, pause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new HoodieException("Interrupted at step " + this + " of " + instant, e);
    }
  }
}
