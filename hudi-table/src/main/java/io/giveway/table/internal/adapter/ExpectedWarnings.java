package io.giveway.table.internal.adapter;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FSInputChecker;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.config.HoodiePayloadConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.action.commit.BaseSparkCommitActionExecutor;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Filter;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.filter.AbstractFilter;
import org.apache.logging.log4j.core.filter.CompositeFilter;

/** A log filter that drops warnings about what Giveway does on purpose. They need no action. */
public final class ExpectedWarnings extends AbstractFilter {
  private record Warning(Class<?> source, Predicate<String> matches) {}

  private static final List<Warning> EXPECTED =
      List.of(
          // Hudi logs this whenever it builds such a configuration, also inside its own jobs.
          new Warning(
              HoodieWriteConfig.class,
              text -> text.startsWith("Embedded timeline server is disabled")),
          // Hudi logs this for every configuration of a table without an ordering field.
          new Warning(
              HoodiePayloadConfig.class,
              text -> text.startsWith("'hoodie.payload.ordering.field' wasn't set")),
          // A plan gave way during a write. Every task would log this, with a stack trace.
          new Warning(
              ClusteringUtils.class, text -> text.contains("no longer being in the timeline")),
          // Hudi 1.2.1 warns that an overwrite could miss a plan. Giveway checks for that itself.
          new Warning(
              BaseSparkCommitActionExecutor.class, ExpectedWarnings::isAboutGivewayStrategy),
          // On local disk a heartbeat or a turn may be read just as its owner rewrites it.
          new Warning(
              FSInputChecker.class,
              text ->
                  text.startsWith("Problem opening checksum file")
                      && text.contains("/.hoodie/.giveway/")));

  private ExpectedWarnings() {}

  /** Installs the filter in this JVM, if Spark logs through Log4j. */
  public static synchronized void silence() {
    if (LogManager.getContext(false) instanceof LoggerContext logging) {
      for (Warning warning : EXPECTED) {
        LoggerConfig hudi = logging.getConfiguration().getLoggerConfig(warning.source().getName());
        Filter present = hudi.getFilter();
        Filter[] all =
            present instanceof CompositeFilter several
                ? several.getFiltersArray()
                : new Filter[] {present};
        if (Stream.of(all).noneMatch(ExpectedWarnings.class::isInstance)) {
          hudi.addFilter(new ExpectedWarnings());
        }
      }
    }
  }

  @Override
  public Result filter(LogEvent event) {
    for (Warning warning : EXPECTED) {
      if (warning.source().getName().equals(event.getLoggerName())
          && warning.matches().test(event.getMessage().getFormattedMessage())) {
        return Result.DENY;
      }
    }
    return Result.NEUTRAL;
  }

  private static boolean isAboutGivewayStrategy(String text) {
    String name =
        StringUtils.substringBetween(
            text, "Clustering update strategy ", " is missing the 4-arg constructor");
    return name != null
        && NamedClasses.find(name).filter(UpdateStrategyBase.class::isAssignableFrom).isPresent();
  }
}
