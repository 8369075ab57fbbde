package io.giveway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** A JVM of its own, started by a test. Closing it kills it, and the processes that it started. */
public final class Jvm implements AutoCloseable {
  public static final Path ROOT = Path.of(System.getProperty("project.root"));

  /** The argument of {@code java} that tunes a JVM for a short life. */
  public static final String SHORT_LIVED = "@" + ROOT.resolve("config/test-jvm.options");

  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Process process;
  private final Path out;
  private final Path err;

  public Jvm(Path folder, Map<String, String> environment, List<String> command) {
    try {
      out = Files.createTempFile(folder, "jvm", ".out");
      err = Files.createTempFile(folder, "jvm", ".err");
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().remove("SPARK_HOME");
      builder.environment().putAll(environment);
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The command line that starts a main class. */
  public static List<String> java(String classPath, String main, String... args) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + ROOT.resolve("config/jvm.options"),
                "-Xmx2g",
                "-Xmn300m",
                SHORT_LIVED,
                "@" + ROOT.resolve("config/test-unverified.options"),
                "-cp",
                classPath,
                main));
    command.addAll(List.of(args));
    return command;
  }

  public static Jvm start(Path folder, String classPath, Class<?> main, String... args) {
    return new Jvm(folder, Map.of(), java(classPath, main.getName(), args));
  }

  /** Waits until the process has printed the text. Returns false if it ends first. */
  public boolean awaitOutput(String text) {
    await().atMost(PATIENCE).until(() -> !process.isAlive() || out().contains(text));
    return out().contains(text);
  }

  public int exitCode() {
    await().atMost(PATIENCE).until(() -> !process.isAlive());
    return process.exitValue();
  }

  /** Asserts the exit code, and returns the standard output. */
  public String expectExit(int code) {
    assertThat(exitCode()).as(this::toString).isEqualTo(code);
    return out();
  }

  /** Skips the test if an install script exits with 3, unless this is CI. */
  public void assumeInstalled(String what) {
    if (System.getenv("CI") == null && exitCode() == 3) {
      System.err.println("\n!!! THE " + what + " TESTS ARE SKIPPED !!!\n" + err());
      Assumptions.abort("not installed");
    }
  }

  /** Sends a signal, such as STOP or CONT. */
  public void signal(String name) {
    try (Jvm kill =
        new Jvm(
            out.getParent(),
            Map.of(),
            List.of("bash", "-c", "kill -" + name + " " + process.pid()))) {
      kill.expectExit(0);
    }
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  /** {@code kill -9}. */
  public void kill() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  @Override
  public void close() {
    kill();
  }

  @Override
  public String toString() {
    String errors = err();
    return out() + errors.substring(Math.max(0, errors.length() - 8000));
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns loopback ports that were free a moment ago. */
  public static List<Integer> freePorts(int count) {
    if (count == 0) {
      return List.of();
    }
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return Stream.concat(Stream.of(socket.getLocalPort()), freePorts(count - 1).stream())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends SIGTERM. */
  public void terminate() {
    process.destroy();
  }
}
