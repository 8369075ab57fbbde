package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.testing.Jvm;
import io.giveway.testing.TestObserver;
import io.giveway.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** The packaged jar beside stock Spark and Hudi, laid out as users have them. */
final class Bundle {
  static final String JAR = Line.OWN.jar();
  static final String EXTENSIONS =
      "spark.sql.extensions=" + ClassNames.HUDI_EXTENSION + "," + ClassNames.EXTENSION;

  /** The folder that registers {@link TestObserver}. */
  private static final String OBSERVER = Jvm.ROOT.resolve("config/test-observer").toString();

  private Bundle() {}

  static String hudi() {
    return Line.OWN.hudi();
  }

  static List<String> spark() {
    return Line.OWN.spark();
  }

  /** The test applications, without any class of the product. */
  static List<String> apps() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(
            entry ->
                entry.endsWith("test-classes")
                    || entry.endsWith("-tests.jar") && entry.startsWith(Jvm.ROOT.toString()))
        .toList();
  }

  /** Stock Hudi first, so that the bundle could not shadow a class of it if it tried. */
  static String classPath() {
    return join(List.of(hudi()), spark(), List.of(JAR, OBSERVER), apps());
  }

  @SafeVarargs
  static String join(List<String>... entries) {
    return Stream.of(entries).flatMap(List::stream).collect(Collectors.joining(File.pathSeparator));
  }

  /** Runs the class behind {@code spark-submit}, with more jars on Spark's own class path. */
  static Jvm submit(Path folder, List<String> besideSpark, String... args) {
    return Line.OWN.submit(folder, besideSpark, List.of(args));
  }

  /** The applications' jar for {@code spark-submit}, which wants a file. */
  static String appJar(Path folder) {
    return jar(
        folder, StreamApp.class.getProtectionDomain().getCodeSource().getLocation().getPath());
  }

  /** As {@link #appJar}, with the observer through which a {@link Victim} halts. */
  static String victimJar(Path folder) throws IOException {
    String jar = appJar(folder);
    runTool("jar", "uf", jar, "-C", OBSERVER, "META-INF");
    try (FileSystem app = FileSystems.newFileSystem(Path.of(jar))) {
      for (Class<?> type : TestObserver.class.getNestMembers()) {
        Path file = app.getPath("/" + type.getName().replace('.', '/') + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, IOUtils.resourceToByteArray(file.toString()));
      }
    }
    return jar;
  }

  static String jar(Path folder, String classes) {
    String jar = folder.resolve("apps.jar").toString();
    runTool("jar", "cf", jar, "-C", classes, ".");
    return jar;
  }

  static void runTool(String name, String... args) {
    assertThat(
            java.util.spi.ToolProvider.findFirst(name)
                .orElseThrow()
                .run(System.out, System.err, args))
        .isZero();
  }

  /** The arguments of {@link StreamApp}. */
  static List<String> streamArgs(Path folder, TestTable table) {
    List<String> args = new ArrayList<>(List.of(folder.toString(), table.path()));
    table.options().forEach((key, value) -> args.add(key + "=" + value));
    return args;
  }
}
