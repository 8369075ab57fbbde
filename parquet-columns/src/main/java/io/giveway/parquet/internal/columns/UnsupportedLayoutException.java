package io.giveway.parquet.internal.columns;

/** Thrown for a valid Parquet file that this module cannot handle, but Parquet's reader can. */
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
