package io.giveway.utilities;

import io.giveway.table.internal.shim.SparkLine;
import io.giveway.testing.Jvm;
import io.giveway.testing.TestTable;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** A Spark line: its jar of Giveway, and the stock jars that go with it. */
enum Line {
  SPARK_3("3.5", "2.12", ""),
  SPARK_4("4.0", "2.13", "-spark4.0");

  static final Path TARGET = Jvm.ROOT.resolve("hudi-utilities/target");

  /** The one that the tests were compiled for. */
  static final Line OWN = SparkLine.SPARK.equals(SPARK_3.version) ? SPARK_3 : SPARK_4;

  final String version;
  final String scala;
  private final String suffix;

  Line(String version, String scala, String suffix) {
    this.version = version;
    this.scala = scala;
    this.suffix = suffix;
  }

  String jar() {
    return TARGET.resolve("giveway" + suffix + "-bundle.jar").toString();
  }

  String hudi() {
    return provided().filter(jar -> jar.contains("hudi-spark" + version)).findFirst().orElseThrow();
  }

  List<String> spark() {
    String hudi = hudi();
    return provided().filter(jar -> !jar.equals(hudi)).toList();
  }

  /** Runs the class behind {@code spark-submit}, with more jars on Spark's own class path. */
  Jvm submit(Path folder, List<String> besideSpark, List<String> args) {
    return new Jvm(
        folder,
        Map.of(),
        Jvm.java(
            Bundle.join(spark(), besideSpark),
            "org.apache.spark.deploy.SparkSubmit",
            args.toArray(String[]::new)));
  }

  /** Runs {@link StreamApp} with Giveway. */
  Jvm stream(Path folder, TestTable table, String giveway) {
    return stream(folder, table, hudi(), giveway);
  }

  Jvm stream(Path folder, TestTable table, String hudi, String giveway) {
    List<String> args =
        new ArrayList<>(
            List.of(
                "--conf",
                Bundle.EXTENSIONS,
                "--jars",
                hudi + "," + giveway,
                "--class",
                StreamApp.class.getName(),
                this == OWN ? Bundle.appJar(folder) : compileApp(folder)));
    args.addAll(Bundle.streamArgs(folder, table));
    return submit(folder, List.of(), args);
  }

  /** A real Spark, as people install it. */
  Path home(Path folder) {
    try (Jvm install =
        new Jvm(
            folder,
            Map.of(),
            List.of(Jvm.ROOT.resolve("scripts/spark-home").toString(), version))) {
      install.assumeInstalled("PYSPARK");
      return Path.of(install.expectExit(0).strip());
    }
  }

  /** An application has to be compiled for its own line of Spark. */
  private String compileApp(Path folder) {
    Path classes = folder.resolve("classes");
    Path source =
        Jvm.ROOT.resolve("hudi-utilities/src/test/java/io/giveway/utilities/StreamApp.java");
    Bundle.runTool(
        "javac",
        "-proc:none",
        "-d",
        classes.toString(),
        "-cp",
        Bundle.join(spark(), Bundle.apps()),
        source.toString());
    return Bundle.jar(folder, classes.toString());
  }

  private Stream<String> provided() {
    return Stream.of(
        Uncheck.get(() -> Files.readString(TARGET.resolve("provided" + suffix + ".classpath")))
            .split(File.pathSeparator));
  }
}
