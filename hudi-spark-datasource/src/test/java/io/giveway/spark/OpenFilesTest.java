package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.Assumes;
import io.giveway.testing.TableTestBase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** On S3, each file that is left open holds one of a few connections. */
@EnabledOnOs(OS.LINUX)
class OpenFilesTest extends TableTestBase {
  @Test
  @Assumes(
      by = "InlineFiles",
      that = "Hudi reads a log block through the storage that its IO factory was built with.")
  void logFilesOfTheMetadataTableAreClosed() throws IOException {
    table.with("hoodie.metadata.enable", "true").loaded().run(table.schedule("a"));
    try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
      assertThat(open.map(file -> Uncheck.get(() -> file.toFile().getCanonicalPath())))
          .noneMatch(file -> file.startsWith(folder.toString()) && file.contains(".log."));
    }
  }
}
