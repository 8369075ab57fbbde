package io.giveway.table.internal.adapter.exceptions;

import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.timeline.Plan;
import java.util.Set;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.exception.HoodieException;

/** Thrown if a write must not commit, and has to run again on a fresh view of the table. */
public final class StaleWriteException extends HoodieException {
  private static final long serialVersionUID = 1L;

  public StaleWriteException(String write, Set<HoodieFileGroupId> groups, String change) {
    this(
        write,
        "%s %s. Read the input again, without a cache, and repeat the write."
            .formatted(Plan.describe(groups), change));
  }

  private StaleWriteException(String write, String reason) {
    super("Write " + write + " was not committed, because " + reason);
  }

  public static StaleWriteException presumedDead(String write) {
    return new StaleWriteException(
        write,
        "its heartbeat expired and other writers may have treated it as failed. Repeat the write. If this process has long pauses, or its clock is ahead of the storage's clock, raise %s."
            .formatted(TableOptions.HEARTBEAT.key()));
  }

  public static StaleWriteException ofNarrowColumn(String write, String column) {
    return new StaleWriteException(
        write, "another write increased the scale of column " + column + ". Repeat the write.");
  }

  public static StaleWriteException ofOvertakenType(String write, String column) {
    return new StaleWriteException(
        write,
        "it changes the type of column %s, and a later instant uses the old type. Repeat the write."
            .formatted(column));
  }

  public static StaleWriteException behindFence(String write) {
    return new StaleWriteException(
        write, "the table is being overwritten or restored. Repeat the write.");
  }
}
