package io.giveway.utilities.internal.cli;

import java.io.PrintWriter;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** A command: it prints its results on standard output, and returns its exit code. */
public abstract class BaseCommand implements Callable<Integer> {
  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec spec;

  @CommandLine.Option(
      names = {"--help", "-h"},
      usageHelp = true,
      order = 100,
      description = "Show this help.")
  boolean help;

  protected final CommandLine commandLine() {
    return Objects.requireNonNull(spec).commandLine();
  }

  protected final void print(String line) {
    PrintWriter out = commandLine().getOut();
    out.println(line);
    out.flush();
  }
}
