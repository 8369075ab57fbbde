package io.giveway.utilities.internal.cli;

import io.giveway.clustering.GivewayException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * The base of all commands. A command prints results on standard output and returns an exit code.
 */
@CommandLine.Command(sortOptions = false)
public abstract class BaseCommand implements Callable<Integer> {
  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec spec;

  @Option(
      names = {"--help", "-h"},
      usageHelp = true,
      order = 100,
      description = "Show this help.")
  boolean help;

  protected final CommandLine commandLine() {
    return Objects.requireNonNull(spec).commandLine();
  }

  /** Returns the allowed word that equals the flag's value, ignoring case. Throws if none does. */
  protected static String choice(String flag, String given, List<String> words) {
    return words.stream()
        .filter(given::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new GivewayException(
                    "%s is '%s'. Use one of: %s."
                        .formatted(flag, given, String.join(", ", words))));
  }

  protected final void print(String line) {
    PrintWriter out = commandLine().getOut();
    out.println(line);
    out.flush();
  }
}
