package io.giveway.spark.internal.shim;

import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Marker;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.Configuration;
import org.apache.logging.log4j.core.filter.AbstractFilter;

/**
 * Hudi warns that its timeline server is off whenever it builds such a configuration. The sink
 * turns the server off on purpose, and there is nothing for a user to do about it.
 */
final class ServerWarning extends AbstractFilter {
  private static final String TEXT = "Embedded timeline server is disabled";

  private final Thread thread = Thread.currentThread();

  private ServerWarning() {}

  /** Runs the work with that one warning left out of the log. */
  static <T> T without(Supplier<T> work) {
    if (!(LogManager.getContext(false) instanceof LoggerContext logging)) {
      return work.get();
    }
    Configuration configuration = logging.getConfiguration();
    ServerWarning filter = new ServerWarning();
    configuration.addFilter(filter);
    try {
      return work.get();
    } finally {
      configuration.removeFilter(filter);
    }
  }

  @Override
  public Result filter(
      Logger logger, Level level, Marker marker, String message, Object... arguments) {
    return Thread.currentThread().equals(thread) && StringUtils.startsWith(message, TEXT)
        ? Result.DENY
        : Result.NEUTRAL;
  }
}
