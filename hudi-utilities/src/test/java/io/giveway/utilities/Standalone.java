package io.giveway.utilities;

import static org.awaitility.Awaitility.await;

import io.giveway.testing.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;

/**
 * A real Spark as users install it, with S3A in its jars, and a standalone master and worker on
 * loopback. Each executor has a JVM and a core. Giveway and Hudi come by {@code --jars} alone.
 */
final class Standalone implements AutoCloseable {
  private static final String LOGGING =
      """
      appender.err.type = Console
      appender.err.name = err
      appender.err.target = SYSTEM_ERR
      appender.err.layout.type = PatternLayout
      appender.err.layout.pattern = %d{HH:mm:ss.SSS} %p %c: %m%n%ex
      rootLogger.level = warn
      rootLogger.appenderRef.err.ref = err
      logger.giveway.name = io.giveway
      logger.giveway.level = info
      logger.deploy.name = org.apache.spark.deploy
      logger.deploy.level = info
      """;

  private final Path folder;
  private final Path home;
  private final String javaHome;
  private final int port = Jvm.freePorts(1).get(0);
  private final String url = "spark://127.0.0.1:" + port;
  private final Jvm master;
  private final Jvm worker;

  Standalone(Path folder) throws IOException {
    this.folder = folder;
    this.home = folder.resolve("spark");
    this.javaHome = javaHome(folder);
    install();
    master = daemon("master.Master", "--port", String.valueOf(port));
    worker = daemon("worker.Worker", "--cores", "6", "--memory", "12g", url);
  }

  /** Takes further flags, then an application's jar and its arguments. */
  Jvm submit(List<String> more) {
    return submit(Bundle.hudi() + "," + Bundle.JAR, more);
  }

  /** Runs one of the jobs in Giveway's jar. */
  Jvm submit(Class<?> job, List<String> flags, List<String> args) {
    List<String> all = new ArrayList<>(flags);
    all.addAll(List.of("--class", job.getName(), Bundle.JAR));
    all.addAll(args);
    return submit(Bundle.hudi(), all);
  }

  Jvm worker() {
    return worker;
  }

  /** What the drivers have printed that ran on the worker. */
  String driverLogs() {
    return logs("driver-");
  }

  /** What all executors so far have printed. */
  String executorLogs() {
    return logs("app-");
  }

  @Override
  public void close() {
    worker.kill();
    master.kill();
    // Or else JUnit would warn of each link as it deletes its folder.
    FileUtils.deleteQuietly(home.resolve("jars").toFile());
  }

  private Jvm submit(String jars, List<String> more) {
    await().atMost(Duration.ofMinutes(2)).until(() -> master.err().contains("Registering worker"));
    List<String> command =
        new ArrayList<>(
            List.of(home.resolve("bin/spark-submit").toString(), "--master", url, "--jars", jars));
    command.addAll(more);
    return new Jvm(folder, environment(), command);
  }

  private void install() throws IOException {
    Path real = Line.OWN.home(folder);
    FileUtils.copyDirectory(real.resolve("bin").toFile(), home.resolve("bin").toFile());
    FileUtils.listFiles(home.resolve("bin").toFile(), null, false)
        .forEach(script -> script.setExecutable(true));
    Path jars = Files.createDirectories(home.resolve("jars"));
    List<Path> all = new ArrayList<>();
    FileUtils.listFiles(real.resolve("jars").toFile(), null, false)
        .forEach(jar -> all.add(jar.toPath()));
    Bundle.spark().stream()
        .filter(jar -> jar.matches(".*/(hadoop-aws-|aws-java-sdk-bundle-|awssdk/bundle/).*"))
        .forEach(jar -> all.add(Path.of(jar)));
    for (Path jar : all) {
      Files.createSymbolicLink(jars.resolve(jar.getFileName()), jar);
    }
    Path conf = Files.createDirectories(home.resolve("conf"));
    Files.writeString(conf.resolve("log4j2.properties"), LOGGING);
    Files.write(
        conf.resolve("spark-defaults.conf"),
        List.of(
            Bundle.EXTENSIONS,
            "spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "spark.sql.catalog.spark_catalog=org.apache.spark.sql.hudi.catalog.HoodieCatalog",
            "spark.cores.max=2",
            "spark.executor.cores=1",
            "spark.sql.shuffle.partitions=2",
            "spark.driver.defaultJavaOptions=" + Jvm.SHORT_LIVED,
            "spark.executor.defaultJavaOptions=" + Jvm.SHORT_LIVED,
            "spark.standalone.submit.waitAppCompletion=true",
            "spark.master.rest.enabled=false",
            "spark.ui.enabled=false"));
  }

  /** The tests' own Java, unless the property {@code cluster.java} names a release. */
  private static String javaHome(Path folder) {
    String release = System.getProperty("cluster.java");
    if (release == null) {
      return System.getProperty("java.home");
    }
    try (Jvm install =
        new Jvm(
            folder, Map.of(), List.of(Jvm.ROOT.resolve("scripts/java-home").toString(), release))) {
      install.assumeInstalled("JAVA " + release);
      return install.expectExit(0).strip();
    }
  }

  private Map<String, String> environment() {
    return Map.of(
        "SPARK_HOME",
        home.toString(),
        "SPARK_SCALA_VERSION",
        Line.OWN.scala,
        "JAVA_HOME",
        javaHome,
        "SPARK_LOCAL_DIRS",
        folder.resolve("scratch").toString(),
        "SPARK_DAEMON_JAVA_OPTS",
        Jvm.SHORT_LIVED);
  }

  private String logs(String prefix) {
    File[] runs =
        home.resolve("work").toFile().listFiles((unused, name) -> name.startsWith(prefix));
    return Stream.of(Objects.requireNonNullElse(runs, new File[0]))
        .flatMap(run -> FileUtils.listFiles(run, null, true).stream())
        .filter(file -> file.getName().startsWith("std"))
        .sorted()
        .map(log -> Uncheck.get(() -> Files.readString(log.toPath())))
        .collect(Collectors.joining());
  }

  private Jvm daemon(String name, String... args) {
    List<String> command =
        new ArrayList<>(
            List.of(
                home.resolve("bin/spark-class").toString(),
                "org.apache.spark.deploy." + name,
                "--host",
                "127.0.0.1",
                "--webui-port",
                "0"));
    command.addAll(List.of(args));
    return new Jvm(folder, environment(), command);
  }
}
