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

  /** Takes a supplier because the command's class does not load with an unsupported Hudi. */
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
    if (code != OK) { // YARN treats any call of System.exit as a failure.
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

  /** Prints one message for a failure, and returns the exit code. */
  public static int report(Throwable failure, String prefix, PrintWriter err) {
    Optional<Throwable> userError = userError(failure);
    if (userError.isPresent()) {
      err.println(prefix + userError.get().getMessage());
      return userError.get() instanceof BadInputException ? FAILED : WRONG_CALL;
    }
    LOG.error("{}The command failed", prefix, failure);
    err.println(prefix + "Failed: " + Failures.describe(failure));
    return FAILED;
  }

  /** Finds the cause whose message is written for the user: bad input, or else a refused call. */
  public static Optional<Throwable> userError(Throwable failure) {
    return Failures.find(failure, BadInputException.class)
        .map(Throwable.class::cast)
        .or(() -> Failures.find(failure, GivewayException.class));
  }
}
