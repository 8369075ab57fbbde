package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.Jvm;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README and the manual, as a newcomer follows them. */
@Tag("slow")
class ManualIT {
  private static final String BUILD = "mvn -DskipTests package";

  @TempDir private Path folder;

  /**
   * The Maven commands are what is running this test, and {@code BundleIT} runs the demo. The
   * example runs again at the end, on the enabled table.
   */
  @Test
  void commandsOfTheReadmeAndOfGettingStartedWork() {
    List<String> tour = commands("docs/getting-started.md");
    assertThat(commands("README.md"))
        .isSubsetOf(Stream.concat(tour.stream(), Stream.of(demoCommand(), "mvn verify")).toList());
    assertThat(tour.get(0)).isEqualTo(BUILD);
    assertThat(tour.get(1))
        .endsWith(Line.SPARK_3.hudi().replaceFirst(".*/org/apache/hudi/", "/org/apache/hudi/"));
    Path spark = Line.SPARK_3.home(folder);
    String script =
        "set -e; cd \"$PROJECT\"\n"
            + (String.join("\n", tour.subList(2, tour.size())) + "\n" + tour.get(2))
                .replace("/tmp/shop", folder.resolve("shop").toString());

    try (Jvm shell =
        new Jvm(
            folder,
            Map.of(
                "PROJECT",
                Jvm.ROOT.toString(),
                "HUDI_BUNDLE",
                Line.SPARK_3.hudi(),
                "PATH",
                spark.resolve("bin") + ":" + System.getenv("PATH"),
                "SPARK_HOME",
                spark.toString(),
                // A user's own jar must not take the place of Hudi's.
                "GIVEWAY_SUBMIT_OPTS",
                "--jars " + Bundle.appJar(folder) + " --name tour",
                "PYSPARK_PYTHON",
                spark.resolve("../../../../bin/python").normalize().toString(),
                "SPARK_SUBMIT_OPTS",
                Jvm.SHORT_LIVED
                    + " -Dspark.ui.enabled=false -Dspark.sql.warehouse.dir="
                    + folder.resolve("warehouse")),
            List.of("bash", "-c", script))) {
      assertThat(shell.expectExit(0))
          .containsSubsequence(
              blocks("docs/getting-started.md", "").get(0), "committed", "enabled ");
    }
  }

  @Test
  void readmeQuotesTheExample() {
    assertThat(read(Jvm.ROOT.resolve("examples/stream.py")))
        .containsSubsequence(
            blocks("README.md", "python")
                .get(0)
                .lines()
                .filter(line -> !line.equals("..."))
                .toArray(String[]::new));
  }

  @Test
  void linksResolveAndTheReadmeListsEachPage() {
    List<File> pages =
        new ArrayList<>(
            FileUtils.listFiles(Jvm.ROOT.resolve("docs").toFile(), new String[] {"md"}, false));
    pages.forEach(
        page ->
            assertThat(read(Jvm.ROOT.resolve("README.md")))
                .contains("(docs/" + page.getName() + ")"));
    pages.addAll(FileUtils.listFiles(Jvm.ROOT.toFile(), new String[] {"md"}, false));
    List<String> broken = new ArrayList<>();

    for (File page : pages) {
      Pattern.compile("]\\((?!http)([^)#]*)#?([^)]*)\\)")
          .matcher(read(page.toPath()))
          .results()
          .forEach(
              link -> {
                Path target =
                    link.group(1).isEmpty()
                        ? page.toPath()
                        : page.toPath().resolveSibling(link.group(1));
                if (!Files.exists(target)
                    || !(link.group(2).isEmpty() || anchors(target).contains(link.group(2)))) {
                  broken.add(page.getName() + ": " + link.group());
                }
              });
    }

    assertThat(broken).isEmpty();
  }

  /** The README's first command. */
  static String demoCommand() {
    return commands("README.md").get(0);
  }

  private static List<String> commands(String page) {
    return blocks(page, "sh").stream()
        .flatMap(String::lines)
        .map(line -> line.replaceFirst(" +#.*", ""))
        .toList();
  }

  private static List<String> blocks(String page, String language) {
    return Pattern.compile("(?s)```(\\w*)\\n(.*?)```")
        .matcher(read(Jvm.ROOT.resolve(page)))
        .results()
        .filter(block -> block.group(1).equals(language))
        .map(block -> block.group(2))
        .toList();
  }

  private static List<String> anchors(Path page) {
    return read(page)
        .lines()
        .filter(line -> line.matches("#+ .*"))
        .map(
            line ->
                line.replaceFirst("#+ ", "")
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\w -]", "")
                    .replace(' ', '-'))
        .toList();
  }

  private static String read(Path file) {
    return Uncheck.get(() -> Files.readString(file));
  }
}
