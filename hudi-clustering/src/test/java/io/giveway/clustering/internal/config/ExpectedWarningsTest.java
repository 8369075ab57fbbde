package io.giveway.clustering.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.SparkTakeTurnsStrategy;
import io.giveway.table.internal.adapter.ExpectedWarnings;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSInputChecker;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hudi.client.clustering.update.strategy.SparkAllowUpdateStrategy;
import org.apache.hudi.common.util.ClusteringUtils;
import org.apache.hudi.table.action.commit.BaseSparkCommitActionExecutor;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The filter lets all but the expected warnings through. AcceptanceIT has Hudi's own wording. */
class ExpectedWarningsTest {
  @Test
  void constructorIsExpectedOnlyOfGivewaysStrategies() {
    String text = "Clustering update strategy {} is missing the 4-arg constructor";

    assertThat(
            logged(
                BaseSparkCommitActionExecutor.class,
                log -> {
                  log.warn(text, SparkTakeTurnsStrategy.class.getName());
                  log.warn(text, SparkAllowUpdateStrategy.class.getName());
                }))
        .hasLineCount(1)
        .contains("SparkAllowUpdateStrategy");
  }

  @Test
  void otherWarningsOfTheSameClassStay() {
    assertThat(
            logged(
                ClusteringUtils.class,
                log -> {
                  log.warn("Error reading a plan due to it no longer being in the timeline.");
                  log.warn("No content found in requested file");
                }))
        .isEqualToIgnoringNewLines("No content found in requested file");
  }

  @Test
  void emptyChecksumFileIsExpectedOnlyAmongGivewaysOwnFiles(@TempDir Path table) {
    assertThat(
            logged(
                FSInputChecker.class,
                log -> {
                  openWhileItIsWritten(table.resolve(".hoodie/.giveway/prepared/turn"));
                  openWhileItIsWritten(table.resolve("rows.parquet"));
                }))
        .contains("rows.parquet")
        .doesNotContain("prepared/turn");
  }

  private static void openWhileItIsWritten(Path file) {
    org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(file.toUri());
    try (FileSystem disk = FileSystem.newInstanceLocal(new Configuration(false))) {
      OutputStream unfinished = disk.create(path);
      disk.open(path).close();
      unfinished.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String logged(Class<?> source, Consumer<Logger> warn) {
    LoggerContext logging = (LoggerContext) LogManager.getContext(false);
    StringWriter out = new StringWriter();
    Appender appender = WriterAppender.newBuilder().setName("out").setTarget(out).build();
    appender.start();
    LoggerConfig own = new LoggerConfig(source.getName(), Level.WARN, false);
    own.addAppender(appender, null, null);
    logging.getConfiguration().addLogger(source.getName(), own);
    logging.updateLoggers();
    try {
      ExpectedWarnings.silence();
      warn.accept(logging.getLogger(source.getName()));
      return out.toString();
    } finally {
      logging.getConfiguration().removeLogger(source.getName());
      logging.updateLoggers();
    }
  }
}
