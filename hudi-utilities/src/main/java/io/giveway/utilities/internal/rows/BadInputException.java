package io.giveway.utilities.internal.rows;

/** Input that stops a batch. The message says where it is and what to do. */
public class BadInputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BadInputException(String message) {
    super(message);
  }
}
