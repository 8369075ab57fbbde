package io.giveway.utilities.internal.rows;

/** Input that stops a round. The message names the place and the cure. */
public final class BadInput extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BadInput(String message) {
    super(message);
  }
}
