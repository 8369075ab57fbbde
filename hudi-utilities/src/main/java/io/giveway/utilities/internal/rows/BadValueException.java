package io.giveway.utilities.internal.rows;

/** Says why a value does not fit its column. It is thrown often, so it has no stack trace. */
final class BadValueException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BadValueException(String reason) {
    super(reason, null, false, false);
  }
}
