package io.giveway.utilities.internal.streamer;

import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Parses the flags of Hudi's streamer that Giveway lacks or ignores, to report them by name. */
final class UnsupportedFlags implements CommandLine.IModelTransformer {
  private static final String NO_EFFECT =
      "ingestion has priority, and clustering and compaction manage their own plans, one round at a time";

  /** Maps each piece of advice to the flags that it applies to. */
  private static final Map<String, String> ADVICE =
      Map.of(
          NO_EFFECT,
          "--max-pending-compactions --delta-sync-scheduling-weight --delta-sync-scheduling-minshare --compact-scheduling-weight --compact-scheduling-minshare"
              + " --cluster-scheduling-weight --cluster-scheduling-minshare --retry-last-pending-inline-clustering -rc --retry-last-pending-inline-compaction",
          "Give the position with --checkpoint",
          "--initial-checkpoint-provider",
          "Bootstrap the table with stock Hudi first",
          "--run-bootstrap --bootstrap-overwrite --bootstrap-index-class",
          "Remove it",
          "--ingestion-metrics-class --config-hot-update-strategy-class");

  @Override
  public CommandSpec transform(CommandSpec command) {
    for (String flags : ADVICE.values()) {
      for (String flag : flags.split(" ", -1)) {
        command.addOption(
            OptionSpec.builder(flag).hidden(true).arity("0..1").type(String.class).build());
      }
    }
    return command;
  }

  static void check(CommandLine command, Refusals refusals) {
    for (Map.Entry<String, String> advice : ADVICE.entrySet()) {
      for (String flag : advice.getValue().split(" ", -1)) {
        boolean given = command.getParseResult().hasMatchedOption(flag);
        if (given && advice.getKey().equals(NO_EFFECT)) {
          command.getErr().println("The flag %s has no effect: %s.".formatted(flag, NO_EFFECT));
        } else if (given) {
          refusals.add(
              "Stock Hudi's flag %s is not supported. %s.".formatted(flag, advice.getKey()));
        }
      }
    }
  }
}
