package io.giveway.clustering.internal.shim;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.filter.AbstractFilter;

/**
 * Hudi warns that its timeline server is off whenever it builds such a configuration, also inside
 * its own jobs. Giveway turns the server off on purpose, so there is nothing for a user to do about
 * it.
 */
public final class ServerWarning extends AbstractFilter {
  private static final String LOGGER = HoodieWriteConfig.class.getName();
  private static final String TEXT = "Embedded timeline server is disabled";
  private static final Set<LoggerConfig> FILTERED = Collections.newSetFromMap(new WeakHashMap<>());

  private ServerWarning() {}

  /** Keeps that one warning out of the log from now on, if Spark logs through Log4j. */
  public static synchronized void silence() {
    if (LogManager.getContext(false) instanceof LoggerContext logging) {
      LoggerConfig hudi = logging.getConfiguration().getLoggerConfig(LOGGER);
      if (FILTERED.add(hudi)) {
        hudi.addFilter(new ServerWarning());
      }
    }
  }

  @Override
  public Result filter(LogEvent event) {
    return LOGGER.equals(event.getLoggerName())
            && event.getMessage().getFormattedMessage().startsWith(TEXT)
        ? Result.DENY
        : Result.NEUTRAL;
  }
}
