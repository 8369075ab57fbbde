package io.giveway.utilities.internal.rows;

/** Thrown for a batch that cannot be written yet, but may be once more input is added to it. */
public final class MoreInputException extends BadInputException {
  private static final long serialVersionUID = 1L;

  public MoreInputException(String message) {
    super(message);
  }
}
