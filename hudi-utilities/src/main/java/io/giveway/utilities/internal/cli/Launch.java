package io.giveway.utilities.internal.cli;

import io.giveway.clustering.GivewayException;
import io.giveway.table.internal.adapter.Platform;
import io.giveway.table.internal.util.Failures;
import io.giveway.utilities.internal.rows.BadInputException;
import io.giveway.utilities.internal.shim.HudiInternals;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** Runs a command, and turns what it throws into one message and an exit code. */
public final class Launch {
  public static final int OK = 0;
  public static final int FAILED = 1;
  public static final int WRONG_CALL = 2;
  public static final int GAVE_WAY = 3;
  public static final int ALERT = 3;

  private static final Logger LOG = LoggerFactory.getLogger(Launch.class);

  private Launch() {}

  /** The command is built late, since its class does not load without the right Hudi. */
  public static void main(Supplier<Object> command, String[] args) {
    int code;
    try {
      Platform.prepare();
      HudiInternals.loadSizeEstimatorQuietly();
      code = parser(command.get()).execute(args);
    } catch (UnsupportedOperationException wrongVersion) {
      System.err.println(wrongVersion.getMessage());
      code = WRONG_CALL;
    }
    if (code != OK) { // YARN takes any call of exit for a failure.
      System.exit(code);
    }
  }

  public static CommandLine parser(Object command) {
    return new CommandLine(command)
        .setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true)
        .setParameterExceptionHandler(
            (e, args) -> {
              PrintWriter err = e.getCommandLine().getErr();
              err.println(e.getMessage());
              CommandLine.UnmatchedArgumentException.printSuggestions(e, err);
              err.println("Run with --help for the usage.");
              return WRONG_CALL;
            })
        .setExecutionExceptionHandler((e, line, parsed) -> report(e, "", line.getErr()));
  }

  /** Prints one message, and returns the exit code. */
  public static int report(Throwable failure, String prefix, PrintWriter err) {
    Optional<BadInputException> bad = Failures.find(failure, BadInputException.class);
    if (bad.isPresent()) {
      err.println(prefix + bad.get().getMessage());
      return FAILED;
    }
    Optional<GivewayException> refusal = Failures.find(failure, GivewayException.class);
    if (refusal.isPresent()) {
      err.println(prefix + refusal.get().getMessage());
      return WRONG_CALL;
    }
    LOG.error("{}The command failed", prefix, failure);
    err.println(prefix + "Failed: " + Failures.describe(failure));
    return FAILED;
  }
}
