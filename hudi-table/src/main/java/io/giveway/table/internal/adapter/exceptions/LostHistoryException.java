package io.giveway.table.internal.adapter.exceptions;

import org.apache.hudi.exception.HoodieException;

/** Thrown if a past state of the table is gone: it was cleaned, restored or rolled back. */
public final class LostHistoryException extends HoodieException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  public LostHistoryException(String table, String since, String reason) {
    super(
        "The changes of %s since %s cannot be read: %s. Read the whole table once, and continue from that snapshot. To keep more history, raise hoodie.clean.commits.retained for its writers."
            .formatted(table, since.isEmpty() ? "its beginning" : since, reason));
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
