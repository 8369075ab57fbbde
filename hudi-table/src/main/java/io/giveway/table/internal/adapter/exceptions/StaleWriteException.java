package io.giveway.table.internal.adapter.exceptions;

import io.giveway.table.internal.config.TableOptions;
import io.giveway.table.internal.timeline.Plan;
import java.util.Set;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.exception.HoodieException;

/** A write may not commit what it wrote, and has to run again from a fresh view. */
public final class StaleWriteException extends HoodieException {
  private static final long serialVersionUID = 1L;

  public StaleWriteException(String write, Set<HoodieFileGroupId> groups, String change) {
    super(
        "Write %s was not committed, because %s %s. Read the input again, without a cache, and repeat the write."
            .formatted(write, Plan.describe(groups), change));
  }

  private StaleWriteException(String message) {
    super(message);
  }

  public static StaleWriteException takenForDead(String write) {
    return new StaleWriteException(
        "Write %s was not committed, because its heartbeat ran out and other writers may have taken it for dead. Repeat it; if this process stalls for long, or its clock is ahead of the storage's, raise %s."
            .formatted(write, TableOptions.HEARTBEAT.key()));
  }

  public static StaleWriteException ofNarrowColumn(String write, String column) {
    return new StaleWriteException(
        "Write %s was not committed, because another write has given column %s a greater scale. Repeat it."
            .formatted(write, column));
  }

  public static StaleWriteException ofOvertakenType(String write, String column) {
    return new StaleWriteException(
        "Write %s was not committed, because it changes the type of column %s, and a later instant has the old one. Repeat it."
            .formatted(write, column));
  }

  public static StaleWriteException behindFence(String write) {
    return new StaleWriteException(
        "Write %s was not committed, because the table is being overwritten or restored. Repeat it."
            .formatted(write));
  }
}
