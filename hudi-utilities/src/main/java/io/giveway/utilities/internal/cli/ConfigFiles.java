package io.giveway.utilities.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.giveway.clustering.GivewayException;
import io.giveway.utilities.internal.config.Encodings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Reads the small text files that options name. */
public final class ConfigFiles {
  private static final int MAX_BYTES = 1 << 20;

  private ConfigFiles() {}

  /** Reads a file as text. {@code option} is the flag or property that names it, for errors. */
  public static String text(Path file, Configuration hadoop, String option) {
    byte[] bytes;
    try (InputStream in = file.getFileSystem(hadoop).open(file)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw new GivewayException(
          "Cannot read %s: %s. Correct %s.".formatted(file, e.getMessage(), option));
    }
    if (bytes.length > MAX_BYTES) {
      throw new GivewayException(
          "%s is over 1 MiB, which is too large for %s. Is it the right file?"
              .formatted(file, option));
    }
    try {
      return IOUtils.toString(Encodings.open(new ByteArrayInputStream(bytes), UTF_8));
    } catch (IOException e) {
      throw new GivewayException(
          "%s, which %s names, is not UTF-8. Save it as UTF-8.".formatted(file, option));
    }
  }
}
