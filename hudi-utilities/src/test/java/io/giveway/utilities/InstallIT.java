package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.Jvm;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The archive and the published jars, under a real {@code spark-submit}. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class InstallIT {
  @TempDir private Path folder;

  @Tag("soak")
  @Test
  void archiveRunsTheExampleAndTheLauncherOnSpark4() throws IOException {
    archiveWorks(Line.SPARK_4);
  }

  @Tag("soak")
  @Test
  void archiveRunsTheExampleAndTheLauncherOnSpark3() throws IOException {
    archiveWorks(Line.SPARK_3);
  }

  /** It builds a copy of the project, so as to leave this build's files alone. */
  @Tag("soak")
  @Test
  void deployedJarsRunAsPackages() throws IOException {
    Path source = folder.resolve("source");
    Path repository = folder.resolve("repository");
    FileUtils.copyDirectory(
        Jvm.ROOT.toFile(),
        source.toFile(),
        file -> !Set.of("target", ".git").contains(file.getName()));
    run(
        Map.of(),
        "mvn",
        "-B",
        "-q",
        "-f",
        source.toString(),
        "-DskipTests",
        "-Dmaven.install.skip",
        "deploy",
        "-DaltDeploymentRepository=local::" + repository.toUri());
    Path ivy =
        Files.writeString(
            folder.resolve("ivy.xml"),
            """
        <ivysettings><settings defaultResolver="r"/>
        <resolvers><ibiblio name="r" m2compatible="true" root="%s"/></resolvers></ivysettings>
        """
                .formatted(repository.toUri()));

    assertThat(repository.resolve("io/giveway").toFile().list()).hasSize(2);
    for (Line line : Line.values()) {
      String name = "giveway-spark%s-bundle_%s".formatted(line.version, line.scala);
      Path release = only(repository.resolve("io/giveway").resolve(name), "[0-9]*");
      String stem = name + "-" + release.getFileName();
      assertThat(release.toFile().list()).contains(stem + "-sources.jar", stem + "-javadoc.jar");
      assertThat(release.resolve(stem + ".pom"))
          .content()
          .doesNotContain("<dependency>", "<parent>", "${");
      runsExample(
          line,
          Jvm.ROOT,
          "--jars",
          line.hudi(),
          "--packages",
          "io.giveway:" + name + ":" + release.getFileName(),
          "--conf",
          "spark.jars.ivySettings=" + ivy,
          "--conf",
          "spark.jars.ivy=" + folder.resolve("ivy"));
    }
  }

  private void archiveWorks(Line line) throws IOException {
    Path built = Line.OWN == Line.SPARK_3 ? Line.TARGET : Line.TARGET.resolve("spark4.0");
    run(Map.of(), "tar", "xzf", only(built, "giveway-*.tar.gz").toString());
    Path root = only(folder, "giveway-*");
    Path lib = root.resolve("lib");
    Files.createSymbolicLink(lib.resolve(Path.of(line.hudi()).getFileName()), Path.of(line.hudi()));

    runsExample(
        line, root, "--jars", line.hudi() + "," + lib.resolve(Path.of(line.jar()).getFileName()));

    assertThat(
            run(
                environment(line),
                root.resolve("bin/giveway").toString(),
                "enable",
                "--base-path",
                line + "/orders"))
        .containsIgnoringCase("enabled");
    assertThat(folder.resolve(line + "/orders/.hoodie/hoodie.properties"))
        .content()
        .contains("io.giveway");
  }

  private void runsExample(Line line, Path root, String... flags) {
    List<String> command =
        new ArrayList<>(
            List.of(
                line.home(folder).resolve("bin/spark-submit").toString(),
                "--master",
                "local[2]",
                "--conf",
                "spark.ui.enabled=false"));
    command.addAll(List.of(flags));
    command.addAll(
        List.of(
            root.resolve("examples/stream.py").toString(),
            folder.resolve(line.toString()).toString()));

    assertThat(run(environment(line), command.toArray(String[]::new)).lines())
        .containsSequence("version 0: 50 orders", "version 1: 50 orders", "version 2: 100 orders");
  }

  private Map<String, String> environment(Line line) {
    Path home = line.home(folder);
    return Map.of(
        "SPARK_HOME",
        home.toString(),
        "PYSPARK_PYTHON",
        home.resolve("../../../../bin/python").normalize().toString(),
        "SPARK_SUBMIT_OPTS",
        Jvm.SHORT_LIVED,
        "GIVEWAY_SUBMIT_OPTS",
        "--conf spark.ui.enabled=false");
  }

  private String run(Map<String, String> environment, String... command) {
    try (Jvm process = new Jvm(folder, environment, List.of(command))) {
      return process.expectExit(0);
    }
  }

  private static Path only(Path parent, String glob) throws IOException {
    try (DirectoryStream<Path> found = Files.newDirectoryStream(parent, glob)) {
      List<Path> all = new ArrayList<>();
      found.forEach(all::add);
      assertThat(all).hasSize(1);
      return all.get(0);
    }
  }
}
