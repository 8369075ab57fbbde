package io.giveway.table.internal.util;

import io.giveway.parquet.internal.columns.UnsupportedLayoutException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hudi.exception.HoodieException;

/** Reads exceptions by their types, and shields clean-ups from interrupts. */
public final class Failures {
  private Failures() {}

  /** Returns the first exception of the type in the chain of causes. */
  public static <T extends Throwable> Optional<T> find(Throwable failure, Class<T> type) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst();
  }

  /** Returns the reason, if the failure or one of its causes is an unsupported file layout. */
  public static Optional<String> unsupportedLayout(Throwable failure) {
    return find(failure, UnsupportedLayoutException.class).map(UnsupportedLayoutException::reason);
  }

  /** Describes the innermost cause in one line. */
  public static String describe(Throwable failure) {
    List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
    Throwable root = chain.get(chain.size() - 1);
    String text = root instanceof HoodieException ? root.getMessage() : root.toString();
    return String.valueOf(text).lines().findFirst().orElse(root.getClass().getName());
  }

  /** Runs a clean-up to its end, and keeps an interrupt for afterwards. */
  public static <T> T uninterrupted(Supplier<T> cleanUp) {
    if (Thread.currentThread() instanceof org.apache.spark.util.UninterruptibleThread query) {
      return query.runUninterruptibly(cleanUp::get);
    }
    boolean interrupted = Thread.interrupted();
    try {
      return cleanUp.get();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
