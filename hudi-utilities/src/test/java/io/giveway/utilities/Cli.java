package io.giveway.utilities;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.testing.TestTable;
import io.giveway.utilities.internal.RootCommand;
import io.giveway.utilities.internal.cli.Launch;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;

/** What a command printed and returned, run in this JVM on the shared Spark session. */
record Cli(int code, String out, String err) {
  static Cli run(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code =
        Launch.parser(new RootCommand())
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(err, true))
            .execute(args);
    return new Cli(code, out.toString(), err.toString());
  }

  static Cli on(TestTable table, String command, String... args) {
    return run(
        Stream.concat(Stream.of(command, "--base-path", table.path()), Stream.of(args))
            .toArray(String[]::new));
  }

  /** The lines of standard output, with each instant time replaced by a T. */
  List<String> lines(int expectedCode) {
    assertThat(code).as(toString()).isEqualTo(expectedCode);
    return out.lines().map(line -> line.replaceAll("(?<![\\d-])\\d{17}(?!\\d)", "T")).toList();
  }

  void assertRefused(String... texts) {
    assertThat(lines(2)).isEmpty();
    assertThat(err).contains(texts).doesNotContain("\tat ");
  }
}
