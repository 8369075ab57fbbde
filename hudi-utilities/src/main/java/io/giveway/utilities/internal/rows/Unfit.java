package io.giveway.utilities.internal.rows;

/** Why one value cannot go into its column. It is common, and so has no stack trace. */
final class Unfit extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Unfit(String reason) {
    super(reason, null, false, false);
  }
}
