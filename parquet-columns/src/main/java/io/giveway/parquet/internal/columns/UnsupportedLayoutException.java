package io.giveway.parquet.internal.columns;

/** A valid Parquet file that this package cannot handle. Parquet's own reader can. */
public final class UnsupportedLayoutException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The reason is a phrase for the log, such as "version 2 pages". */
  public UnsupportedLayoutException(String reason) {
    super(reason);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
