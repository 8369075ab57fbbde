package io.giveway.utilities.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.giveway.clustering.GivewayException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The file of {@code --props}, as people save it. */
class PropertiesFileTest {
  private static final String CLEAN = "# sorting\nsort.columns=größe,id\npattern=2026-\\d+=x\n";
  private static final Map<String, String> OPTIONS =
      Map.of("sort.columns", "größe,id", "pattern", "2026-\\d+=x");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM"})
  void encodings(String charset) throws IOException {
    assertThat(read(CLEAN.getBytes(Charset.forName(charset)))).isEqualTo(OPTIONS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "windows-1252"})
  void otherEncodingsWithoutAMarkAreRefused(String charset) {
    assertThatThrownBy(() -> read(CLEAN.getBytes(Charset.forName(charset))))
        .isInstanceOf(GivewayException.class)
        .hasMessageContaining("UTF-8");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFsort.columns=größe,id\r\npattern=2026-\\d+=x",
        "  # comment\r \t\rsort.columns : größe,id  \r! another\rpattern\t2026-\\d+=x\r",
        "sort.columns = größe,\\\n    id\npattern=old\npattern=2026-\\d+=x\n",
        "sort.columns=\"größe,id\"\npattern='2026-\\d+=x'\n",
        "pattern=old\ninclude=base.properties\n"
      })
  void layouts(String text) throws IOException {
    Files.writeString(folder.resolve("base.properties"), CLEAN);

    assertThat(read(text.getBytes(UTF_8))).isEqualTo(OPTIONS);
  }

  @ParameterizedTest
  @CsvSource({
    "'a=1\ns3cret', Line 2 of",
    "include=job.properties, includes itself",
    "include=none.properties, none.properties"
  })
  void errorsNameTheFileAndNeverShowItsText(String text, String message) {
    assertThatThrownBy(() -> read(text.getBytes(UTF_8)))
        .isInstanceOf(GivewayException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void hugeFileIsRefused() {
    assertThatThrownBy(() -> read(new byte[2 << 20])).hasMessageContaining("over 1 MiB");
  }

  private Map<String, String> read(byte[] bytes) throws IOException {
    return PropertiesFile.read(
        Files.write(folder.resolve("job.properties"), bytes).toString(), new Configuration());
  }
}
