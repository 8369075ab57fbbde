package io.giveway.utilities;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.table.internal.adapter.Linkage;
import io.giveway.testing.Feed;
import io.giveway.testing.Jvm;
import io.giveway.testing.TableTestBase;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.IOUtils;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.ClassWriter;
import org.apache.xbean.asm9.tree.ClassNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each jar with each release of Hudi, and with releases that are yet to come. */
class HudiReleasesIT extends TableTestBase {
  private static final String CLIENT = "org/apache/hudi/client/BaseHoodieWriteClient.class";

  /**
   * Hudi's bundle for the other Spark differs in Scala's collections, which a real pair would not.
   */
  @ParameterizedTest
  @CsvSource({"SPARK_3, SPARK_3", "SPARK_3, SPARK_4", "SPARK_4, SPARK_3", "SPARK_4, SPARK_4"})
  void eachJarLinksWithEachRelease(Line spark, Line hudi) throws IOException {
    assertThat(problems(spark, List.of(hudi.hudi())))
        .allMatch(problem -> spark != hudi && problem.contains("scala/collection"));
  }

  @Test
  void overrideThatHudiNoLongerCallsIsFound() throws IOException {
    Path patch =
        laterPatch(
            "org/apache/hudi/metadata/HoodieBackedTableMetadataWriter.class",
            type ->
                type.methods.stream()
                    .filter(method -> method.name.equals("initRegistry"))
                    .forEach(method -> method.name = "setUpMetrics"));

    assertThat(problems(Line.OWN, List.of(patch.toString(), Bundle.hudi())))
        .satisfiesExactly(
            problem ->
                assertThat(problem).matches("it does not call .*DriverMetadata.initRegistry.*"),
            problem ->
                assertThat(problem).matches("it expects .*DriverMetadata to have setUpMetrics.*"));
  }

  @Test
  void laterPatchIsAcceptedOnlyIfItLinks() throws IOException {
    new Feed(folder, table).add(0, 1).add(0, 2);

    try (Jvm refused =
        stream(
            laterPatch(
                CLIENT, type -> type.methods.removeIf(method -> method.name.equals("preWrite"))))) {
      refused.expectExit(1);
      assertThat(refused.err()).contains("cannot work with this build of Hudi 1.2.7", "preWrite");
    }
    assertThat(Path.of(table.path())).doesNotExist();
    try (Jvm accepted = stream(laterPatch(CLIENT, type -> {}))) {
      accepted.expectExit(0);
    }
    table.assertSound();
  }

  private Jvm stream(Path patch) {
    return Line.OWN.stream(folder, table, patch + "," + Bundle.hudi(), Bundle.JAR);
  }

  /** A jar that makes the Hudi behind it call itself 1.2.7, and replaces one of its classes. */
  private Path laterPatch(String file, Consumer<ClassNode> change) throws IOException {
    ClassNode type = new ClassNode();
    new ClassReader(IOUtils.resourceToByteArray("/" + file)).accept(type, 0);
    change.accept(type);
    ClassWriter bytes = new ClassWriter(0);
    type.accept(bytes);
    Path jar = Files.createTempFile(folder, "hudi", ".jar");
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new ZipEntry("META-INF/maven/org.apache.hudi/hudi-common/pom.properties"));
      out.write("version=1.2.7".getBytes(UTF_8));
      out.putNextEntry(new ZipEntry(file));
      out.write(bytes.toByteArray());
    }
    return jar;
  }

  private static Set<String> problems(Line line, List<String> hudi) throws IOException {
    List<URL> jars = new ArrayList<>();
    for (String jar :
        Bundle.join(hudi, line.spark(), List.of(line.jar())).split(File.pathSeparator, 0)) {
      jars.add(Path.of(jar).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      return Linkage.problems(loader, Path.of(line.jar()));
    }
  }
}
