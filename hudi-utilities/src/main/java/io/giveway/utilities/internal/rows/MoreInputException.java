package io.giveway.utilities.internal.rows;

/** A round that cannot be written as it is, but may be with the input that follows it. */
public final class MoreInputException extends BadInputException {
  private static final long serialVersionUID = 1L;

  public MoreInputException(String message) {
    super(message);
  }
}
