package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.table.internal.adapter.Platform;
import io.giveway.testing.Feed;
import io.giveway.testing.Jvm;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** The packaged jar and the launcher, in JVMs of their own. */
class BundleIT extends TableTestBase {
  @Test
  void holdsOnlyOurClasses() throws IOException {
    try (ZipFile jar = new ZipFile(Bundle.JAR)) {
      assertThat(jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")))
          .allMatch(
              name ->
                  name.matches(
                      "io/giveway/(parquet|table|clustering|spark|utilities|shaded/picocli)/.*"))
          .contains(
              "io/giveway/spark/GivewayExtension.class",
              "io/giveway/shaded/picocli/CommandLine.class");
    }
  }

  @Test
  void demoRunsFromAnyDirectory() throws IOException {
    String[] command = ManualIT.demoCommand().split(" ", 2);
    Path link = Files.createSymbolicLink(folder.resolve("giveway"), Jvm.ROOT.resolve(command[0]));
    try (Jvm demo =
        new Jvm(
            folder,
            Map.of("GIVEWAY_JAVA_OPTS", Jvm.SHORT_LIVED),
            List.of(link.toString(), command[1]))) {
      String out = demo.expectExit(0);

      assertThat(out)
          .containsPattern("(?s) committed: \\d+ files before, \\d after.*batch 9 committed.*OK: ");
      assertThat(out.lines().count() + demo.err().lines().count())
          .as(demo::toString)
          .isLessThan(40);
    }
  }

  @Test
  void jobUnderSparkSubmitNeedsNeitherSwitchNorExtension() {
    table.loaded().schedule("a");
    table.schedule("b");
    String write = table.upsert(0);

    try (Jvm job =
        Bundle.submit(
            folder,
            List.of(),
            "--master",
            "local[2]",
            "--conf",
            "spark.ui.enabled=false",
            "--jars",
            Bundle.hudi(),
            "--class",
            HoodieClusteringJob.class.getName(),
            Bundle.JAR,
            "-sp",
            "table",
            "-tn",
            "t",
            "--fail-on-reject")) {
      assertThat(job.expectExit(3).lines())
          .hasSize(2)
          .anyMatch(line -> line.contains("gave way: write " + write))
          .anyMatch(line -> line.contains("committed"));
    }
    table.assertSound();
  }

  @Test
  void commandWithoutHudiSaysWhatToAdd() {
    try (Jvm status = Bundle.submit(folder, List.of(), Bundle.JAR, "status", "-sp", "table")) {
      status.expectExit(2);
      assertThat(status.err())
          .contains(
              "finds no Hudi",
              "hudi-spark%s-bundle_%s:%s"
                  .formatted(Line.OWN.version, Line.OWN.scala, Platform.TESTED_HUDI));
    }
  }

  @Test
  void jarThatHudiCannotSeeIsRefusedBeforeAnythingIsWritten() {
    new Feed(folder, table).add(0);
    List<String> args =
        new ArrayList<>(
            List.of(
                "--conf",
                Bundle.EXTENSIONS,
                "--jars",
                Bundle.JAR,
                "--class",
                StreamApp.class.getName(),
                Bundle.appJar(folder)));
    args.addAll(Bundle.streamArgs(folder, table));

    try (Jvm app = Bundle.submit(folder, List.of(Bundle.hudi()), args.toArray(String[]::new))) {
      app.expectExit(1);
      assertThat(app.err())
          .contains("Hudi cannot load", "all in $SPARK_HOME/jars, or all in --jars");
    }
    assertThat(Path.of(table.path())).doesNotExist();
  }

  @Test
  void writerWithoutTheExtensionOrTheJarFails() {
    table.loaded().schedule("a");
    TestTable enabled = new TestTable(folder.resolve("enabled")).loaded();
    Cli.on(enabled, "enable").lines(0);
    String stock = Bundle.join(List.of(Bundle.hudi()), Bundle.spark(), Bundle.apps());

    try (Jvm noExtension =
            Jvm.start(
                folder,
                Bundle.classPath(),
                BatchApp.class,
                table.path() + "," + ClassNames.STRATEGY,
                enabled.path());
        Jvm noJar = Jvm.start(folder, stock, BatchApp.class, enabled.path())) {
      assertThat(noExtension.expectExit(0).lines().filter(line -> line.contains(Bundle.EXTENSIONS)))
          .hasSize(2);
      assertThat(noJar.expectExit(0))
          .contains("ClassNotFoundException: io.giveway.clustering.hooks.");
    }
    table.assertRows();
    enabled.assertSound();
  }
}
