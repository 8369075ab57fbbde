package io.giveway.table.internal.table;

/**
 * The cause of a refusal that trying again must not overcome: another process writes in this one's
 * place.
 */
public final class TakenOverException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  TakenOverException(String message) {
    super(message);
  }
}
