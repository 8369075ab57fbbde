package io.giveway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file of the project that is generated from the code. */
public final class Golden {
  private Golden() {}

  public static void assertMatches(String file, String content) throws IOException {
    Path path = Jvm.ROOT.resolve(file);
    if (System.getProperty("update") != null) {
      Files.writeString(path, content);
    }
    assertThat(Files.readString(path))
        .as("%s; if the change is meant, run the test with -Dupdate", file)
        .isEqualTo(content);
  }
}
