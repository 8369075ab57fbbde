package io.giveway.utilities;

import io.giveway.testing.Jvm;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;

/** The blocks of code in docs/mirror.md. */
final class Walkthrough {
  private Walkthrough() {}

  /** Each with its language. */
  static List<Map.Entry<String, String>> blocks() {
    return Pattern.compile("(?s)```(\\w*)\\n(.*?)```")
        .matcher(Uncheck.get(() -> Files.readString(Jvm.ROOT.resolve("docs/mirror.md"))))
        .results()
        .map(block -> Map.entry(block.group(1), block.group(2)))
        .toList();
  }

  static String block(String beginning) {
    return blocks().stream()
        .map(Map.Entry::getValue)
        .filter(text -> text.startsWith(beginning))
        .findFirst()
        .orElseThrow();
  }
}
