package io.giveway.clustering.internal.columns;

import io.giveway.clustering.internal.util.Failures;
import java.util.Optional;

/** A valid Parquet file that this package cannot handle. Parquet's own reader can. */
public final class UnsupportedLayoutException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The reason is a phrase for the log, such as "version 2 pages". */
  public UnsupportedLayoutException(String reason) {
    super(reason);
  }

  /** The reason, if an unsupported layout is the failure or one of its causes. */
  public static Optional<String> reasonIn(Throwable failure) {
    return Failures.find(failure, UnsupportedLayoutException.class)
        .map(UnsupportedLayoutException::reason);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
