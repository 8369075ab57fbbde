package io.giveway.utilities.internal.cli;

import io.giveway.clustering.GivewayException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Reads the file of {@code --props} in Hudi's dialect: a backslash is an ordinary character, and
 * {@code include=} reads another file. Hudi's own reader is not used because it silently turns a
 * byte-order mark, a colon or an indented comment into a wrong key.
 */
public final class PropertiesFile {

  private static final Pattern ENTRY =
      Pattern.compile("([\\w.$*/@\\[\\]-]+)(?:\\h*[=:]\\h*|\\h+)(.*)");
  private static final Pattern QUOTED = Pattern.compile("^(?:\"([^\"]*)\"|'([^']*)')$");
  private static final Pattern PADDING = Pattern.compile("^[\\h\\uFEFF]+|[\\h\\x1A]++$");

  private final Configuration hadoop;
  private final Map<String, String> options = new LinkedHashMap<>();
  private final Deque<Path> reading = new ArrayDeque<>();

  private PropertiesFile(Configuration hadoop) {
    this.hadoop = hadoop;
  }

  public static Map<String, String> read(String file, Configuration hadoop) {
    if (file.isBlank()) {
      throw new GivewayException("--props is empty. Name a file, or leave the flag out.");
    }
    PropertiesFile reader = new PropertiesFile(hadoop);
    reader.add(new Path(file));
    return reader.options;
  }

  private void add(Path file) {
    if (reading.contains(file) || reading.size() > 20) {
      throw new GivewayException(
          "%s includes itself. Remove one of the include lines.".formatted(file));
    }
    reading.push(file);
    List<String> lines =
        ConfigFiles.text(file, hadoop, "--props")
            .lines()
            .map(line -> PADDING.matcher(line).replaceAll(""))
            .toList();
    int next = 0;
    while (next < lines.size()) {
      int number = next++;
      StringBuilder line = new StringBuilder(lines.get(number));
      if (line.isEmpty() || line.charAt(0) == '#' || line.charAt(0) == '!') {
        continue;
      }
      while (!line.isEmpty() && line.charAt(line.length() - 1) == '\\' && next < lines.size()) {
        line.deleteCharAt(line.length() - 1).append(lines.get(next++));
      }
      entry(file, number + 1, line.toString());
    }
    reading.pop();
  }

  private void entry(Path file, int number, String line) {
    Matcher entry = ENTRY.matcher(line);
    if (!entry.matches()) {
      throw new GivewayException(
          "Line %d of %s is not of the form key=value. Correct it, or start it with # to make it a comment."
              .formatted(number, file));
    }
    String value = QUOTED.matcher(entry.group(2)).replaceFirst("$1$2");
    if (entry.group(1).equals("include") && !value.isEmpty()) {
      add(file.getParent() == null ? new Path(value) : new Path(file.getParent(), value));
    } else {
      options.put(entry.group(1), value);
    }
  }
}
