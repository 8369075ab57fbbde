package io.giveway.utilities.internal.rows;

import java.time.LocalDateTime;

/** The dates and times that represent a database's {@code infinity} and {@code -infinity}. */
public final class Infinity {
  public static final LocalDateTime LAST = LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_000);
  public static final LocalDateTime FIRST = LocalDateTime.of(1, 1, 1, 0, 0);

  private Infinity() {}

  public static LocalDateTime of(boolean positive) {
    return positive ? LAST : FIRST;
  }
}
