package io.giveway.table.internal.table;

/** Marks a refusal that must not be retried: another process has taken over as this writer. */
public final class TakenOverException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  TakenOverException(String message) {
    super(message);
  }
}
